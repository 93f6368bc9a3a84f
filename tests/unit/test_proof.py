import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as strategies

from builder.guest import prove
from builder.guest.wire import Call, Results, decode_calls, encode_calls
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
        strategies.scalar_dtypes().filter(lambda t: t.kind in "biuf" and t.isnative),
        strategies.array_shapes(min_dims=0, min_side=0),
    )
)
def test_tensors_survive_the_wire(array):
    (call,) = decode_calls(encode_calls([Call("é", [("x", array)], ["y"])]))
    assert (call.signature, call.outputs) == ("é", ["y"])
    np.testing.assert_array_equal(call.inputs[0][1], array, strict=True)


def test_strings_survive_the_wire():
    words = np.array([[b"", b"a\0b"]], dtype=object)
    assert (
        decode_calls(encode_calls([Call("", [("x", words)], [])]))[0].inputs[0][1].tolist()
        == words.tolist()
    )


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
def test_tolerances(port, expected, actual, passes):
    arrays = np.array(actual, port.type), np.array(expected, port.type)
    comparison = compare(*arrays, port, quantized=bool(port.step), tolerance=None)
    assert (comparison.problem is None) == passes


def statuses(ours, reference):
    model = Model("m", read_model(one_op_model("m.tflite", "TANH")))
    cases = candidate_cases(model)[0]

    def outcome(value):
        if isinstance(value, str):
            return ModelRun(failure=value)
        return ModelRun(Results(True, [[("y", np.full((1, 4), value, np.float32))]] * len(cases)))

    checks = judge(model, cases, "here", outcome(ours), outcome(reference))
    return [check.status for check in checks], any(check.blocks for check in checks)


def test_verdicts():
    assert statuses(1, 1) == (["passed", "passed"], False)
    assert statuses(1, 2) == (["passed", "failed"], True)
    assert statuses("no such op", 1) == (["failed", "skipped"], True)
    assert statuses(1, "no such op") == (["passed", "skipped"], False)


def test_a_crash_is_pinned_on_its_model_and_the_rest_still_run():
    runner = (
        "import os, sys\n"
        "for model, result in zip(sys.argv[1::3], sys.argv[3::3]):\n"
        "    os.kill(os.getpid(), 9) if model == 'bad' else open(result, 'w').close()"
    )
    prove.run_on_runner(
        {"id": "r", "argv": [sys.executable, "-c", runner], "setup": [], "environment": {}},
        {"0": ("good", "-"), "1": ("bad", "-"), "2": ("good", "-")},
        seconds=60,
    )
    assert sorted(path.name for path in Path("results/r").iterdir()) == ["0", "1.crash", "2"]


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
