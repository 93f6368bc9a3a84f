"""A bug inside a container is ours, and what a model or an artifact does wrong is not."""

import sys
from pathlib import Path

import pytest

from builder.containers.guest_programs import raise_for_traceback
from builder.guest import prove
from builder.guest.tf.refusal import RefusalError, refusing
from builder.guest.wire import decode_calls, encode_calls
from builder.support.errors import BuilderError
from helpers import ROOT, write_recipe

TRACEBACK = 'Traceback (most recent call last):\n  File "guest/prove.py", line 1\n'


@pytest.mark.parametrize(
    ("last_line", "code"),
    [("KeyError: 'x'", 70), ("OSError: [Errno 28] No space left on device", 3), ("MemoryError", 4)],
)
def test_a_traceback_is_a_bug_unless_the_machine_ran_short(last_line, code):
    with pytest.raises(BuilderError) as caught:
        raise_for_traceback("prove", 1, TRACEBACK + last_line)
    assert caught.value.exit_code == code
    if code == 70:
        log = Path(caught.value.remedy.removeprefix("Please report it with "))
        assert log.read_text() == TRACEBACK + last_line


@pytest.mark.parametrize(
    ("exit_code", "output"), [(134, f"{TRACEBACK}F0000 Check failed"), (1, "F0000 Check failed")]
)
def test_an_abort_is_not_taken_for_a_bug(exit_code, output):
    assert raise_for_traceback("tf.tasks.prepare", exit_code, output) is None


def code_in(package, statement):
    return lambda: exec(statement, {"__package__": package})


@pytest.mark.parametrize(
    ("package", "statement", "native", "raised"),
    [
        ("tensorflow.python", "{}['x']", False, RefusalError),
        ("keras.src", "import json; json.loads('')", False, RefusalError),
        ("builder.guest.tf", "{}['x']", False, KeyError),
        ("builder.guest.tf", "import statistics; statistics.median([])", False, ValueError),
        ("builder.guest.tf", "bytes([255]).decode()", True, RefusalError),
        ("builder.guest.tf", "misspelled", True, NameError),
    ],
)
def test_only_the_librarys_errors_are_refusals(package, statement, native, raised):
    with pytest.raises(raised), refusing("it cannot be read", "Export it.", native=native):
        code_in(package, statement)()


def run_python_runner(interpreter_source, calls):
    Path("runtime").mkdir()
    Path("runtime/interpreter.py").write_text(interpreter_source)
    Path("calls").write_bytes(calls)
    argv = [sys.executable, "-m", "builder.guest.run_python", "runtime", "model", "calls", "out"]
    return prove._execute(argv, {"PYTHONPATH": str(ROOT)}, seconds=60)


@pytest.mark.parametrize("source", ["import missing", "", "def Interpreter(**_): {}['x']"])
def test_a_broken_wheel_is_the_wheels_failure(project, source):
    assert run_python_runner(source, encode_calls([])).startswith("exit code 1: Traceback")


def test_a_bug_in_the_python_runner_ends_the_proof(project):
    unreadable = encode_calls([])[:1]
    with pytest.raises(Exception) as direct:  # noqa: PT011
        decode_calls(unreadable)
    with pytest.raises(RuntimeError, match=f"(?s)our runner failed.*{direct.typename}"):
        run_python_runner("", unreadable)


@pytest.mark.parametrize(
    "command",
    [
        "bench demo.yaml",
        "bench graph.pb",
        "transform --in_graph graph.pb --out_graph out.pb --transforms fold_constants",
    ],
)
def test_too_little_memory_is_refused_before_an_engine_is_needed(cli, command):
    write_recipe()
    Path("graph.pb").write_bytes(b"\n\x01x")
    assert cli(*command.split(), "--memory", "64m").code == 4
    assert cli(*command.split(), "--memory", "8g").code == 3
