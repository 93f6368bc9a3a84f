"""A Keras file, SavedModel or frozen graph, and what can be told about it without TensorFlow."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from builder.guest.model_formats import ModelFormat
from builder.models.foreign import not_a_model
from builder.models.npz_file import NpzFile, open_npz
from builder.recipe.schema import ModelEntry
from builder.support import zip_files
from builder.support.digests import file_digest, tree_digest
from builder.support.errors import InputError
from builder.support.folders import files_under
from builder.support.input_files import open_file
from builder.support.units import GIB

MAX_SAVED_MODEL_FILES = 20_000

_FORMATS_BY_SUFFIX: dict[str, ModelFormat] = {
    ".keras": "keras",
    ".h5": "keras",
    ".hdf5": "keras",
    ".pb": "graph",
    ".pbtxt": "graph",
}
_SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")
_UNSAFE_IN_A_FILE_NAME = re.compile(r"[^\w.-]|^\.")
_EXPORT_AGAIN = "Export, copy or download it again."
_LARGEST_KERAS_CHECKED = 1 * GIB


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
    # Unlike Path.is_file, this does not raise for a name that is too long.
    is_file = os.path.isfile
    if any(is_file(path / name) for name in _SAVED_MODEL_FILES):
        return "saved_model"
    if not is_file(path):
        return None
    if path.name in _SAVED_MODEL_FILES:
        return "saved_model"
    return _FORMATS_BY_SUFFIX.get(path.suffix.lower())


def read_tensorflow_model(path: Path, options: ModelEntry | None = None) -> TensorFlowModel:
    """Refuse all that can be refused without TensorFlow. `tensorflow_format` must know the path."""
    model_format = tensorflow_format(path)
    assert model_format
    options = options or ModelEntry.model_construct(path=(path,))
    if model_format == "saved_model":
        path = path if path.is_dir() else path.resolve().parent
        _check_folder(path)
        name = path.name
    else:
        _check_file(path)
        name = path.stem
    _check_options(path, model_format, options)

    stem = _UNSAFE_IN_A_FILE_NAME.sub("_", name)
    if options.quantize != "none":
        stem += f"_{options.quantize}"
    return TensorFlowModel(path, model_format, options, stem)


def _check_folder(folder: Path) -> None:
    """The whole folder is sent to TensorFlow, but for anything that is not a regular file."""
    for count, path in enumerate(folder.rglob("*"), 1):
        if count > MAX_SAVED_MODEL_FILES:
            raise InputError(
                f"The SavedModel {folder} has more than {MAX_SAVED_MODEL_FILES:,} files.",
                "Move the model into a folder of its own.",
            )
        if path.parent == folder / "variables" and not path.is_dir():
            open_file(path, _EXPORT_AGAIN).close()


def _check_file(path: Path) -> None:
    with open_file(path, _EXPORT_AGAIN) as file:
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
            f"{path} is truncated or corrupt, or is not a {path.suffix} file.", _EXPORT_AGAIN
        )


def _looks_whole(path: Path, head: bytes) -> bool:
    suffix = path.suffix.lower()
    if _FORMATS_BY_SUFFIX[suffix] == "graph":
        # A protocol buffer has no mark or checksum, so only TensorFlow can tell.
        return True
    if suffix != ".keras":
        return head.startswith(b"\x89HDF")
    try:
        with open_file(path, _EXPORT_AGAIN) as file:
            return _is_whole_keras_archive(path, file)
    except zip_files.SIGNS_OF_DAMAGE:
        return False


def _is_whole_keras_archive(path: Path, file: IO[bytes]) -> bool:
    directory = zip_files.directory_allowance(str(path), _EXPORT_AGAIN)
    with zip_files.open_zip(file, directory) as archive:
        members = archive.infolist()
        if "config.json" not in archive.namelist():
            return False
        if not all(map(zip_files.has_common_compression, members)):
            return False
        # A larger model's checksums are left to TensorFlow, so that a plan stays quick.
        is_large = sum(map(zip_files.work_to_unpack, members)) > _LARGEST_KERAS_CHECKED
        return is_large or archive.testzip() is None


def _check_options(path: Path, model_format: ModelFormat, options: ModelEntry) -> None:
    if options.quantize == "int8" and not options.calibration:
        raise InputError(
            f"{path}: `quantize: int8` needs `calibration`.",
            "Save about a hundred real inputs with numpy.savez, or use `quantize: dynamic`.",
        )
    if options.signature and model_format != "saved_model":
        raise InputError(f"{path} is not a SavedModel, so it has no signature.", "Remove the key.")
    if options.calibration:
        with open_npz(options.calibration) as file:
            first_problem = next(_calibration_problems(file), None)
        if first_problem:
            raise InputError(
                f"{options.calibration} is no use as calibration data: {first_problem}.",
                "Save real inputs with numpy.savez, stacked along the first axis.",
            )


def _calibration_problems(file: NpzFile) -> Iterator[str]:
    if not file.arrays:
        yield "there is no array"
    for name, array in file.arrays.items():
        # NumPy's letters stand for booleans, signed and unsigned integers, and floats.
        if array.dtype.kind not in "biuf":
            yield f"{name} does not hold numbers"
        elif array.size == 0 or not array.shape:
            yield f"{name} holds no samples"
        elif not all(np.isfinite(piece).all() for piece in file.pieces(name)):
            yield f"{name} holds NaN or infinity"
