"""What `plan` and the proof do with each type of input and output."""

from pathlib import Path

import numpy as np
import pytest

from builder.guest.wire import Results, decode_calls, encode_calls
from builder.models.model import Model
from builder.models.port_values import for_runner, from_runner
from builder.models.reader import read_model
from builder.models.test_data import read_test_data
from builder.planning.apis import C_API, JAVA_API, PYTHON_API
from builder.support.errors import InputError
from builder.verify.proof.cases import as_call, candidate_cases
from builder.verify.proof.judge import ModelRun, judge
from helpers import one_op_model, write_recipe
from model_writer import write_model
from port_models import NUMBERS_THAT_JAVA_LACKS, passing_graph, passing_model

pytestmark = pytest.mark.usefixtures("project")

JAVAS_REFUSAL = "DataType error: DataType 10 is not recognized in Java."


def model_passing(type_name):
    return Model("m", read_model(passing_model(type_name)))


def echo(cases):
    """This is what a runner leaves for a model that hands its input back."""
    calls = decode_calls(encode_calls([as_call(case) for case in cases]))
    return ModelRun(Results(xnnpack=False, outputs=[call.inputs for call in calls]))


def test_plan_names_each_port_that_an_api_cannot_carry(cli):
    models = [str(passing_model(name)) for name in ("float32", "float16", "resource")]
    recipe = write_recipe(models=models, artifacts="[wheel, jar, aar, c_library]")
    ports = cli("plan", "--json", recipe).json["uncarried_ports"]
    assert {(port["artifact"], port["type"]) for port in ports} == {
        *((kind, "resource") for kind in ("wheel", "jar", "aar", "c_library")),
        *(("jar", "float16"), ("aar", "float16")),
    }
    assert len(ports) == 6 * 2  # Each model has an input and an output.
    assert {
        "artifact": "jar",
        "api": "Java",
        "model": "float16.tflite",
        "signature": "pass",
        "role": "output",
        "name": "x",
        "type": "float16",
    } in ports
    assert (
        "In the jar, for float16.tflite, the Java API cannot carry "
        "the float16 input 'x' of pass, the float16 output 'x' of pass."
    ) in cli("plan", recipe).out


def test_plan_counts_one_op_and_shows_min_sdk_only_for_android(cli):
    def plan(archs):
        model = one_op_model("m.tflite", "ABS")
        return cli("plan", write_recipe(models=model, artifacts=f"c_library: {{archs: {archs}}}"))

    assert "1 op " in plan("aarch64").out
    assert "min_sdk" not in plan("aarch64").out
    assert "min_sdk 24" in plan("[aarch64, arm64-v8a]").out


@pytest.mark.parametrize(
    ("type_name", "values", "on_the_wire"),
    [
        ("bfloat16", [1, -2.5], np.array([0x3F80, 0xC020], np.uint16)),
        ("float8_e4m3fn", [1, 448], np.array([0x38, 0x7E], np.int8)),
        ("float8_e5m2", [1, -0.5], np.array([0x3C, 0xB8], np.uint8).view(np.int8)),
    ],
)
def test_a_small_float_travels_as_its_bits(type_name, values, on_the_wire):
    held = np.array(values, np.float32)
    np.testing.assert_array_equal(for_runner(held, type_name), on_the_wire, strict=True)
    np.testing.assert_array_equal(from_runner(on_the_wire, type_name), held, strict=True)


@pytest.mark.parametrize(("type_name", "highest"), [("int2", 1), ("int4", 7), ("uint4", 7)])
def test_made_up_integers_fit_their_type(type_name, highest):
    cases = candidate_cases(model_passing(type_name))[0]
    assert max(case.inputs[0][1].max() for case in cases) == highest


@pytest.mark.parametrize("type_name", NUMBERS_THAT_JAVA_LACKS)
def test_the_right_answer_passes_and_another_fails(type_name):
    model = model_passing(type_name)
    cases = candidate_cases(model)[0]
    for answered, status in ((cases, "passed"), (cases[::-1], "failed")):
        checks = judge(model, cases, "here", echo(answered), echo(cases), PYTHON_API)
        assert [check.status for check in checks] == ["passed", status]


def test_test_data_is_rounded_to_a_small_float_and_must_fit_a_small_integer():
    np.savez("d.npz", input_0=np.full((3, 3), 8.01), output_0=np.full((3, 3), 8.01))
    (case,) = read_test_data(Path("d.npz"), model_passing("bfloat16").summary).load_cases()
    np.testing.assert_array_equal(case.expected[0][1], np.full((3, 3), 8, np.float32), strict=True)

    np.savez("d.npz", input_0=np.full((3, 3), 8), output_0=np.full((3, 3), 8))
    assert read_test_data(Path("d.npz"), model_passing("uint4").summary).load_cases()
    with pytest.raises(InputError, match="values that are not int4"):
        read_test_data(Path("d.npz"), model_passing("int4").summary)


@pytest.mark.parametrize(
    ("outcome", "statuses"),
    [
        (ModelRun(failure=JAVAS_REFUSAL), ["skipped", "skipped"]),
        (ModelRun(failure="Didn't find op"), ["failed", "skipped"]),
        (ModelRun(failure=JAVAS_REFUSAL, crashed=True), ["failed", "skipped"]),
    ],
)
def test_only_javas_refusal_of_the_type_is_excused(outcome, statuses):
    model = model_passing("float16")
    cases = candidate_cases(model)[0]
    checks = judge(model, cases, "here", outcome, echo(cases), JAVA_API)
    assert [check.status for check in checks] == statuses
    is_excused = statuses[0] == "skipped"
    assert ("the Java API cannot carry the float16 input" in checks[0].reason) == is_excused
    assert checks[0].blocks != is_excused


@pytest.mark.parametrize(
    ("types", "statuses"),
    [(["variant"], ["skipped"] * 2), (["float32", "resource"], ["passed", "passed", "skipped"])],
)
def test_a_signature_that_passes_a_handle_is_not_called(types, statuses):
    Path("m.tflite").write_bytes(write_model([passing_graph(name, name) for name in types]))
    model = Model("m", read_model(Path("m.tflite")))
    cases = candidate_cases(model)[0]
    checks = judge(model, cases, "here", echo(cases), echo(cases), C_API)
    assert [check.status for check in checks] == statuses
    assert f"the C API cannot carry the {types[-1]} input" in checks[-1].reason
