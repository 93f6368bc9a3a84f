"""Every model builds into an aarch64 wheel, jar and C library, and passes its proof on each."""

import pytest

from builder.support.progress import Progress
from builder.workflows.build import Builder
from builder.workflows.build_options import BuildOptions
from builder.workflows.plan import plan_recipe
from corpus_models import MODELS, is_only_drift, recipe_for

ARTIFACTS = {
    "wheel": "{archs: aarch64, python: 3.11}",
    "jar": "{archs: aarch64}",
    "c_library": "{archs: aarch64}",
}


@pytest.fixture(scope="module", params=[True, False], ids=["delegated", "built_in"])
def built(request, chosen_models, tmp_path_factory, engine, image):
    """Build one recipe for all the models. Return its plan and its artifacts."""
    folder = tmp_path_factory.mktemp("proofs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        # A failed check would end the build, and one model would then hide all the others.
        patch.setattr("builder.workflows.making._require_checks", lambda *_, **__: None)
        artifacts = [f"{kind}: {options}" for kind, options in ARTIFACTS.items()]
        runtime = f"{{xnnpack: {request.param}}}"
        recipe = recipe_for(chosen_models, artifacts, name="corpus", runtime=runtime)
        plan = plan_recipe(recipe.absolute())
        (result,) = Builder(BuildOptions(), lambda: engine, Progress()).build_all([plan], folder)
    assert {artifact.kind for artifact in result.manifest.artifacts} == ARTIFACTS.keys()
    return plan, result.manifest.artifacts


def checks_on(model_name, artifact):
    return [check for check in artifact.checks if f" {model_name} (" in check.name]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_model_passes_its_proofs(path, built):
    plan, artifacts = built
    (name,) = [model.name for model in plan.runtime.models if model.summary.path.samefile(path)]
    checks = [check for artifact in artifacts for check in checks_on(name, artifact)]
    for check in checks:
        print(f"{check.name}: {check.reason or check.detail}")

    if is_only_drift(path, checks):
        first_reason = next(check.reason for check in checks if check.status == "failed")
        pytest.xfail(f"it magnifies rounding, so {first_reason}")
    # A build allows a skipped comparison, but that would prove nothing here.
    assert {check.status for check in checks} == {"passed"}
    for artifact in artifacts:
        assert any(check.name.startswith("outputs") for check in checks_on(name, artifact))


def test_no_other_check_blocks_the_build(built):
    plan, artifacts = built
    for artifact in artifacts:
        proofs = {
            check.name for model in plan.runtime.models for check in checks_on(model.name, artifact)
        }
        others = [check for check in artifact.checks if check.name not in proofs]
        assert others
        assert [check for check in others if check.blocks] == []
