"""Bounds the work that the binaries of one artifact can ask of the audit."""

from builder.support.errors import InputError

# One step is the reading of one entry in a table, which takes about a microsecond.
MAX_STEPS = 1_000_000
_TEXT_BYTES_PER_STEP = 100


class WorkLimit:
    """Counts steps over all the files of an artifact, since their tables can overlap or repeat."""

    def __init__(self) -> None:
        self._steps_left: float = MAX_STEPS

    def spend(self, steps: float) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise InputError(
                "The artifact has more libraries, symbols or dependencies than the audit reads.",
                "No TensorFlow Lite runtime has so many. Verify its library alone, as a .so file.",
            )

    def spend_on_text(self, byte_count: int) -> None:
        self.spend(byte_count / _TEXT_BYTES_PER_STEP)
