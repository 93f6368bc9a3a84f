import pytest

from corpus_models import CORPUS, MODELS, MORE_FOLDERS, models_in


@pytest.fixture(autouse=True, scope="session")
def _require_models():
    """With no models, every test would pass."""
    if not models_in([CORPUS]):
        pytest.fail(f"{CORPUS} has no models. Run `make corpus`, or set CORPUS.", pytrace=False)
    for folder in MORE_FOLDERS:
        if not models_in([folder]):
            pytest.fail(f"{folder} has no models. Take it out of MORE_MODELS.", pytrace=False)


@pytest.fixture(scope="module")
def chosen_models(request):
    """These are the models whose tests `-k` has left, so that no other is built or run."""
    tests = [test for test in request.session.items if test.path == request.path]
    paths = {test.callspec.params.get("path") for test in tests if hasattr(test, "callspec")}
    return [path for path in MODELS if path in paths] or MODELS
