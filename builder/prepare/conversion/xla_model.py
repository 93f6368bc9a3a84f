"""One model after XLA: its code for each platform, and how it is called."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from builder.formats.checks import Check
from builder.guest.tensorflow_messages import (
    CASES_FILE,
    GraphPort,
    XlaFindings,
    XlaLayout,
    constants_file,
    kernels_file,
)
from builder.models.model import Model
from builder.models.summary import EntryPoint, ModelSummary, Port
from builder.models.test_data import read_test_data
from builder.planning.tensorflow_model import TensorFlowModel


@dataclass(frozen=True)
class XlaModel:
    source: TensorFlowModel
    entry: EntryPoint
    layouts: Mapping[str, XlaLayout]  # There is one for each platform's name.
    folder: Path
    weights_bytes: int
    float_memory_bytes: int | None
    accuracy: Check | None

    def kernels(self, platform: str) -> Path:
        return self.folder / kernels_file(platform)

    def constants(self, platform: str) -> Path:
        return self.folder / constants_file(platform)

    def for_proof(self) -> Model:
        """The proof gives a runner each model as a file, so write one that names the class."""
        class_file = self.folder / "class"
        class_file.write_text(self.source.cpp_class)
        summary = ModelSummary(
            path=class_file,
            size=self.weights_bytes,
            nodes=(),
            ops=(),
            main=self.entry,
            signatures=(),
            quantized=False,
            metadata=(),
        )
        cases = read_test_data(self.folder / CASES_FILE, summary)
        return Model(self.source.cpp_class, summary, replace(cases, origin="TensorFlow"))


def read_xla_model(
    source: TensorFlowModel, findings: XlaFindings, folder: Path, accuracy: Check | None
) -> XlaModel:
    return XlaModel(
        source=source,
        entry=EntryPoint(None, _as_ports(findings.inputs), _as_ports(findings.outputs)),
        layouts=findings.layouts,
        folder=folder,
        weights_bytes=findings.weights_bytes,
        float_memory_bytes=findings.float_memory_bytes,
        accuracy=accuracy,
    )


def _as_ports(graph_ports: Sequence[GraphPort]) -> tuple[Port, ...]:
    ports = []
    for port in graph_ports:
        assert port.shape is not None, "XLA compiles only fixed shapes"
        ports.append(Port(port.name, port.type, shape=port.shape, declared_shape=port.shape))
    return tuple(ports)
