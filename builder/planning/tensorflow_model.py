"""A Keras file, SavedModel or frozen graph, and what can be told about it without TensorFlow."""

import re
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from builder.models.foreign import not_a_model
from builder.models.test_data import load_arrays
from builder.recipe.schema import ModelEntry
from builder.support.digests import file_digest, tree_digest
from builder.support.errors import InputError
from builder.support.folders import files_under

_FORMATS = {".keras": "keras", ".h5": "keras", ".hdf5": "keras", ".pb": "graph", ".pbtxt": "graph"}
_SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")


@dataclass(frozen=True)
class TensorFlowModel:
    path: Path
    format: str  # keras, saved_model or graph
    options: ModelEntry
    stem: str  # of what is made from it, and unique in its plan

    @cached_property
    def files(self) -> dict[str, Path]:
        """By their path in the container."""
        if self.format != "saved_model":
            return {self.path_inside: self.path}
        return {f"model/{name}": path for name, path in files_under(self.path).items()}

    @property
    def path_inside(self) -> str:
        return "model" if self.format == "saved_model" else f"model{self.path.suffix.lower()}"

    @cached_property
    def sha256(self) -> str:
        return tree_digest(self.files) if self.path.is_dir() else file_digest(self.path)

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.files.values())

    @property
    def cpp_class(self) -> str:
        words = "".join(
            word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", self.stem)
        )
        return self.options.cpp_class or (words if words[:1].isalpha() else f"Model{words}")

    def identity(self) -> list[object]:
        """Changes whenever anything that is made from it could."""
        settings = {
            name: file_digest(value) if isinstance(value, Path) else repr(value)
            for name, value in self.options
            if name != "path"
        }
        return [self.path.name, self.stem, self.sha256, settings]


def tensorflow_format(path: Path) -> str | None:
    if path.name in _SAVED_MODEL_FILES or any((path / n).is_file() for n in _SAVED_MODEL_FILES):
        return "saved_model"
    return _FORMATS.get(path.suffix.lower()) if path.is_file() else None


def read_tensorflow_model(path: Path, options: ModelEntry | None = None) -> TensorFlowModel:
    """For a path that `tensorflow_format` knows."""
    kind, options = tensorflow_format(path), options or ModelEntry.model_construct(path=(path,))
    assert kind
    if kind == "saved_model":
        path = path if path.is_dir() else path.resolve().parent
    else:
        _check_file(path)
    if options.quantize == "int8" and not options.calibration:
        raise InputError(
            f"{path}: `quantize: int8` needs `calibration`.",
            "Save about a hundred real inputs with numpy.savez, or use `quantize: dynamic`.",
        )
    if options.signature and kind != "saved_model":
        raise InputError(f"{path} is not a SavedModel, so it has no signature.", "Remove the key.")
    if options.calibration:
        _check_calibration(options.calibration)
    suffix = "" if options.quantize == "none" else f"_{options.quantize}"
    name = path.name if kind == "saved_model" else path.stem
    return TensorFlowModel(path, kind, options, re.sub(r"[^\w.-]|^\.", "_", name) + suffix)


def _check_file(path: Path) -> None:
    with path.open("rb") as file:
        head = file.read(256)
    if not head or b"git-lfs" in head[:64] or head.lstrip().lower().startswith((b"<!d", b"<html")):
        raise not_a_model(path, head)
    if path.name.lower().endswith(".weights.h5"):
        raise InputError(f"{path} holds only weights.", "Save the whole model, as .keras.")
    if head[4:8] == b"TFL3":
        raise InputError(f"{path} is already a TensorFlow Lite model.", "Rename it to .tflite.")
    if not _is_whole(path, head):
        raise InputError(
            f"{path} is truncated or corrupt, or is not a {path.suffix} file.",
            "Export, copy or download it again.",
        )


def _is_whole(path: Path, head: bytes) -> bool:
    if path.suffix.lower() == ".keras":
        try:
            with zipfile.ZipFile(path) as archive:
                return "config.json" in archive.namelist() and archive.testzip() is None
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            return False
    return head.startswith(b"\x89HDF") or _FORMATS[path.suffix.lower()] != "keras"


def _check_calibration(path: Path) -> None:
    arrays = load_arrays(path)
    problems = ["there is no array"] * (not arrays)
    for name, array in arrays.items():
        if array.dtype.kind not in "biuf":
            problems.append(f"{name} does not hold numbers")
        elif array.size == 0 or array.ndim == 0:
            problems.append(f"{name} holds no samples")
        elif not np.isfinite(array).all():
            problems.append(f"{name} holds NaN or infinity")
    if problems:
        raise InputError(
            f"{path} is no use as calibration data: {problems[0]}.",
            "Save real inputs with numpy.savez, stacked along the first axis.",
        )
