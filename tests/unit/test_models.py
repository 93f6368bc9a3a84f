import io
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.models.reader import read_model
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
    assert [(s.key, s.inputs[0].name, s.outputs[0].shape) for s in model.signatures] == [
        ("encode", "sound", (1, 4)),
        ("decode", "code", (1, 16)),
    ]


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
        (
            "CONV_2D",
            99,
            "float32",
            "version 99 of CONV_2D; TensorFlow Lite 2.14.1 has versions 1 to 7",
        ),
        ("STABLEHLO_ADD", 1, "float32", "uses STABLEHLO_ADD, which"),
        (5000, 1, "float32", "uses BUILTIN_5000, which"),
        ("MyOp", 1, "float32", "custom op 'MyOp'"),
        ("FlexErf", 1, "float32", "FlexErf"),
        ("TANH", 1, "bfloat16", "type bfloat16"),
    ],
)
def test_what_the_runtime_lacks_is_refused_before_the_engine(
    cli, op, version, tensor_type, message
):
    result = cli("build", write_recipe(models=one_op_model("m.tflite", op, version, tensor_type)))
    assert result.code == 2
    assert message in result.err


def test_a_kernel_is_selected_with_all_its_versions():
    one_op_model("detect.tflite", "TFLite_Detection_PostProcess")
    plan = plan_recipe(
        write_recipe(models=f"[detect.tflite, {one_op_model('m.tflite', 'CONV_2D', 3)}]")
    )
    assert {kernel.op: kernel.versions for kernel in plan.runtime.selection.kernels} == {
        "CONV_2D": (1, 7),
        "TFLite_Detection_PostProcess": (1, 1),
    }


@given(st.integers(8, len(CHIME) - 4))  # the last bytes are padding
def test_every_truncation_is_noticed(length):
    Path("m.tflite").write_bytes(CHIME[:length])
    with pytest.raises(InputError, match="truncated"):
        read_model(Path("m.tflite"))


@given(st.dictionaries(st.integers(0, len(CHIME) - 1), st.integers(0, 255), min_size=1, max_size=8))
def test_corruption_raises_nothing_but_an_input_error(changes):
    Path("m.tflite").write_bytes(bytes(changes.get(i, byte) for i, byte in enumerate(CHIME)))
    with suppress(InputError):
        assert read_model(Path("m.tflite")).size == len(CHIME)
