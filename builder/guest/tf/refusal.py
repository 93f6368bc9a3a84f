"""What the user is told when TensorFlow says no."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..blame import raised_by_us

# What follows these is a stack trace or a dump of the graph.
_NOISE = re.compile(
    r"Traceback|in user code|Original stack trace|Detected at node|Full object config|"
    r"The op is created at|\[\[\{\{|\n\s*File \"|<unknown>:0: note"
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_LONGEST_CAUSE = 500
# These come from calling a compiled function wrongly, whatever the model is.
_WRONG_CALLS = (NameError, AttributeError, TypeError)


class RefusalError(Exception):
    """The host puts the model's path before the message, so the message calls the model "it"."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy


@contextmanager
def refusing(problem: str, remedy: str, *, native: bool = False) -> Iterator[None]:
    """Turn TensorFlow's exceptions into a refusal, because it raises all kinds for a bad model.

    An exception from our own code is a bug, and passes. `native` is for a block that only calls
    compiled code, whose exceptions would seem to be ours.
    """
    try:
        yield
    except (RefusalError, MemoryError):
        raise
    except Exception as error:
        could_be_ours = not native or isinstance(error, _WRONG_CALLS)
        if could_be_ours and raised_by_us(error):
            raise
        raise RefusalError(f"{problem}: {cause_of(error)}", remedy) from error


def cause_of(error: Exception) -> str:
    """Cut an error of TensorFlow's, which can run to pages, down to one line."""
    text = _COLOUR_CODE.sub("", str(getattr(error, "message", "") or error))
    before_noise = " ".join(_NOISE.split(text)[0].split())
    # After a stack of "user code", the last line is the cause.
    last_line = text.strip().rpartition("\n")[2].strip()
    return (before_noise or last_line or type(error).__name__)[:_LONGEST_CAUSE]
