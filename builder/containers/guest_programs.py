"""Sends one of the programs in guest/ into a container, and reports a bug in it."""

from builder.containers.engine.archives import Files
from builder.containers.engine.failures import FREE_DISK
from builder.guest.messages import encode
from builder.support.error_handling import bug_with_log
from builder.support.errors import NotEnoughMemoryError, SetupError
from builder.support.folders import PACKAGE, files_under

_JOB_FILE = "job.json"
# Python exits with this code after an exception. An abort or a kill gives another.
_UNCAUGHT_EXCEPTION = 1


def guest_command(program: str) -> list[str]:
    return ["python3", "-m", f"guest.{program}", _JOB_FILE]


def guest_programs() -> Files:
    return {f"guest/{name}": path for name, path in files_under(PACKAGE / "guest").items()}


def guest_files(job: object) -> Files:
    """Return the guest's programs, with the job (a dataclass) for the one that will run."""
    return {**guest_programs(), _JOB_FILE: encode(job).encode()}


def raise_for_traceback(program: str, exit_code: int, output: str) -> None:
    """A guest program answers for bad input, so an exception that escapes it is our own bug."""
    if exit_code != _UNCAUGHT_EXCEPTION or "Traceback (most recent call last):" not in output:
        return
    last_line = output.strip().rpartition("\n")[2]
    if "No space left on device" in last_line:
        raise SetupError("The engine's disk is full.", FREE_DISK)
    if "MemoryError" in last_line.partition(":")[0]:
        raise NotEnoughMemoryError(
            f"Out of memory in a container: {last_line[:200]}",
            "Check the model's shapes, or pass a larger --memory.",
        )
    raise bug_with_log(f"guest.{program} failed in its container: {last_line[:200]}", output)
