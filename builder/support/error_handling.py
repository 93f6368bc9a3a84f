"""Turns any exception into an error with an exit code."""

import errno
import os
import traceback
from pathlib import Path

from builder.support.errors import BugError, BuilderError, InputError, SetupError
from builder.support.input_files import bad_path
from builder.support.logs import new_log
from builder.support.secrets import redacted

_NO_ROOM_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ENVIRONMENT_ERRORS = (*_NO_ROOM_ERRORS, errno.EROFS, errno.EACCES, errno.EPERM)


def as_builder_error(error: Exception) -> BuilderError:
    """Blame the machine for a full or forbidden disk, and take any other surprise for a bug."""
    if isinstance(error, BuilderError):
        return error
    if isinstance(error, OSError) and (refusal := bad_path(error)):
        return refusal
    if isinstance(error, OSError) and error.errno in _ENVIRONMENT_ERRORS:
        where = f": {error.filename}" if error.filename else ""
        return SetupError(
            f"{os.strerror(error.errno)}{where}.",
            "Check space and permissions. TMPDIR and TFLITE_BUILDER_STATE move our own files.",
        )
    return bug_with_log(repr(error), "".join(traceback.format_exception(error)))


def bug_with_log(summary: str, details: str) -> BugError:
    """Keep the details in a log, or in the error itself if no log can be written."""
    message = f"A bug in tflite-builder: {summary}"
    try:
        log = new_log("bug")
        log.write_text(redacted(details), encoding="utf-8", errors="backslashreplace")
    except (OSError, SetupError):
        return BugError(message, f"Please report it with this:\n{details}")
    return BugError(message, f"Please report it with {log}")


def is_disk_full(error: OSError) -> bool:
    return error.errno in _NO_ROOM_ERRORS


def cannot_write(path: Path, error: OSError, remedy: str) -> BuilderError:
    """A full disk is the machine's fault. For anything else, `remedy` asks for another path."""
    message = f"Cannot write {path}: {error.strerror}."
    if is_disk_full(error):
        return SetupError(message, "Free some space on that disk.")
    return InputError(message, remedy)
