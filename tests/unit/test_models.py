import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tflite
from hypothesis import given
from hypothesis import strategies as st

from builder.models.reader import read_model
from builder.models.test_data import read_test_data
from builder.support.errors import InputError
from builder.workflows.plan import plan_recipe
from helpers import EXAMPLES, one_op_model, write_recipe
from make_example_models import example_models

pytestmark = pytest.mark.usefixtures("project")
CHIME = (EXAMPLES / "models/chime.tflite").read_bytes()


def keras_archive():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("metadata.json", '{"keras_version": "3.0"}')
    return buffer.getvalue()


def test_the_committed_models_are_what_the_script_makes():
    for name, content in example_models().items():
        assert (EXAMPLES / "models" / name).read_bytes() == content, "run `make generated`"


def test_ops_and_signatures_come_from_every_subgraph():
    model = read_model(Path("chime.tflite"))
    assert {op.name: op.nodes for op in model.ops} == {
        "FULLY_CONNECTED": 2,
        "LOGISTIC": 1,
        "TANH": 1,
    }
    encode, decode = model.signatures
    assert (encode.key, encode.inputs[0].name, encode.outputs[0].shape) == (
        "encode",
        "sound",
        (1, 4),
    )
    assert (decode.key, decode.inputs[0].name, decode.outputs[0].shape) == (
        "decode",
        "code",
        (1, 16),
    )


def test_an_op_that_is_listed_and_never_used_does_not_count():
    model = read_model(
        one_op_model("m.tflite", "GELU", unused_codes=[("FlexErf", 1), ("LSTM", 99)])
    )
    assert [op.name for op in model.ops] == ["GELU"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (CHIME[:5], "truncated"),
        (CHIME[:-9], "truncated"),
        (b"version https://git-lfs.example/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        (b"\x08\x09\x12\x07pytorch\x1a\x032.1", "ONNX"),
        (b"\x89HDF\r\n\x1a\n", "Keras"),
        (keras_archive(), "Keras"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"just some words", "not a TensorFlow Lite model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("command", ["inspect", "build"])
def test_a_file_that_is_no_model_is_named_for_what_it_is(cli, command, content, message):
    Path("m.tflite").write_bytes(content)
    result = cli(command, "m.tflite" if command == "inspect" else write_recipe(models="m.tflite"))
    assert (result.code, result.err.count("error:")) == (2, 1)
    assert message in result.err


@pytest.mark.parametrize(
    ("op", "version", "tensor_type", "message"),
    [
        ("CONV_2D", 99, "float32", "version 99 of CONV_2D; the runtime has versions 1 to 8"),
        ("STABLEHLO_SORT", 1, "float32", "uses STABLEHLO_SORT, which"),
        (5000, 1, "float32", "uses BUILTIN_5000, which"),
        ("MyOp", 1, "float32", "custom op 'MyOp'"),
        ("FlexErf", 1, "float32", "FlexErf"),
        ("TANH", 1, "bool", "TANH from (bool) to (bool), which no kernel runs"),
    ],
)
def test_what_the_runtime_lacks_is_refused_before_the_engine(
    cli, op, version, tensor_type, message
):
    result = cli("build", write_recipe(models=one_op_model("m.tflite", op, version, tensor_type)))
    assert result.code == 2
    assert message in result.err


def test_a_kernel_is_selected_with_all_its_versions():
    plan = plan_recipe(write_recipe(models=one_op_model("m.tflite", "TANH", version=2)))
    (kernel,) = plan.runtime.selection.kernels
    assert (kernel.op, kernel.versions) == ("TANH", (1, 3))


# The first bytes are the mark of the format, and the last are padding.
@given(st.integers(8, len(CHIME) - 4))
def test_every_truncation_is_noticed(length):
    Path("m.tflite").write_bytes(CHIME[:length])
    with pytest.raises(InputError, match="truncated"):
        read_model(Path("m.tflite"))


@given(st.dictionaries(st.integers(0, len(CHIME) - 1), st.integers(0, 255), min_size=1, max_size=8))
def test_a_corrupt_model_is_refused_by_name_or_summed_up_consistently(changes):
    content = bytearray(CHIME)
    for position, byte in changes.items():
        content[position] = byte
    Path("m.tflite").write_bytes(content)
    try:
        model = read_model(Path("m.tflite"))
    except InputError as error:
        refusal = error
    else:
        assert sum(op.nodes for op in model.ops) == sum(len(graph) for graph in model.nodes)
        assert {op.name for op in model.ops} == set().union(*model.nodes)
        return
    assert refusal.message.startswith("m.tflite ")
    assert refusal.remedy


@pytest.mark.parametrize("index", [-2, 2])
@pytest.mark.parametrize("owner", ["subgraph", "node"])
def test_an_index_of_no_tensor_is_corruption(owner, index):
    path = one_op_model("m.tflite", "TANH")
    content = bytearray(path.read_bytes())
    subgraph = tflite.Model.GetRootAs(content).Subgraphs(0)
    table = subgraph if owner == "subgraph" else subgraph.Operators(0)
    table.InputsAsNumpy()[0] = index
    path.write_bytes(content)
    with pytest.raises(InputError, match="corrupt"):
        read_model(path)


def cases_of(model, **arrays):
    np.savez("cases.npz", **arrays)
    return read_test_data(Path("cases.npz"), read_model(Path(model))).load_cases()


@pytest.mark.parametrize(("input_name", "output_name"), [("x", "y"), ("input_0", "output_0")])
def test_an_extra_first_axis_holds_several_cases(input_name, output_name):
    stack = np.arange(8).reshape(2, 1, 4)
    model = one_op_model("m.tflite", "NEG")
    _, second = cases_of(model, **{input_name: stack, output_name: -stack})
    [(name, given_input)] = second.inputs
    [(_, expected)] = second.expected
    assert (name, given_input.dtype) == ("x", np.float32)
    assert (given_input.tolist(), expected.tolist()) == ([[4, 5, 6, 7]], [[-4, -5, -6, -7]])


def test_with_several_signatures_a_prefix_says_which_one_a_case_is_for():
    arrays = {"decode/input_0": np.zeros((1, 4)), "decode/output_0": np.zeros((1, 16))}
    [case] = cases_of("chime.tflite", **arrays)
    assert case.entry.key == "decode"


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": np.zeros((1, 4))}, "x makes no complete case"),
        ({"x": np.zeros((1, 5)), "y": np.zeros((1, 4))}, r"x has shape \[1, 5\]"),
        ({"x": np.zeros((2, 1, 4)), "y": np.zeros((3, 1, 4))}, "same number of cases"),
        ({"x": np.full((1, 4), 0.5), "y": np.zeros((1, 4))}, "values that are not int32"),
    ],
)
def test_cases_that_do_not_fit_the_model_are_refused(arrays, message):
    with pytest.raises(InputError, match=message):
        cases_of(one_op_model("m.tflite", "NEG", tensor_type="int32"), **arrays)
