"""manifest.json says what was built, from what, in how much memory, and what was proved.

Each field is a key of the file. Paths are relative to the output folder.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from pydantic_core import from_json

from builder.formats.checks import Check
from builder.formats.stored_list import StoredList
from builder.support.errors import InputError
from builder.support.input_files import read_file
from builder.support.units import MIB

FORMAT = 1
FILENAME = "manifest.json"

_MAX_BYTES = 16 * MIB


class ModelRecord(BaseModel):
    """The runtime was built for this .tflite model."""

    name: str
    sha256: str
    bytes: int
    ops: StoredList[str]
    """These are the names of the ops that the model uses."""
    nodes: int | None = None
    """All its subgraphs together have this many nodes."""
    delegated_nodes: int | None = None
    """By their ops and types, our XNNPACK delegate takes this many. Others have no such figure."""


class StepRecord(BaseModel):
    """This describes a TensorFlow graph after one transform."""

    transform: str
    """This is "original" for the graph before any transform."""
    signature: str
    """Each signature of a model is transformed as a graph of its own."""
    changed: bool
    """This is false if the transform left the graph as it was."""
    nodes: int
    bytes: int
    batch_norms: int
    """This many batch normalisations are still unfolded."""
    error: float | None = None
    """The outputs differ from the original's by this fraction of their peak."""
    milliseconds: float | None = None
    """This is the median time of a run of the graph."""


class ConversionRecord(BaseModel):
    """This says what became of one TensorFlow model."""

    name: str
    """The name, the digest and the format are those of the original model."""
    sha256: str
    format: str
    """This is saved_model, keras or graph."""
    source_bytes: int
    quantize: str
    """This is the recipe's setting for the model."""
    path: str | None = None
    """The path and the bytes are those of the .tflite file, if one ships."""
    bytes: int | None = None
    error: float | None = None
    """The .tflite file's outputs differ from the original's by this fraction of their peak."""
    steps: StoredList[StepRecord] = []
    notes: StoredList[str] = []
    """These are the warnings that the conversion gave."""


class AotRecord(BaseModel):
    """This sets one class of an `aot` artifact beside what the interpreter would take."""

    cpp_class: str
    model: str
    program_bytes: int
    """A stripped program that does nothing but run the class has this size."""
    constants_bytes: int
    """The compiled constants take this much."""
    weights_bytes: int
    """The weights take this much in the original model."""
    scratch_bytes: int
    """A run needs this much working memory."""
    float_scratch_bytes: int | None = None
    """A run would need this much if the weights were not quantised."""
    tflite_bytes: int | None = None
    """The same model has this size as a .tflite file."""
    runtime_bytes: int | None = None
    """The selective C library for all the recipe's models has this size."""


class SourceRecord(BaseModel):
    """This third-party package went into the build."""

    name: str
    version: str
    sha256: str | None = None
    """This is the digest of its archive, if it came as one."""
    licence: str | None = None
    """This is an SPDX expression."""


class ComponentRecord(BaseModel):
    """An artifact holds code or data of this project. What is not known is left out."""

    name: str
    version: str | None = None
    licence: str | None = None
    """This is an SPDX expression."""
    purl: str | None = None
    """This is its package URL."""
    sha256: str | None = None
    """This is the digest of its archive, if it came as one."""
    note: str | None = None


class RequirementRecord(BaseModel):
    """An artifact needs this package to run, and does not hold it."""

    name: str
    versions: str
    """These versions will do, as in >=1.23.2."""
    purl: str


class TreeRecord(BaseModel):
    """This says which TensorFlow tree was compiled."""

    version: str
    origin: str | None = None
    """A user's own tree has a URL without its credentials here, or a folder's name."""
    ref: str | None = None
    """The recipe named this branch, tag or commit."""
    commit: str | None = None
    content: str | None = None
    """This is git's hash of all the files of a user's tree, after the patches."""
    patches: dict[str, str] = {}
    """This gives the SHA-256 of each patch by its path."""
    dependencies: str
    """This is "pinned", or "download" if the tree fetched its own."""


