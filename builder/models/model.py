"""A plan holds each .tflite model together with what its proof needs."""

from dataclasses import dataclass
from functools import cached_property

from builder.models.summary import ModelSummary
from builder.models.test_data import TestData
from builder.support.digests import file_digest

# Unless a recipe says otherwise, an output may be off by this fraction of its largest value.
FLOAT_TOLERANCE = 1e-3
QUANTIZED_TOLERANCE = 0.05


@dataclass(frozen=True)
class Model:
    name: str
    """No other model of the plan has this name."""
    summary: ModelSummary
    test_data: TestData | None = None
    tolerance: float | None = None

    @cached_property
    def sha256(self) -> str:
        return file_digest(self.summary.path)

    def identity(self) -> list[object]:
        """Return data that changes whenever the model's proof could."""
        test_data = file_digest(self.test_data.path) if self.test_data else None
        return [self.name, self.sha256, self.tolerance, test_data]
