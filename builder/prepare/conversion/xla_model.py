"""One model after XLA: its code for each platform, and how it is called."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from builder.formats.checks import Check
from builder.models.model import Model
from builder.models.summary import EntryPoint, ModelSummary, Port
from builder.models.test_data import read_test_data
from builder.planning.tensorflow_model import TensorFlowModel


@dataclass(frozen=True)
class XlaModel:
    source: TensorFlowModel
    entry: EntryPoint
    layouts: Mapping[str, Mapping[str, Any]]  # by platform, as guest/tf/xla_output.py writes them
    folder: Path
    weights_bytes: int
    float_memory_bytes: int | None
    accuracy: Check | None

    def kernels(self, platform: str) -> Path:
        return self.folder / f"{platform}.o"

    def constants(self, platform: str) -> Path:
        return self.folder / f"{platform}.constants"

    def for_proof(self) -> Model:
        """To the runner, a model is a file that holds the name of its class."""
        (path := self.folder / "class").write_text(self.source.cpp_class)
        size = self.weights_bytes
        summary = ModelSummary(path, size, (), (), self.entry, (), quantized=False, metadata=())
        data = replace(read_test_data(self.folder / "cases.npz", summary), origin="TensorFlow")
        return Model(self.source.cpp_class, summary, data)


def read_xla_model(
    source: TensorFlowModel, findings: Any, folder: Path, accuracy: Check | None
) -> XlaModel:
    inputs, outputs = (
        tuple(Port(p["name"], p["type"], (*p["shape"],), (*p["shape"],)) for p in findings[role])
        for role in ("inputs", "outputs")
    )
    return XlaModel(
        source=source,
        entry=EntryPoint(None, inputs, outputs),
        layouts=findings["layouts"],
        folder=folder,
        weights_bytes=findings["weights_bytes"],
        float_memory_bytes=findings["float_memory_bytes"],
        accuracy=accuracy,
    )