class AttemptRecord(BaseModel):
    """This describes one run of Bazel."""

    limit_bytes: int
    """The container had this memory limit."""
    heap_bytes: int
    """Bazel's server had this much Java heap."""
    jobs: int
    oom_kills: int
    """The kernel killed this many processes for lack of memory."""
    failure: str | None = None
    """This is the diagnosed cause, if the run failed."""
    cpu_seconds: float | None = None
    actions: dict[str, int] = {}
    """This counts Bazel's actions by where it ran or found them."""
    peaks: dict[str, int]
    """Bazel's server, the largest compile and the largest link took this many bytes."""
    samples: StoredList[tuple[float, int, int]]
    """Each holds the seconds since the start, the bytes in use and the kills so far."""


class MemoryRecord(BaseModel):
    """This sums up the build's memory over all its runs of Bazel."""

    limit_bytes: int
    """The limit and the jobs are those of the last run."""
    peak_bytes: int
    jobs: int
    attempts: int
    """This is one more than the number of runs that failed."""
    oom_kills: int
    history: StoredList[AttemptRecord] = []


class SizeRecord(BaseModel):
    """This splits up the bytes of one library."""

    library: str
    """This is its place under symbols/, which is the same in every version."""
    bytes: int
    components: dict[str, int]
    """This gives the bytes of each component, such as XNNPACK."""
    ops: dict[str, int]
    """This gives the bytes of each op. What several ops share is split evenly."""
    models: dict[str, int]
    """Each model is charged for the kernels and microkernels that no other model needs."""


class StockRecord(BaseModel):
    """People would ship this in place of the artifact."""

    name: str
    bytes: int


class ArtifactRecord(BaseModel):
    """This describes one file that ships."""

    kind: str
    """This is its key under `artifacts` in the recipe."""
    path: str
    archs: StoredList[str]
    """These are full platform names, such as linux-aarch64."""
    bytes: int
    sha256: str
    checks: StoredList[Check]
    inputs: str = ""
    """This fingerprint of all that it was made from tells whether it can be reused."""
    ndk: str | None = None
    """It was compiled with this NDK, if it is for Android."""
    companions: dict[str, str] = {}
    """This gives the SHA-256 by path of the files beside it, such as debug symbols."""
    sizes: StoredList[SizeRecord] = []
    classes: StoredList[AotRecord] = []
    """Only an `aot` artifact has these."""
    purl: str | None = None
    """A wheel or a Maven module has this package URL."""
    components: StoredList[ComponentRecord] = []
    composition: Literal["complete", "incomplete", "unknown"] = "unknown"
    """This says whether `components` accounts for all that the file holds."""
    requires: StoredList[RequirementRecord] = []
    install: str | None = None
    """This line installs the artifact, or adds it to a project."""
    stock: StockRecord | None = None


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    """The name and the version are the product's."""
    version: str
    builder: str
    """This version of tflite-builder made the build."""
    workspace: str
    """This is slim or upstream."""
    image: str
    """The build ran in this toolchain image."""
    models: StoredList[ModelRecord]
    conversions: StoredList[ConversionRecord] = []
    ops: StoredList[str]
    """The runtime holds these ops."""
    xnnpack: bool
    given_up: StoredList[str] = []
    """These sentences say what `optimize: size` has cost."""
    tensorflow: TreeRecord | None = None
    sources: StoredList[SourceRecord]
    memory: MemoryRecord
    artifacts: StoredList[ArtifactRecord]


def read_manifest(folder: Path) -> Manifest | None:
    """Return None if the folder has no manifest, a damaged one, or one from a later release."""
    try:
        # Parsing and validating in one call takes several times the memory.
        data = from_json(read_file(folder / FILENAME, _MAX_BYTES, remedy=""))
        manifest = Manifest.model_validate(data)
    except (InputError, OSError, ValueError):
        return None
    return manifest if manifest.format <= FORMAT else None


def as_json(manifest: Manifest) -> str:
    return manifest.model_dump_json(indent=1, exclude_none=True) + "\n"
