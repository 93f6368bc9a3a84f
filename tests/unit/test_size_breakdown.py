"""The size breakdown, on symbol tables that are small enough to add up by eye."""

import numpy as np
import pytest

from builder.artifacts.size_breakdown import explain_size
from builder.workflows.plan import plan_recipe
from fake_binaries import Symbol, debug_symbols
from helpers import one_op_model, write_recipe

pytestmark = pytest.mark.usefixtures("project")

LIBRARY_SIZE = 10_000
WITHOUT_SYMBOLS = "Strings, unwind tables, relocations and headers"
AXIS = np.array([0], np.int32)
CONSTANTS = {"ADD": [np.ones(4, np.float32)], "MEAN": [AXIS], "SUM": [AXIS]}


def explain(symbols, ops=("ADD",), extra=""):
    """Explain a library for one model per op. Each model is named after its op."""
    paths = [one_op_model(f"{op}.tflite", op, constants=CONSTANTS.get(op, ())) for op in ops]
    models = ", ".join(map(str, paths))
    runtime = plan_recipe(write_recipe(extra, models=f"[{models}]")).runtime
    return explain_size("library", bytes(LIBRARY_SIZE), debug_symbols(symbols), runtime)


@pytest.mark.parametrize(
    ("file", "name", "component"),
    [
        ("add.cc", "_ZN6tflite3ops7builtin3add4EvalEv", "Built-in kernels"),
        ("add.cc", "_ZN3ruy3MulIfEEvv", "ruy"),
        ("f32-vadd-neon.c", "xnn_f32_vadd_ukernel__neon_u8", "XNNPACK microkernels"),
        ("binary-elementwise-nd.c", "reshape_binary", "XNNPACK and its delegate"),
        ("xnnpack_delegate.cc", "_ZN6tflite7xnnpack8SubgraphD2Ev", "XNNPACK and its delegate"),
        ("init.c", "cpuinfo_initialize", "cpuinfo and pthreadpool"),
        ("portable-api.c", "thread_parallelize_1d", "cpuinfo and pthreadpool"),
        ("python-group.cc", "_ZN6tflite7WrapperD2Ev", "Language binding"),
        ("tensor_jni.cc", "ElementByteSize", "Language binding"),
        ("core-group.cc", "_ZN6tflite8Subgraph6InvokeEv", "Interpreter"),
        (None, "TfLiteInterpreterCreate", "Interpreter"),
        ("unwind-dw2.c", "uw_update_context", "C++ library and the rest"),
    ],
)
def test_a_symbol_goes_to_its_component(file, name, component):
    sizes = explain([Symbol(name, 300, file)])
    assert sizes.components == {component: 300, WITHOUT_SYMBOLS: 9_700}


def test_a_runtime_without_xnnpack_shows_none():
    hook = Symbol("MaybeCreate", 300, "tflite_with_xnnpack_optional.cc")
    sizes = explain([hook], extra="runtime: {xnnpack: false}")
    assert sizes.components == {"C++ library and the rest": 300, WITHOUT_SYMBOLS: 9_700}


def test_components_are_listed_largest_first():
    sizes = explain([Symbol("cpuinfo_initialize", 500), Symbol("Eval", 6_000, "add.cc")])
    assert list(sizes.components.values()) == [6_000, 3_500, 500]


def test_a_global_symbol_does_not_belong_to_the_file_listed_before_it():
    sizes = explain([Symbol("Eval", 100, "add.cc"), Symbol("TfLiteVersion", 20)])
    assert sizes.components["Built-in kernels"] == 100
    assert sizes.components["Interpreter"] == 20


def test_only_bytes_in_the_file_count_and_only_once():
    sizes = explain(
        [
            Symbol("Eval", 100, "add.cc", address=64),
            Symbol("FoldedIntoEval", 100, "add.cc", address=64),
            Symbol("zeroed_table", 5_000, "add.cc", section=".bss"),
            Symbol("memcpy", 40, section="undefined"),
        ]
    )
    assert sizes.components == {"Built-in kernels": 100, WITHOUT_SYMBOLS: 9_900}


def test_a_shared_kernel_is_split_between_its_ops_and_charged_to_no_model():
    # MEAN and SUM are both in reduce.cc.
    symbols = [Symbol("Reduce", 1_000, "reduce.cc"), Symbol("Add", 300, "add.cc")]
    sizes = explain(symbols, ops=["ADD", "MEAN", "SUM"])
    assert sizes.ops == {"MEAN": 500, "SUM": 500, "ADD": 300}
    assert sizes.models == {"ADD.tflite": 300, "MEAN.tflite": 0, "SUM.tflite": 0}


def test_a_microkernel_is_charged_to_the_op_that_needs_its_family():
    symbols = [
        Symbol("xnn_f32_vadd_ukernel__neon_u8", 200),
        Symbol("xnn_f32_vtanh_ukernel__neon", 70),
        Symbol("xnn_f32_unheard_of_ukernel__neon", 9),
    ]
    sizes = explain(symbols, ops=["ADD", "TANH"])
    assert sizes.components["XNNPACK microkernels"] == 279
    assert sizes.ops == {"ADD": 200, "TANH": 70}
    assert sizes.models == {"ADD.tflite": 200, "TANH.tflite": 70}


def test_without_xnnpack_no_op_is_charged_for_a_microkernel():
    symbols = [Symbol("xnn_f32_vadd_ukernel__neon_u8", 200), Symbol("Add", 300, "add.cc")]
    assert explain(symbols, extra="runtime: {xnnpack: false}").ops == {"ADD": 300}
