"""Why a run of Bazel failed. Memory is never blamed without evidence."""

from enum import Enum

from builder.compile.evidence import Evidence
from builder.support.units import MIB

_BAZEL_OUT_OF_HEAP = 33
_BAZEL_CRASHED = 37
_BAZEL_REMOTE_ERRORS = (34, 39)
_SIGKILL_EXITS = (137, -9)
_FULL_DISK = 4 * MIB


class Cause(Enum):
    COMPILER_KILLED = "the kernel killed a compiler"
    LINKER_KILLED = "the kernel killed the linker"
    SERVER_KILLED = "the kernel killed Bazel's server"
    HEAP_EXHAUSTED = "Bazel used up its own heap"
    THRASHING = "the build stalled at its limit, reading the same pages again and again"
    DISK_FULL = "the engine's disk is full"
    KILLED_FROM_OUTSIDE = "something outside the build killed it"
    SERVER_CRASHED = "Bazel's server crashed"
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
    """None if the run succeeded."""
    code, signs = evidence.bazel_code, evidence.signs
    if code == 0 and evidence.exit.code == 0:
        return None
    if evidence.thrashing:
        return Cause.THRASHING
    if "disk" in signs or (evidence.samples and evidence.samples[-1].free_disk < _FULL_DISK):
        return Cause.DISK_FULL

    server_died = code == _BAZEL_CRASHED or "server" in signs
    all_killed = code in _SIGKILL_EXITS or evidence.exit.code in _SIGKILL_EXITS
    if evidence.oom_kills:
        if server_died or all_killed:
            return Cause.SERVER_KILLED
        linking = any(" Linking " in line for line in evidence.first_error[:1])
        return Cause.LINKER_KILLED if linking else Cause.COMPILER_KILLED
    if code == _BAZEL_OUT_OF_HEAP or "heap" in signs:
        return Cause.HEAP_EXHAUSTED
    if all_killed or "killed" in signs:
        return Cause.KILLED_FROM_OUTSIDE
    if code in _BAZEL_REMOTE_ERRORS:
        return Cause.REMOTE_FAILED
    if "download" in signs:
        return Cause.DOWNLOAD_FAILED
    if "patch" in signs:
        return Cause.PATCH_FAILED
    return Cause.SERVER_CRASHED if server_died else Cause.COMPILE_ERROR
