"""The jobs that the host gives to the TensorFlow container, and what comes back.

Both ends import this module, so it must not import TensorFlow.
"""

from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

from .model_formats import ModelFormat

Quantization = Literal["none", "float16", "dynamic", "int8"]

# A task leaves all its files in one folder, and among them either its findings or a refusal.
OUTPUT_FOLDER = "out"
FINDINGS_FILE = "findings.json"
REFUSAL_FILE = "refusal.json"
GRAPH_FILE = "graph"
TFLITE_FILE = "model.tflite"
CASES_FILE = "cases.npz"  # It holds inputs, and the outputs that XLA's code must give for them.
RESULTS_FILE = "results"  # wire.py has its format.


def node_model_file(number: int) -> str:
    return f"node{number}.tflite"


def node_data_file(number: int) -> str:
    return f"node{number}.npz"


def kernels_file(platform: str) -> str:
    return f"{platform}.o"


def constants_file(platform: str) -> str:
    return f"{platform}.constants"


# What comes back.


@dataclass(frozen=True)
class Refusal:
    """The model cannot be used, for a reason that its owner can act on."""

    message: str
    remedy: str


@dataclass(frozen=True)
class GraphPort:
    """An input or output of a graph."""

    name: str
    tensor: str  # It is written NODE:INDEX.
    type: str
    shape: tuple[int, ...] | None  # A size that may change is -1. None means that the rank may too.

    @property
    def node(self) -> str:
        return self.tensor.partition(":")[0]

    @property
    def output_index(self) -> int:
        return int(self.tensor.partition(":")[2])

    @property
    def is_fixed(self) -> bool:
        return self.shape is not None and -1 not in self.shape


@dataclass(frozen=True)
class SignatureSummary:
    """`inspect --json` prints these fields, so their names and order must stay."""

    key: str
    inputs: tuple[GraphPort, ...]
    outputs: tuple[GraphPort, ...]
    nodes: int
    ops: dict[str, int]  # This counts the nodes of each op, with the commonest first.
    parameters: int
    variables: int
    control_edges: int
    batch_norms: int


@dataclass(frozen=True)
class InspectFindings:
    signatures: list[SignatureSummary]


@dataclass(frozen=True)
class SignatureTiming:
    """`bench --json` prints these fields, so their names and order must stay."""

    signature: str
    runs: int
    median_ms: float
    p90_ms: float
    slowest_ops: dict[str, float]  # Each has its milliseconds in one run, with the slowest first.


@dataclass(frozen=True)
class BenchFindings:
    timings: list[SignatureTiming]


@dataclass(frozen=True)
class TransformStep:
    """A graph after one transform. Its error and time are None where they cannot be measured."""

    transform: str
    signature: str
    changed: bool
    nodes: int
    bytes: int
    batch_norms: int
    error: float | None
    milliseconds: float | None


@dataclass(frozen=True)
class TransformFindings:
    steps: list[TransformStep]
    notes: list[str]


@dataclass(frozen=True)
class XlaBuffer:
    place: Literal["constants", "memory", "nowhere"]
    offset: int


@dataclass(frozen=True)
class XlaLayout:
    """All that the host needs to write the C++ around one model's kernels."""

    buffers: list[XlaBuffer]
    memory_bytes: int
    arguments: list[int]  # These and the results are indexes into `buffers`.
    results: list[int]
    declarations: list[str]  # They declare the kernels, in C++.
    schedule: str  # This C++ calls the kernels in order.


@dataclass(frozen=True)
class XlaFindings:
    inputs: tuple[GraphPort, ...]
    outputs: tuple[GraphPort, ...]
    layouts: dict[str, XlaLayout]  # There is one for each platform.
    error: float | None  # It is None if the model draws random numbers.
    weights_bytes: int  # This is their size before any transform or quantisation.
    float_memory_bytes: int | None  # Float weights would need this RAM. None means they are float.


@dataclass(frozen=True)
class PrepareFindings:
    steps: list[TransformStep]
    notes: list[str]
    tflite_error: float | None  # It is None if there is no such file, or the model is random.
    xla: XlaFindings | None


@dataclass(frozen=True)
class CompiledNode:
    outputs: tuple[GraphPort, ...]
    layouts: dict[str, XlaLayout]  # There is one for each platform.


@dataclass(frozen=True)
class CompileNodesFindings:
    nodes: list[CompiledNode]


@dataclass(frozen=True)
class RunFlexFindings:
    calls: int  # This is the index of the calls that the model accepted.
    node_ops: list[str]  # This has the op of each node that was written as a model of its own.
    failure: str | None  # This says why the model did not run, if it did not.


# What the host sends.

Findings = TypeVar("Findings")


@dataclass(frozen=True)
class GraphSource:
    """Says where a model's files lie in the container, and which part of its graph is wanted."""

    path: str
    format: ModelFormat
    signature: str | None
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    shapes: dict[str, tuple[int, ...]]
    config_path: str | None
    calibration_path: str | None


@dataclass(frozen=True)
class TensorFlowJob(Generic[Findings]):
    program: ClassVar[str]  # This module of guest/ does the job.
    findings_type: ClassVar[type[Findings]]


@dataclass(frozen=True)
class GraphJob(TensorFlowJob[Findings]):
    source: GraphSource


@dataclass(frozen=True)
class InspectJob(GraphJob[InspectFindings]):
    program = "tf.tasks.inspect"
    findings_type = InspectFindings


@dataclass(frozen=True)
class BenchJob(GraphJob[BenchFindings]):
    program = "tf.tasks.bench"
    findings_type = BenchFindings

    seconds: float


@dataclass(frozen=True)
class TransformJob(GraphJob[TransformFindings]):
    program = "tf.tasks.transform"
    findings_type = TransformFindings

    transforms: tuple[str, ...]
    as_text: bool


@dataclass(frozen=True)
class PrepareJob(GraphJob[PrepareFindings]):
    """Asks for all that a build needs of one model: a .tflite file, XLA's code, or both."""

    program = "tf.tasks.prepare"
    findings_type = PrepareFindings

    transforms: tuple[str, ...]
    quantize: Quantization
    per_channel_dense: bool  # If it is false, a dense layer's weights share one scale.
    needs_tflite: bool
    allows_flex_ops: bool
    compare: bool  # A .tflite file is wanted for its size, so a failure to make it is only a note.
    cpp_class: str
    triples: dict[str, str]  # XLA compiles for each of these platforms, which LLVM names so.


@dataclass(frozen=True)
class NodeOperand:
    type: str
    shape: tuple[int, ...]
    value: str | None  # A constant that is compiled in has its bytes here, in hexadecimal.


@dataclass(frozen=True)
class NodeToCompile:
    name: str  # This names the node's folder of results, and its symbols.
    op: str
    attributes: list[str]  # Each is an entry of the NodeDef's map, in hexadecimal.
    inputs: list[NodeOperand]


@dataclass(frozen=True)
class CompileNodesJob(TensorFlowJob[CompileNodesFindings]):
    program = "tf.tasks.compile_nodes"
    findings_type = CompileNodesFindings

    nodes: list[NodeToCompile]
    triples: dict[str, str]


@dataclass(frozen=True)
class RunFlexJob(TensorFlowJob[RunFlexFindings]):
    program = "tf.tasks.run_flex"
    findings_type = RunFlexFindings

    model: str
    candidate_calls: tuple[str, ...]  # These are files of calls, to be tried in turn.
