"""Why a run of Bazel failed. Memory is never blamed without evidence."""

from enum import Enum

from builder.compile.evidence import Evidence, Symptom
from builder.support.units import MIB

# These are exit codes.
_BAZEL_OUT_OF_HEAP = 33
_BAZEL_CRASHED = 37
_BAZEL_REMOTE_ERRORS = (34, 39)
_SIGKILL_EXITS = (137, -9)  # The engine and a shell report the first, and Python the second.

_LEAST_USABLE_DISK = 4 * MIB


class Cause(Enum):
    COMPILER_KILLED = "the kernel killed a compiler"
    LINKER_KILLED = "the kernel killed the linker"
    SERVER_KILLED = "the kernel killed Bazel's server"
    HEAP_EXHAUSTED = "Bazel used up its own heap"
    THRASHING = "the build stalled at its limit, reading the same pages again and again"
    DISK_FULL = "the engine's disk is full"
    KILLED_FROM_OUTSIDE = "something outside the build killed it"
    SERVER_CRASHED = "Bazel's server crashed"
    SUPERVISOR_FAILED = "our supervisor failed"
    DOWNLOAD_FAILED = "a download failed"
    REMOTE_FAILED = "the remote cache or executor failed"
    PATCH_FAILED = "a patch does not apply"
    COMPILE_ERROR = "the compile failed"

    @property
    def is_memory(self) -> bool:
        return self in (
            Cause.COMPILER_KILLED,
            Cause.LINKER_KILLED,
            Cause.SERVER_KILLED,
            Cause.HEAP_EXHAUSTED,
            Cause.THRASHING,
        )


def diagnose(evidence: Evidence) -> Cause | None:
    """Return why the run failed, or None if it succeeded. The strongest evidence comes first."""
    code = evidence.bazel_code
    symptoms = evidence.symptoms
    if code == 0 and evidence.container_exit.code == 0:
        return None
    if evidence.thrashing:
        return Cause.THRASHING
    if _is_disk_full(evidence):
        return Cause.DISK_FULL

    server_died = code == _BAZEL_CRASHED or Symptom.SERVER_DIED in symptoms
    all_killed = code in _SIGKILL_EXITS or evidence.container_exit.code in _SIGKILL_EXITS
    if evidence.oom_kills:
        if server_died or all_killed:
            return Cause.SERVER_KILLED
        return Cause.LINKER_KILLED if _failed_while_linking(evidence) else Cause.COMPILER_KILLED
    if code == _BAZEL_OUT_OF_HEAP or Symptom.NO_HEAP_SPACE in symptoms:
        return Cause.HEAP_EXHAUSTED
    if all_killed or Symptom.PROCESS_KILLED in symptoms:
        return Cause.KILLED_FROM_OUTSIDE
    if code is None:
        # Nothing killed the supervisor, and yet it never said how Bazel ended.
        return Cause.SUPERVISOR_FAILED
    if code in _BAZEL_REMOTE_ERRORS:
        return Cause.REMOTE_FAILED
    if Symptom.DOWNLOAD_ERROR in symptoms:
        return Cause.DOWNLOAD_FAILED
    if Symptom.PATCH_REJECTED in symptoms:
        return Cause.PATCH_FAILED
    return Cause.SERVER_CRASHED if server_died else Cause.COMPILE_ERROR


def _is_disk_full(evidence: Evidence) -> bool:
    if Symptom.NO_DISK_SPACE in evidence.symptoms:
        return True
    return bool(evidence.samples) and evidence.samples[-1].free_disk < _LEAST_USABLE_DISK


def _failed_while_linking(evidence: Evidence) -> bool:
    return bool(evidence.first_error) and " Linking " in evidence.first_error[0]
