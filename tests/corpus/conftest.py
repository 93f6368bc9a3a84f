import pytest

from corpus_models import CORPUS, MORE_FOLDERS, models_in


@pytest.fixture(autouse=True, scope="session")
def _require_models():
    """With no models, every test would pass."""
    if not models_in([CORPUS]):
        pytest.fail(f"{CORPUS} has no models. Run `make corpus`, or set CORPUS.", pytrace=False)
    for folder in MORE_FOLDERS:
        if not models_in([folder]):
            pytest.fail(f"{folder} has no models. Take it out of MORE_MODELS.", pytrace=False)
