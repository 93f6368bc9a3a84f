"""Turns any exception into an error with an exit code."""

import errno
import os
import traceback

from builder.support.errors import BugError, BuilderError, SetupError
from builder.support.logs import new_log

_ENVIRONMENT_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EPERM)


def as_builder_error(error: Exception) -> BuilderError:
    """Blame the machine for a full or forbidden disk, and take any other surprise for a bug."""
    if isinstance(error, BuilderError):
        return error
    if isinstance(error, OSError) and error.errno in _ENVIRONMENT_ERRORS:
        where = f": {error.filename}" if error.filename else ""
        return SetupError(
            f"{os.strerror(error.errno)}{where}.",
            "Check space and permissions. TMPDIR and TFLITE_BUILDER_STATE move our own files.",
        )
    log = new_log("bug")
    log.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
    return BugError(f"A bug in tflite-builder: {error!r}", f"Please report it with {log}")
