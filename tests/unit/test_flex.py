"""How each Flex op is served, and what `plan` and `check` say of it."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.artifacts.packing import zip_bytes
from builder.artifacts.runtime_files import op_list_json
from builder.compile.job import Binary
from builder.formats.op_list import FILENAME
from builder.guest.tf.xla_output import read_program
from builder.models.flex_nodes import read_attributes
from builder.models.reader import read_model
from builder.prepare.prepared_build import PreparedBuild
from builder.prepare.sources.tree import Tree
from builder.toolchain.platforms import PLATFORMS
from builder.workflows.plan import plan_recipe
from flex_writer import flex_model, flex_options
from helpers import one_op_model, write_recipe
from model_writer import Graph, Tensor, write_model

pytestmark = pytest.mark.usefixtures("project")


def cumprod(path="cumprod.tflite", shape=(2, 4), axis=1, **attributes):
    return flex_model(path, "Cumprod", shape, [np.array(axis, np.int32)], **attributes)


def artifact_for(*models):
    plan = plan_recipe(write_recipe(models=f"[{', '.join(map(str, models))}]"))
    build = PreparedBuild(
        plan.product, plan.artifacts, plan.source, Tree(), None, plan.runtime, [], []
    )
    op_list = op_list_json(build, [Binary(PLATFORMS["linux-aarch64"], "c")])
    Path("runtime.jar").write_bytes(zip_bytes({FILENAME: op_list}))
    return "runtime.jar"


@pytest.mark.parametrize("artifact", ["wheel", "jar", "c_library", "aar"])
def test_flex_ops_need_no_switch_and_no_other_workspace(cli, artifact):
    models = f"[{flex_model('erf.tflite', 'Erf')}, {cumprod()}]"
    plan = cli("plan", write_recipe(models=models, artifacts=f"{artifact}:"), "--json").json
    assert plan["workspace"] == "slim"
    assert plan["flex_ops"] == plan["ops"] == ["FlexCumprod", "FlexErf"]
    assert [(each["by"], each["inputs"]) for each in plan["flex_servings"]] == [
        ("xla", "float32[2, 4], int32[] = 1"),
        ("kernel", None),
    ]


def test_the_switch_still_means_upstreams_library(cli):
    recipe = write_recipe("runtime: {flex: true}", models=flex_model("erf.tflite", "Erf"))
    plan = cli("plan", recipe, "--json").json
    assert (plan["workspace"], plan["flex_servings"][0]["by"]) == ("upstream", "upstream")


def test_a_type_that_our_kernel_lacks_goes_to_xla():
    model = flex_model("pool.tflite", "MaxPool3D", (1, 2, 2, 2, 1), kind="float64", T=2)
    selection = plan_recipe(write_recipe(models=model)).runtime.selection
    assert [kernel.is_compiled for kernel in selection.kernels] == [True]


def test_plan_warns_that_compiled_code_takes_one_shape(cli):
    text = " ".join(cli("plan", write_recipe(models=cumprod(shape=(-1, 4)))).out.split())
    assert "for float32[1, 4], int32[] = 1 and no other shapes. Resizing" in text


@pytest.mark.parametrize(
    ("write", "reason"),
    [
        (lambda: flex_model("m.tflite", "StringLower"), "XLA cannot compile the op"),
        (lambda: flex_model("m.tflite", "Reverse", kind="string"), "compile it for string"),
        (lambda: flex_model("m.tflite", "Unique", result=(-1,)), "depends on values"),
        (lambda: one_op_model("m.tflite", "FlexErf"), "its options are damaged"),
    ],
)
def test_what_only_upstreams_library_serves_is_refused_with_the_reason(cli, write, reason):
    result = cli("plan", write_recipe(models=write()))
    assert result.code == 2
    assert reason in result.err
    assert "flex: true" in result.err


def test_the_upstream_workspace_has_none_of_our_flex_kernels(cli):
    recipe = write_recipe("source: {workspace: upstream}", models=flex_model("erf.tflite", "Erf"))
    assert "FlexErf: only the slim workspace has another way" in cli("plan", recipe).err


def test_our_kernel_takes_any_shape(cli):
    artifact = artifact_for(flex_model("erf.tflite", "Erf"))
    assert cli("check", artifact, flex_model("other.tflite", "Erf", (7, 2, 3))).code == 0
    assert "damaged" in cli("check", artifact, one_op_model("bare.tflite", "FlexErf")).out


@pytest.mark.parametrize(
    ("changes", "runs"),
    [
        ({}, True),
        ({"T": 1, "_note": 3}, True),
        ({"shape": (3, 4)}, False),
        ({"axis": 0}, False),
        ({"T": 1, "Tidx": 3}, False),
    ],
)
def test_compiled_code_serves_only_the_same_node(cli, changes, runs):
    result = cli("check", artifact_for(cumprod()), cumprod("other.tflite", **changes))
    assert result.code == (0 if runs else 5)
    assert ("it has code for (float32[2, 4], int32[] = 1)" in " ".join(result.out.split())) != runs


def test_check_warns_of_a_resize(cli):
    model = cumprod(shape=(-1, 4))
    (answer,) = cli("check", artifact_for(model), model, "--json").json["models"]
    assert answer["runs"]
    assert "resizing the model's inputs will give an error" in answer["notes"][0]


def test_a_fixed_node_does_not_hide_a_resizable_one_of_the_same_shape(cli):
    graph = Graph()
    for shape in [(1, 4), (-1, 4)]:
        source = graph.input(Tensor("x", shape))
        options = flex_options("Lgamma", T=1)
        graph.op("FlexLgamma", [source], Tensor("y", shape), CustomOptions=options)
    Path("both.tflite").write_bytes(write_model([graph]))
    recipe = write_recipe(models="both.tflite")
    assert "Resizing" in cli("plan", recipe).out
    assert len(plan_recipe(recipe).runtime.selection.compiled_nodes) == 1


def test_the_order_of_attributes_does_not_matter():
    one, other = flex_options("Cumprod", T=1, Tidx=3), flex_options("Cumprod", Tidx=3, T=1)
    assert one != other
    assert read_attributes("FlexCumprod", one) == read_attributes("FlexCumprod", other)


def test_the_digest_that_artifacts_store_never_changes():
    (node,) = read_model(cumprod()).flex_nodes
    assert node.digest() == "45d0b0fd8e5d65115612cfb6e38d7469e1adc95d01626686a3a0c95d1d27ac32"


@given(st.dictionaries(st.integers(0, 30), st.integers(0, 255), max_size=4))
def test_damaged_options_never_crash_the_reader(changes):
    options = bytearray(flex_options("Cumprod", T=1, Tidx=3))
    for position, byte in changes.items():
        options[-position] = byte
    attributes = read_attributes("FlexCumprod", bytes(options))
    assert attributes is None or all(isinstance(each, bytes) for each in attributes)


def test_no_single_damaged_byte_crashes_the_reader():
    sound = flex_options("Cumprod", T=1, Tidx=3)
    damaged = (
        sound[:position] + bytes([byte]) + sound[position + 1 :]
        for position, byte in product(range(len(sound)), range(256))
    )
    assert None in [read_attributes("FlexCumprod", options) for options in damaged]


def test_an_empty_constant_of_xlas_has_no_symbol_to_read():
    Path("model.h").write_text(
        "EncodedBufferAllocationInfo{0ULL} rng_states) {\n  return true;\n  };"
        "kArgIndexToBufferIndex[0] = {} kResultIndexToBufferIndex[1] = {0}"
    )
    Path("kernels.o").write_bytes(b"")
    program = read_program(Path("model.h"), Path("kernels.o"), Path("constants.o"))
    assert [buffer.place for buffer in program.layout.buffers] == ["constants"]
