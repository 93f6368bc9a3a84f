"""Puts a failed run of Bazel into words for the user, with a remedy."""

from builder.compile.diagnosis import Cause
from builder.compile.evidence import Evidence, Symptom
from builder.containers.engine.failures import FREE_DISK
from builder.planning.memory.budget import Budget, count_jobs, raise_the_limit
from builder.support.errors import (
    BugError,
    BuilderError,
    CompileError,
    InputError,
    NotEnoughMemoryError,
    SetupError,
)
from builder.support.units import format_memory


def describe_shortage(cause: Cause, budget: Budget) -> str:
    jobs = count_jobs(budget.jobs)
    return f"Out of memory: {cause.value}, with {jobs} in {format_memory(budget.limit)}."


def out_of_memory_error(
    shortage: str, *, attempts: int, needed: int, user_limit: int | None, log_path: str
) -> NotEnoughMemoryError:
    """Return the error for a build that has run out of memory and will not be tried again."""
    if user_limit and needed > user_limit:
        remedy = raise_the_limit(needed)
    else:
        remedy = "Build again: it starts from the cache, and with what these attempts found."
    return NotEnoughMemoryError(
        f"{shortage} After attempt {attempts}, this build seems to need at least "
        f"{format_memory(needed)}.",
        f"{remedy}\nFull log: {log_path}",
    )


def error_for(cause: Cause, evidence: Evidence, log_path: str) -> BuilderError:
    """Return the error for a failure that more memory would not cure."""
    full_log = f"Full log: {log_path}"
    if cause is Cause.DISK_FULL:
        return SetupError("The engine's disk is full.", f"{FREE_DISK}\n{full_log}")
    if cause is Cause.KILLED_FROM_OUTSIDE:
        return SetupError(
            "Something outside the build killed it, such as `docker kill`. The kernel counted "
            "no kill for memory.",
            f"Build again: finished compiles are in the cache.\n{full_log}",
        )
    if cause is Cause.DOWNLOAD_FAILED:
        reason = evidence.symptoms[Symptom.DOWNLOAD_ERROR]
        return SetupError(
            f"A dependency could not be downloaded: {reason}",
            f"Check the network and proxy. What was downloaded is kept.\n{full_log}",
        )
    if cause is Cause.PATCH_FAILED:
        return InputError(
            "\n  ".join(["A patch does not apply:", *evidence.last_lines]),
            "Make it against the pinned tree, with paths as `git diff` writes them. The slim "
            "workspace has only the sources of tensorflow/lite, and none of its BUILD files.",
        )
    if cause is Cause.SUPERVISOR_FAILED:
        return BugError(
            "A bug in tflite-builder: guest.supervise failed in its container.",
            f"Please report it with {log_path}",
        )
    if cause is Cause.SERVER_CRASHED:
        headline = "Bazel's server crashed, with no sign that memory ran out:"
    else:
        headline = "The compile failed:"
    lines = evidence.first_error or evidence.last_lines
    return CompileError("\n  ".join([headline, *lines]), full_log)
