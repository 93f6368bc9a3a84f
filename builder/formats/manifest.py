"""manifest.json: what was built, from what, in how much memory, and what was proved about it."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from builder.formats.checks import Check

FORMAT = 1
FILENAME = "manifest.json"


class ModelRecord(BaseModel):
    name: str
    sha256: str
    bytes: int
    ops: list[str]


class StepRecord(BaseModel):
    """A graph after one transform."""

    transform: str
    signature: str
    changed: bool
    nodes: int
    bytes: int
    batch_norms: int
    error: float | None = None  # against the original, as a fraction of an output's peak
    milliseconds: float | None = None


class ConversionRecord(BaseModel):
    name: str
    sha256: str
    format: str
    source_bytes: int
    quantize: str
    path: str | None = None  # of the .tflite file, if one ships
    bytes: int | None = None
    error: float | None = None
    steps: list[StepRecord] = []
    notes: list[str] = []


class AotRecord(BaseModel):
    """One class of an `aot` artifact, beside what the interpreter would take."""

    cpp_class: str
    model: str
    program_bytes: int  # a stripped program that only runs it
    constants_bytes: int
    weights_bytes: int  # in the original model
    scratch_bytes: int
    float_scratch_bytes: int | None = None  # if its weights were not quantised
    tflite_bytes: int | None = None
    runtime_bytes: int | None = None  # the selective C library, for all the recipe's models


class SourceRecord(BaseModel):
    name: str
    version: str
    sha256: str | None = None  # of its archive, if it came as one
    licence: str | None = None


class TreeRecord(BaseModel):
    version: str
    origin: str | None = None  # of a tree that is not the pinned one
    ref: str | None = None
    commit: str | None = None
    content: str | None = None
    patches: dict[str, str] = {}  # SHA-256 by path in the output folder
    dependencies: str


class AttemptRecord(BaseModel):
    limit_bytes: int
    heap_bytes: int
    jobs: int
    oom_kills: int
    failure: str | None = None
    cpu_seconds: float | None = None
    actions: dict[str, int] = {}  # by where Bazel ran or found them
    peaks: dict[str, int]  # of Bazel's server, the largest compile and the largest link
    samples: list[tuple[float, int, int]]  # seconds, bytes in use, kills so far


class MemoryRecord(BaseModel):
    limit_bytes: int
    peak_bytes: int
    jobs: int
    attempts: int
    oom_kills: int
    history: list[AttemptRecord] = []


class SizeRecord(BaseModel):
    library: str  # its place under symbols/, which is the same in every version
    bytes: int
    components: dict[str, int]
    ops: dict[str, int]  # what several ops share is split evenly
    models: dict[str, int]  # the kernels and microkernels that no other model needs


class ArtifactRecord(BaseModel):
    kind: str
    path: str
    archs: list[str]
    bytes: int
    sha256: str
    checks: list[Check]
    inputs: str = ""  # the fingerprint of all that it was made from
    ndk: str | None = None
    companions: dict[str, str] = {}  # SHA-256 by path, of debug symbols and the like
    sizes: list[SizeRecord] = []
    classes: list[AotRecord] = []


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    version: str
    builder: str
    workspace: str
    image: str
    models: list[ModelRecord]
    conversions: list[ConversionRecord] = []
    ops: list[str]
    xnnpack: bool
    given_up: list[str] = []  # by `optimize: size`
    tensorflow: TreeRecord | None = None
    sources: list[SourceRecord]
    memory: MemoryRecord
    artifacts: list[ArtifactRecord]


def read_manifest(folder: Path) -> Manifest | None:
    try:
        return Manifest.model_validate_json((folder / FILENAME).read_bytes())
    except (OSError, ValidationError):
        return None


def as_json(manifest: Manifest) -> str:
    return manifest.model_dump_json(indent=1, exclude_none=True) + "\n"
