"""What the user is told when TensorFlow says no."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

# What follows these is a stack trace or a dump of the graph.
_NOISE = re.compile(
    r"Traceback|in user code|Original stack trace|Detected at node|Full object config|"
    r"The op is created at|\[\[\{\{|\n\s*File \"|<unknown>:0: note"
)


class RefusalError(Exception):
    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy


@contextmanager
def refusing(problem: str, remedy: str) -> Iterator[None]:
    """TensorFlow raises almost any exception for a model that it cannot handle."""
    try:
        yield
    except (RefusalError, MemoryError):
        raise
    except Exception as error:
        raise RefusalError(f"{problem}: {_gist(error)}", remedy) from error


def _gist(error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(getattr(error, "message", "") or error))
    parts = [" ".join(part.split()) for part in _NOISE.split(text)]
    # After a stack of "user code", the last line is the cause.
    last_line = text.strip().rpartition("\n")[2].strip()
    return (parts[0] or last_line or type(error).__name__)[:500]
