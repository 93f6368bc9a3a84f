"""A plan holds each .tflite model together with what its proof needs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from builder.models.summary import ModelSummary
from builder.models.test_data import TestData
from builder.support.digests import file_digest

# Unless a recipe says otherwise, an output may be off by this fraction of its largest value.
FLOAT_TOLERANCE = 1e-3
QUANTIZED_TOLERANCE = 0.05


@dataclass(frozen=True)
class TensorFlowAnswers:
    """They stand in for those of the reference runtime, which cannot run Flex ops."""

    calls: int  # They are for this one of the lists of calls that the proof could make.
    results: Path | None
    failure: str | None  # This says why there are no results.


@dataclass(frozen=True)
class Model:
    name: str
    """No other model of the plan has this name."""
    summary: ModelSummary
    test_data: TestData | None = None
    tolerance: float | None = None
    answers: TensorFlowAnswers | None = None

    @cached_property
    def sha256(self) -> str:
        member = self.summary.member
        return member.sha256 if member else file_digest(self.summary.path)

    def content(self) -> Path | bytes:
        """Return the model's file or, if it is in a bundle, its bytes."""
        member = self.summary.member
        return member.read() if member else self.summary.path

    def identity(self) -> list[object]:
        """Return data that changes whenever the model's proof could."""
        test_data = file_digest(self.test_data.path) if self.test_data else None
        return [self.name, self.sha256, self.tolerance, test_data]
