"""Bounds the work that the binaries of one artifact can ask of the audit."""

from builder.support.allowance import Allowance

# One step is the reading of one entry in a table, which takes about a microsecond.
_MAX_STEPS = 1_000_000
# Quicker work costs part of a step. Reading one byte of a name costs one part.
_PARTS_PER_STEP = 100


class WorkLimit:
    """Counts steps over all the files of an artifact, since their tables can overlap or repeat."""

    def __init__(self) -> None:
        self._parts = Allowance(
            _MAX_STEPS * _PARTS_PER_STEP,
            "The artifact has more libraries, symbols or dependencies than the audit reads.",
            "No TensorFlow Lite runtime has so many. Verify its library alone, as a .so file.",
        )

    def spend(self, steps: float) -> None:
        self._parts.spend(int(steps * _PARTS_PER_STEP))

    def spend_on_text(self, byte_count: int) -> None:
        self._parts.spend(byte_count)
