"""`plan` and `check` see the ops inside a decomposition, a branch or a body."""

from pathlib import Path

import pytest

from builder.artifacts.runtime_files import op_list_json
from builder.compile.job import Binary
from builder.formats.op_list import FILENAME
from builder.toolchain.platforms import PLATFORMS
from builder.workflows.plan import plan_recipe
from fake_artifacts import zip_bytes
from helpers import write_recipe
from model_writer import Graph, Tensor, write_model
from stages import prepared

CALLERS = {
    "STABLEHLO_COMPOSITE": (
        ["float32", "float32"],
        {"StableHLOCompositeOptions": {"Name": "test.op", "DecompositionSubgraphIndex": 1}},
    ),
    "STABLEHLO_CASE": (
        ["int32", "float32", "float32"],
        {"StablehloCaseOptions": {"BranchSubgraphIndices": [1]}},
    ),
    "STABLEHLO_SCATTER": (
        ["float32", "int32", "float32"],
        {"StablehloScatterOptions": {"UpdateComputationSubgraphIndex": 1}},
    ),
    "STABLEHLO_REDUCE_WINDOW": (
        ["float32", "float32"],
        {"StablehloReduceWindowOptions": {"BodySubgraphIndex": 1}},
    ),
}

pytestmark = [pytest.mark.usefixtures("project"), pytest.mark.parametrize("caller", CALLERS)]


def calling(caller, inner_op):
    types, options = CALLERS[caller]
    main, called = Graph(), Graph()
    main.op(
        caller, [main.input(Tensor("x", (), name)) for name in types], Tensor("y", ()), **options
    )
    called.op(inner_op, [called.input(Tensor(name, ())) for name in "ab"], Tensor("c", ()))
    path = Path(f"{inner_op}.tflite")
    path.write_bytes(write_model([main, called]))
    return path


def test_plan_selects_the_inner_op(caller):
    plan = plan_recipe(write_recipe(models=calling(caller, "MAXIMUM")))
    assert plan.runtime.selection.op_names == ["MAXIMUM", caller]


def test_plan_names_an_inner_op_that_no_kernel_runs(cli, caller):
    result = cli("plan", write_recipe(models=calling(caller, "STABLEHLO_SUBTRACT")))
    assert result.code == 2
    assert "STABLEHLO_SUBTRACT" in result.err


def test_check_misses_an_inner_op_that_was_not_selected(cli, caller):
    models = [calling(caller, "MAXIMUM"), calling(caller, "MINIMUM")]
    build = prepared(write_recipe(models=models[0]))
    listed = op_list_json(build, [Binary(PLATFORMS["linux-aarch64"], "c")])
    Path("a.jar").write_bytes(zip_bytes({f"META-INF/{FILENAME}": listed}))
    verdicts = cli("check", "a.jar", *models, "--json").json["models"]
    assert [verdict["missing"] for verdict in verdicts] == [[], ["the op MINIMUM"]]
