"""A .tflite model of a plan."""

from dataclasses import dataclass
from functools import cached_property

from builder.digests import file_digest
from builder.models.summary import ModelSummary
from builder.proof.test_data import TestData


@dataclass(frozen=True)
class Model:
    name: str  # unique in its plan
    summary: ModelSummary
    test_data: TestData | None = None
    tolerance: float | None = None

    @cached_property
    def sha256(self) -> str:
        return file_digest(self.summary.path)
