"""How models are run for a proof, and how their outputs are judged."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as strategies

from builder.guest import prove
from builder.guest.prove_messages import ModelFiles, ProofJob, RunnerCommand
from builder.guest.wire import (
    Call,
    Results,
    decode_calls,
    decode_results,
    encode_calls,
    encode_results,
)
from builder.models.model import Model
from builder.models.reader import read_model
from builder.models.summary import Port
from builder.models.test_data import read_test_data
from builder.support.errors import InputError
from builder.verify.proof.cases import candidate_cases
from builder.verify.proof.compare import compare
from builder.verify.proof.judge import ModelRun, judge
from helpers import one_op_model

pytestmark = pytest.mark.usefixtures("project")
FLOAT = Port("y", "float32", (2,), (2,))
INT8 = Port("y", "int8", (2,), (2,), step=0.5, zero_point=-128)


@given(
    strategies.arrays(
        strategies.scalar_dtypes().filter(lambda dtype: dtype.kind in "biuf" and dtype.isnative),
        strategies.array_shapes(min_dims=0, min_side=0),
    )
)
def test_tensors_survive_the_wire(array):
    (call,) = decode_calls(encode_calls([Call("é", [("x", array)], ["y"])]))
    assert (call.signature, call.outputs) == ("é", ["y"])
    np.testing.assert_array_equal(call.inputs[0][1], array, strict=True)


@pytest.mark.parametrize("words", [[[b"", b"a\0b"]], []])
def test_strings_survive_the_wire(words):
    (call,) = decode_calls(encode_calls([Call("", [("x", np.array(words, dtype=object))], [])]))
    ((_, received),) = call.inputs
    assert received.tolist() == words


@pytest.mark.parametrize(("xnnpack", "code"), [(False, 0), (True, 1), (None, 2)])
def test_results_have_the_bytes_that_the_c_and_java_runners_write(xnnpack, code):
    def numbers(*values):
        return np.array(values, "<u4").tobytes()

    one_call_with_one_tensor = numbers(code, 1, 1)
    name_and_type = numbers(1) + b"y" + numbers(4) + b"int8"
    shape_and_data = numbers(1, 2) + numbers(2) + b"\x07\x09"
    written = one_call_with_one_tensor + name_and_type + shape_and_data

    assert encode_results(Results(xnnpack, [[("y", np.array([7, 9], np.int8))]])) == written
    results = decode_results(written)
    [[(name, values)]] = results.outputs
    assert results.xnnpack is xnnpack
    assert (name, values.tolist()) == ("y", [7, 9])


@pytest.mark.parametrize(
    ("port", "expected", "actual", "passes"),
    [
        (FLOAT, [1, 100], [1.05, 100], True),
        (FLOAT, [1, 100], [1.2, 100], False),
        (FLOAT, [1e-4, 2e-4], [0, 0], False),
        (FLOAT, [1, 2], [1, np.nan], False),
        (FLOAT, [1, np.inf], [1, np.inf], True),
        (FLOAT, [1, 2], [1, 2, 3], False),
        (INT8, [-128, -100], [-125, -100], True),
        (INT8, [-128, -100], [-124, -100], False),
        (Port("y", "int32", (2,), (2,)), [5, 100000], [5, 100001], False),
    ],
)
def test_outputs_must_match_within_the_tolerance_of_their_type(port, expected, actual, passes):
    actual = np.array(actual, port.type)
    expected = np.array(expected, port.type)
    comparison = compare(actual, expected, port, quantized=bool(port.step), tolerance=None)
    assert (comparison.problem is None) == passes


REFUSAL = "no such op"


@pytest.mark.parametrize(
    ("ours", "reference", "statuses", "blocks"),
    [
        (1, 1, ["passed", "passed"], False),
        (1, 2, ["passed", "failed"], True),
        (REFUSAL, 1, ["failed", "skipped"], True),
        (1, REFUSAL, ["passed", "skipped"], False),
    ],
)
def test_a_model_must_run_and_then_match_the_reference(ours, reference, statuses, blocks):
    model = Model("m", read_model(one_op_model("m.tflite", "TANH")))
    cases = candidate_cases(model)[0]

    def run_that_gives(answer):
        if answer == REFUSAL:
            return ModelRun(failure=REFUSAL)
        outputs = [("y", np.full((1, 4), answer, np.float32))]
        return ModelRun(Results(xnnpack=True, outputs=[outputs for _ in cases]))

    checks = judge(model, cases, "here", run_that_gives(ours), run_that_gives(reference))
    assert [check.status for check in checks] == statuses
    assert any(check.blocks for check in checks) == blocks


# The name of each CALLS file tells this runner how to behave.
SCRIPTED_RUNNER = """
import os, pathlib, sys
for calls, results in zip(sys.argv[2::3], sys.argv[3::3]):
    if calls == "crash":
        os.kill(os.getpid(), 9)
    pathlib.Path(results + ".error" if calls == "refuse" else results).touch()
