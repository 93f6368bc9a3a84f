"""Which parts of the delegate, and of XNNPACK behind it, a recipe gets."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import no_engine
from builder.compile.workspaces.slim import workspace_files
from builder.formats.manifest import read_manifest
from builder.models.reader import read_model
from builder.planning.delegate.arithmetic import ARITHMETIC
from builder.planning.delegate.ops import (
    DELEGATED_CUSTOM_OPS,
    DELEGATED_OPS,
    FUSE_EPILOGUE,
    REWRITES,
)
from builder.planning.delegated_share import count_delegated_nodes
from builder.planning.selection import Selection
from builder.planning.trimming import xnnpack
from builder.planning.trimming.delegation import plan_delegation
from builder.planning.trimming.xnnpack import microkernel_paths, trim_xnnpack
from builder.support.folders import NATIVE
from builder.toolchain.pins import pins
from builder.toolchain.runtime_tables import RUNTIME_TYPES, Kernel, slim_kernels, xnnpack_table
from builder.workflows.plan import plan_recipe
from helpers import dense_model, one_op_model, write_recipe
from model_writer import Graph, Tensor, write_model

pytestmark = pytest.mark.usefixtures("project")

DELEGATE = NATIVE / "slim/delegate"
EVERY_DELEGATED_OP = DELEGATED_OPS | DELEGATED_CUSTOM_OPS
FLOAT, INT8 = ("float32",), ("int8",)
OP_TYPES = st.dictionaries(
    st.sampled_from(sorted(DELEGATED_OPS)),
    st.lists(st.sampled_from(RUNTIME_TYPES), min_size=1, unique=True).map(tuple),
)


def delegation(*, half_precision=False, **op_types):
    types = {slim_kernels()[op][0]: names for op, names in op_types.items()}
    return plan_delegation(
        Selection(tuple(types), {}, True, kernel_types=types, half_precision=half_precision)
    )


def trim(**op_types):
    return trim_xnnpack(delegation(**op_types))


def arithmetic_by_op(planned):
    return {key.name: each.arithmetic for key, each in planned.translations.items()}


def selection_for(*lines, models):
    return plan_recipe(write_recipe(*lines, models=models)).runtime.selection


def test_an_empty_selection_keeps_nothing():
    assert (delegation().sources, trim().kept_configs) == ([], set())


def test_a_float_op_keeps_one_file_and_only_float_parts_of_xnnpack():
    planned = delegation(ADD=("float32", "int32"))
    assert arithmetic_by_op(planned) == {"ADD": FLOAT}
    assert planned.sources == ["families/binary.cc"]
    trimmed = trim_xnnpack(planned)
    assert trimmed.kept_configs == {"f32_vadd", "f32_clamp"}
    assert "create_convolution2d_nhwc_qs8" in trimmed.cut_functions
    assert "create_convolution2d_nhwc_f32" not in trimmed.cut_functions


@pytest.mark.parametrize("op_types", [{"ADD": ("int64",)}, {"CUMSUM": FLOAT}, {"GELU": INT8}])
def test_an_op_or_type_that_the_delegate_lacks_is_left_out(op_types):
    assert delegation(**op_types).translations == {}


def test_a_quantised_op_keeps_its_look_up_table():
    table = {"unary_reference", "x8_lut"}
    assert table <= trim(TANH=INT8).kept_configs
    assert table.isdisjoint(trim(TANH=FLOAT).kept_configs)


def test_an_op_that_moves_values_needs_nothing_of_xnnpack():
    assert arithmetic_by_op(delegation(PAD=("int64",))) == {"PAD": ()}
    assert trim(PAD=FLOAT).kept_configs == set()
    assert trim(PAD=FLOAT).cut_functions == trim().cut_functions


@pytest.mark.parametrize("half_precision", [False, True])
def test_float16_is_kept_only_on_request(half_precision):
    trimmed = trim(CONV_2D=FLOAT, half_precision=half_precision)
    assert ({"f16_gemm", "f32_to_f16_cvt"} <= trimmed.kept_configs) == half_precision
    for function in ("create_convolution2d_nhwc_f16", "subgraph_rewrite_for_fp16"):
        assert (function not in trimmed.cut_functions) == half_precision


@pytest.mark.parametrize(("more_ops", "sparse"), [({}, False), ({"DENSIFY": ("float16",)}, True)])
def test_sparse_layouts_are_kept_only_for_sparse_weights(more_ops, sparse):
    trimmed = trim(CONV_2D=FLOAT, **more_ops)
    assert ("f32_spmm" in trimmed.kept_configs) == sparse
    assert ("create_convolution2d_nchw_f32" not in trimmed.cut_functions) == sparse


@pytest.mark.parametrize(
    ("name", "is_delegated"),
    [("Convolution2DTransposeBias", True), ("MaxUnpooling2D", False), ("ADD", False)],
)
def test_of_custom_ops_only_mediapipes_convolution_is_delegated(name, is_delegated):
    selection = Selection((Kernel(name, "my::Register", True, (1, 1), ()),), {}, True)
    assert bool(plan_delegation(selection).translations) == is_delegated


@pytest.mark.parametrize(
    ("weights", "arithmetic", "config"),
    [
        ("float", "float32", "f32_gemm"),
        ("channel", "dynamic_int8", "qd8_f32_qc8w_gemm"),
        ("block", "blockwise_int4", "qd8_f32_qb4w_gemm"),
    ],
)
def test_a_dense_layer_gets_only_the_product_that_its_weights_need(weights, arithmetic, config):
    planned = plan_delegation(selection_for(models=dense_model(weights)))
    assert arithmetic_by_op(planned) == {"FULLY_CONNECTED": (arithmetic,)}
    assert {name for name in trim_xnnpack(planned).kept_configs if name.endswith("gemm")} == {
        config
    }


def test_spare_types_leave_room_for_every_product_of_them():
    selection = selection_for("runtime: {extra_types: int8}", models=dense_model("float"))
    arithmetic = arithmetic_by_op(plan_delegation(selection))["FULLY_CONNECTED"]
    assert arithmetic == ("float32", "int8", "dynamic_int8", "weight_only_int8")


def test_a_rewrite_is_compiled_only_if_its_ops_are():
    assert "rewrites/normalization.cc" in delegation(MUL=FLOAT, RSQRT=FLOAT, MEAN=FLOAT).sources
    assert "rewrites/normalization.cc" not in delegation(MUL=FLOAT, MEAN=FLOAT).sources


@given(OP_TYPES, OP_TYPES)
def test_more_ops_never_cut_more(op_types, more_ops):
    fewer, more = trim(**op_types), trim(**(more_ops | op_types))
    assert set(more.cut_configs) <= set(fewer.cut_configs)
    assert set(more.cut_functions) <= set(fewer.cut_functions)


def test_microkernels_that_configs_share_are_listed_once():
    assert microkernel_paths(["f32_vadd", "f32_vadd"]) == [
        "src/f32-vbinary/gen/f32-vadd-",
        "src/f32-vbinary/gen/f32-vaddc-",
    ]


def test_the_tables_name_only_what_xnnpack_has():
    # Trimming passes over a name that XNNPACK lacks, so a misspelt one would go unnoticed.
    configs = xnnpack_table().configs.keys()
    spellings = [word for words in xnnpack.SPELLINGS.values() for word in words]
    operations = {name for op in EVERY_DELEGATED_OP.values() for name in op.operations}
    for operation in operations.union(xnnpack.SPARSE_OPERATIONS):
        assert configs & {f"{spelling}_{operation}" for spelling in spellings}, operation
    in_full = {name for op in DELEGATED_OPS.values() for name in op.quantized_configs}
    assert in_full.union(xnnpack.ROUNDING_CONFIGS, xnnpack.HALF_PRECISION_CONFIGS) <= configs
    assert xnnpack.SPELLINGS.keys() == ARITHMETIC.keys()


def test_the_tables_and_the_sources_name_the_same_functions():
    def defined(folder, pattern):
        files = (DELEGATE / folder).glob("*.cc")
        return {
            (file.stem, name) for file in files for name in re.findall(pattern, file.read_text())
        }

    translations = {(op.family, op.function) for op in EVERY_DELEGATED_OP.values()}
    assert defined("families", r"\nbool Translate(\w+)\(") == translations
    rewrites = {(rewrite.file, rewrite.function) for rewrite in (*REWRITES, FUSE_EPILOGUE)}
    assert defined("rewrites", r"\nvoid (\w+)\(Graph& graph, Operation& last\)") == rewrites
    assert EVERY_DELEGATED_OP.keys() <= slim_kernels().keys()


def patched_recipe(*paths):
    headers = [f"--- a/tensorflow/lite/{path}\n+++ b/tensorflow/lite/{path}\n" for path in paths]
    Path("my.patch").write_text("".join(f"{header}@@ -1 +1 @@\n-a\n+b\n" for header in headers))
    return write_recipe("source: {patches: my.patch}", models="person_float.tflite")


def settings_for(recipe):
    return workspace_files(plan_recipe(recipe).runtime.selection)[
        "selection/selection.bzl"
    ].decode()


def test_a_patch_to_the_trees_delegate_has_that_one_built(cli):
    recipe = patched_recipe("delegates/xnnpack/xnnpack_delegate.cc")
    assert 'DELEGATE = "tree"' in settings_for(recipe)
    assert 'MICROKERNEL_PATHS = ["src/"]' in settings_for(recipe)
    assert "built in place of ours" in " ".join(cli("plan", recipe).out.split())


def test_a_patched_kernel_keeps_its_nodes(cli):
    recipe = patched_recipe("kernels/conv.cc")
    delegated = arithmetic_by_op(plan_delegation(plan_recipe(recipe).runtime.selection))
    assert "CONV_2D" not in delegated
    assert "DEPTHWISE_CONV_2D" in delegated
    (effect,) = json.loads(cli("plan", recipe, "--json").out)["patch_effects"]
    assert "the kernels of CONV_2D," in effect


def test_any_other_patch_leaves_the_delegate_alone(cli):
    recipe = patched_recipe(
        "core/subgraph.cc",
        "delegates/xnnpack/README.md",
        "delegates/xnnpack/add_test.cc",
        "delegates/xnnpack/conv_2d_tester.h",
        "micro/kernels/conv.cc",
    )
    assert 'DELEGATE = "ours"' in settings_for(recipe)
    assert json.loads(cli("plan", recipe, "--json").out)["patch_effects"] == []


@pytest.mark.parametrize(
    ("op", "tensor_type", "count"),
    [("ABS", "float32", 1), ("ABS", "int32", 0), ("SIN", "float32", 0)],
)
def test_a_node_counts_as_delegated_by_its_op_and_its_types(op, tensor_type, count):
    model = one_op_model("one.tflite", op, tensor_type=tensor_type)
    planned = plan_delegation(selection_for("runtime: {ops: all}", models=model))
    assert count_delegated_nodes(read_model(model), planned) == count


def test_a_model_that_reads_no_shape_computes_on_none():
    graph = Graph()
    counts = graph.input(Tensor("counts", (4,), "int32"))
    graph.outputs = [graph.op("ADD", [counts, counts], Tensor("sums", (4,), "int32"))]
    model = Path("sums.tflite")
    model.write_bytes(write_model([graph]))
    planned = plan_delegation(selection_for("runtime: {ops: all}", models=model))
    assert count_delegated_nodes(read_model(model), planned) == 0


def test_the_report_has_the_stock_size_the_share_and_the_line_that_installs(cli, monkeypatch):
    no_engine.stand_in_for_the_engine(monkeypatch)
    assert cli("build", write_recipe(models="person_float.tflite")).code == 0
    folder = Path("dist/demo/0.0.0")
    (wheel,) = read_manifest(folder).artifacts
    assert wheel.install == f"pip install ./{wheel.path}"
    assert wheel.stock.bytes == pins().stock_sizes["linux-aarch64"].wheel

    report = (folder / "report.html").read_text()
    assert wheel.install in report
    assert "of the size of the wheel of ai-edge-litert" in report
    nodes = len(read_model(Path("person_float.tflite")).nodes[0])
    assert f"{nodes} of {nodes} (100%)" in report
