"""A Keras file, SavedModel or frozen graph, and what can be told about it without TensorFlow."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from builder.guest.tensorflow_messages import ModelFormat
from builder.guest.wire import Array
from builder.models.foreign import not_a_model
from builder.models.test_data import load_arrays
from builder.recipe.schema import ModelEntry
from builder.support.digests import file_digest, tree_digest
from builder.support.errors import InputError
from builder.support.folders import files_under

_FORMATS_BY_SUFFIX: dict[str, ModelFormat] = {
    ".keras": "keras",
    ".h5": "keras",
    ".hdf5": "keras",
    ".pb": "graph",
    ".pbtxt": "graph",
}
_SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")
_UNSAFE_IN_A_FILE_NAME = re.compile(r"[^\w.-]|^\.")


@dataclass(frozen=True)
class TensorFlowModel:
    path: Path
    format: ModelFormat
    options: ModelEntry
    stem: str  # What is made from the model is named after this, which is unique in its plan.

    @cached_property
    def files(self) -> dict[str, Path]:
        """Map the path of each of the model's files in the container to its path here."""
        if self.format != "saved_model":
            return {self.path_in_container: self.path}
        inside_folder = files_under(self.path)
        return {f"{self.path_in_container}/{name}": path for name, path in inside_folder.items()}

    @property
    def path_in_container(self) -> str:
        """A file keeps its suffix, because that tells the container how to read it."""
        return "model" if self.format == "saved_model" else f"model{self.path.suffix.lower()}"

    @cached_property
    def sha256(self) -> str:
        return tree_digest(self.files) if self.path.is_dir() else file_digest(self.path)

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.files.values())

    @property
    def tflite_name(self) -> str:
        return f"{self.stem}.tflite"

    @property
    def cpp_class(self) -> str:
        """Unless the recipe names the class, my_net becomes MyNet, and 3d becomes Model3d."""
        if self.options.cpp_class:
            return self.options.cpp_class
        words = re.findall(r"[A-Za-z0-9]+", self.stem)
        name = "".join(word[0].upper() + word[1:] for word in words)
        return name if name[:1].isalpha() else f"Model{name}"

    def identity(self) -> list[object]:
        """Return a value that changes whenever anything that is made from the model could."""
        settings = {
            name: file_digest(value) if isinstance(value, Path) else repr(value)
            for name, value in self.options
            if name != "path"
        }
        return [self.path.name, self.stem, self.sha256, settings]


def tensorflow_format(path: Path) -> ModelFormat | None:
    """A SavedModel can be named by its folder, or by the graph inside that folder."""
    is_its_folder = any((path / name).is_file() for name in _SAVED_MODEL_FILES)
    if is_its_folder or path.name in _SAVED_MODEL_FILES:
        return "saved_model"
    return _FORMATS_BY_SUFFIX.get(path.suffix.lower()) if path.is_file() else None


def read_tensorflow_model(path: Path, options: ModelEntry | None = None) -> TensorFlowModel:
    """Refuse all that can be refused without TensorFlow. `tensorflow_format` must know the path."""
    model_format = tensorflow_format(path)
    assert model_format
    options = options or ModelEntry.model_construct(path=(path,))
    if model_format == "saved_model":
        path = path if path.is_dir() else path.resolve().parent
        name = path.name
    else:
        _check_file(path)
        name = path.stem
    _check_options(path, model_format, options)

    stem = _UNSAFE_IN_A_FILE_NAME.sub("_", name)
    if options.quantize != "none":
        stem += f"_{options.quantize}"
    return TensorFlowModel(path, model_format, options, stem)


def _check_file(path: Path) -> None:
    with path.open("rb") as file:
        head = file.read(256)
    is_lfs_pointer = b"git-lfs" in head[:64]
    is_web_page = head.lstrip().lower().startswith((b"<!d", b"<html"))
    if not head or is_lfs_pointer or is_web_page:
        raise not_a_model(path, head)
    if path.name.lower().endswith(".weights.h5"):
        raise InputError(f"{path} holds only weights.", "Save the whole model, as .keras.")
    if head[4:8] == b"TFL3":
        raise InputError(f"{path} is already a TensorFlow Lite model.", "Rename it to .tflite.")
    if not _looks_whole(path, head):
        raise InputError(
            f"{path} is truncated or corrupt, or is not a {path.suffix} file.",
            "Export, copy or download it again.",
        )


def _looks_whole(path: Path, head: bytes) -> bool:
    suffix = path.suffix.lower()
    if _FORMATS_BY_SUFFIX[suffix] == "graph":
        # A protocol buffer has no mark or checksum, so only TensorFlow can tell.
        return True
    if suffix != ".keras":
        return head.startswith(b"\x89HDF")
    try:
        with zipfile.ZipFile(path) as archive:
            return "config.json" in archive.namelist() and archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        return False


def _check_options(path: Path, model_format: ModelFormat, options: ModelEntry) -> None:
    if options.quantize == "int8" and not options.calibration:
        raise InputError(
            f"{path}: `quantize: int8` needs `calibration`.",
            "Save about a hundred real inputs with numpy.savez, or use `quantize: dynamic`.",
        )
    if options.signature and model_format != "saved_model":
        raise InputError(f"{path} is not a SavedModel, so it has no signature.", "Remove the key.")
    if options.calibration:
        problems = _calibration_problems(load_arrays(options.calibration))
        if first_problem := next(problems, None):
            raise InputError(
                f"{options.calibration} is no use as calibration data: {first_problem}.",
                "Save real inputs with numpy.savez, stacked along the first axis.",
            )


def _calibration_problems(arrays: Mapping[str, Array]) -> Iterator[str]:
    if not arrays:
        yield "there is no array"
    for name, array in arrays.items():
        # NumPy's letters stand for booleans, signed and unsigned integers, and floats.
        if array.dtype.kind not in "biuf":
            yield f"{name} does not hold numbers"
        elif array.size == 0 or array.ndim == 0:
            yield f"{name} holds no samples"
        elif not np.isfinite(array).all():
            yield f"{name} holds NaN or infinity"