"""


def scripted_runner(setup=()):
    return RunnerCommand("r", [sys.executable, "-c", SCRIPTED_RUNNER], setup, environment={})


def trials_of(*behaviours):
    return [prove.Trial(str(number), "model", calls) for number, calls in enumerate(behaviours)]


def files_left():
    return sorted(path.name for path in Path("results/r").iterdir())


def test_a_crash_is_pinned_on_its_model_and_the_rest_still_run():
    prove.run_trials(scripted_runner(), trials_of("run", "crash", "run"), seconds_each=60)
    assert files_left() == ["0", "1.crash", "2"]


def test_a_failed_setup_is_reported_for_every_model():
    runner = scripted_runner(setup=[[sys.executable, "-c", "exit('no header')"]])
    prove.run_trials(runner, trials_of("run", "run"), seconds_each=60)
    assert files_left() == ["0.crash", "1.crash"]
    assert Path("results/r/1.crash").read_text() == "exit code 1: no header"


def test_each_model_gets_the_first_calls_that_the_reference_accepts():
    models = {
        "easy": ModelFiles("model", ["run", "refuse"]),
        "fussy": ModelFiles("model", ["refuse", "crash", "run"]),
        "hopeless": ModelFiles("model", ["crash", "refuse"]),
    }
    job = ProofJob(models, scripted_runner(), runners=[], seconds_per_model=60, runners_at_once=1)
    chosen = {trial.name: trial.calls for trial in prove.choose_calls(job)}
    assert chosen == {"easy": "run", "fussy": "run", "hopeless": "refuse"}
    assert files_left() == ["easy", "fussy", "hopeless.error"]


def test_test_data_by_name_or_position_with_stacked_cases():
    summary = read_model(Path("chime.tflite"))
    np.savez(
        "d.npz", **{"encode/sound": np.zeros((3, 1, 16)), "encode/output_0": np.ones((3, 1, 4))}
    )
    model = Model("m", summary)
    cases = candidate_cases(replace(model, test_data=read_test_data(Path("d.npz"), summary)))[0]
    assert [(case.entry.key, case.expected is not None) for case in cases] == [
        *[("encode", True)] * 3,
        *[("decode", False)] * 2,
    ]
    assert cases[0].inputs[0][1].dtype == np.float32


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"image": np.zeros((1, 32, 32, 3), np.int8)}, "Save every input and at least one output"),
        ({"image": np.zeros((32, 3), np.int8), "logits": np.zeros((1, 4))}, "has shape"),
        ({"image": np.full((1, 32, 32, 3), 0.5), "logits": np.zeros((1, 4))}, "are not int8"),
        ({"image": np.array([{}], dtype=object)}, "plain arrays"),
    ],
)
def test_bad_test_data(arrays, message):
    np.savez("d.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read_test_data(Path("d.npz"), read_model(Path("person_int8.tflite")))
