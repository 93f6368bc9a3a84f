"""A runtime runs correctly the models that `check` accepts, and cleanly refuses all the others."""

import json
import warnings
from collections import Counter
from pathlib import Path

import pytest

from builder.artifacts.kinds import kind_named
from builder.models.model import Model
from builder.models.reader import read_model
from builder.models.test_data import read_test_data
from builder.support.errors import CheckError
from builder.support.progress import Progress
from builder.verify.audit.archive import read_artifact
from builder.verify.proof.judge import judge
from builder.verify.proof.prover import Prover
from builder.verify.proof.runners import ProofSite
from corpus_models import CORPUS, MODELS, data_beside, is_only_drift, recipe_for
from helpers import build, run

# Each selective runtime has the ops of some other models, but not their types or quantisation.
SELECTIVE = {
    "float": ["tiny_bert_float", "tiny_transformer_float", "tiny_unet_float"],
    "dynamic": ["tiny_bert_dynamic8", "tiny_cnn_dynamic8", "tiny_llama_block4"],
    "static": ["tiny_cnn_int8", "tiny_unet_int8"],
}
EVERY_OP = "every-op"
RUNTIMES = [*SELECTIVE, EVERY_OP]

RIGHT = "right"
REFUSED = "refused"


def build_wheel(runtime):
    stems = SELECTIVE.get(runtime, ["tiny_mlp_int8"])
    recipe = recipe_for(
        [CORPUS / f"{stem}.tflite" for stem in stems],
        ["wheel: {archs: x86_64, python: 3.11}"],
        name=runtime,
        runtime="{ops: all}" if runtime == EVERY_OP else "{}",
    )
    manifest = build(recipe)
    return Path(manifest["folder"], manifest["artifacts"][0]["path"]).absolute()


def load_model(path):
    summary = read_model(path)
    test_data = data_beside(path)
    return Model(str(path), summary, read_test_data(test_data, summary) if test_data else None)


def what_happened(model, cases, outcome, reference):
    if outcome.crashed:
        return f"crashed: {outcome.failure}"
    if outcome.results is None:
        return REFUSED
    checks = judge(model, cases, "x86_64", outcome, reference)
    if is_only_drift(Path(model.name), checks):
        warnings.warn(
            f"{model.name} ran, but only its cut copy shows that it is right", stacklevel=1
        )
        return RIGHT
    problems = [f"{check.status}: {check.reason}" for check in checks if check.status != "passed"]
    return "; ".join(problems) or RIGHT


def what_check_foresees(wheel, *, exit_code):
    report = json.loads(run("check", wheel, *MODELS, "--json", expect=exit_code).stdout)
    return {answer["path"]: RIGHT if answer["runs"] else REFUSED for answer in report["models"]}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory, image):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("runtimes"))
        return {runtime: build_wheel(runtime) for runtime in RUNTIMES}


@pytest.fixture(scope="module")
def happenings(wheels, engine, image):
    """Say what each runtime did with each model. They share one run of the reference."""
    models = [load_model(path) for path in MODELS]
    # A wheel has a runner for each NumPy, and one of them is enough here.
    runners = [
        kind_named("wheel").runners(wheel, read_artifact(wheel), ProofSite(engine.facts.arch))[0]
        for wheel in wheels.values()
    ]
    runs = Prover(engine, image, Progress()).run(models, runners)
    by_runtime = {}
    for runtime, outcomes in zip(wheels, runs.outcomes, strict=True):
        rows = zip(models, runs.cases, outcomes, runs.reference, strict=True)
        by_runtime[runtime] = {model.name: what_happened(model, *rest) for model, *rest in rows}
        print(runtime, dict(Counter(by_runtime[runtime].values())))
    return by_runtime


@pytest.mark.parametrize("runtime", SELECTIVE)
def test_check_foresees_what_a_selective_runtime_does(runtime, wheels, happenings):
    foreseen = what_check_foresees(wheels[runtime], exit_code=CheckError.exit_code)
    assert happenings[runtime] == foreseen
    assert set(foreseen.values()) == {RIGHT, REFUSED}


def test_a_runtime_with_every_op_runs_every_model(wheels, happenings):
    all_right = {str(path): RIGHT for path in MODELS}
    assert happenings[EVERY_OP] == all_right
    assert what_check_foresees(wheels[EVERY_OP], exit_code=0) == all_right
