"""What the user is told when TensorFlow says no."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

# What follows these is a stack trace or a dump of the graph.
_NOISE = re.compile(
    r"Traceback|in user code|Original stack trace|Detected at node|Full object config|"
    r"The op is created at|\[\[\{\{|\n\s*File \"|<unknown>:0: note"
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_LONGEST_CAUSE = 500


class RefusalError(Exception):
    """The host puts the model's path before the message, so the message calls the model "it"."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy


@contextmanager
def refusing(problem: str, remedy: str) -> Iterator[None]:
    """Turn any exception into a refusal, because TensorFlow raises all kinds for a bad model."""
    try:
        yield
    except (RefusalError, MemoryError):
        raise
    except Exception as error:
        raise RefusalError(f"{problem}: {_cause_of(error)}", remedy) from error


def _cause_of(error: Exception) -> str:
    """Cut an error of TensorFlow's, which can run to pages, down to one line."""
    text = _COLOUR_CODE.sub("", str(getattr(error, "message", "") or error))
    before_noise = " ".join(_NOISE.split(text)[0].split())
    # After a stack of "user code", the last line is the cause.
    last_line = text.strip().rpartition("\n")[2].strip()
    return (before_noise or last_line or type(error).__name__)[:_LONGEST_CAUSE]
