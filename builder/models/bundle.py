"""Unpacks the models of a MediaPipe bundle, which is a zip of models and of other bundles.

What is unpacked goes to temporary files that have no name, so not even a kill leaves one behind.
"""

import hashlib
import io
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from builder.models.foreign import HEAD_BYTES, has_model_mark, not_a_bundle
from builder.support import zip_files
from builder.support.allowance import Allowance
from builder.support.bundle_paths import has_bundle_suffix
from builder.support.errors import InputError
from builder.support.input_files import file_size, open_file
from builder.support.units import MIB

MAX_FILES = 256
MAX_DEPTH = 4
MAX_UNPACKED = 512 * MIB
"""A larger bundle may unpack to its own size once for each level of nesting."""

_LONGEST_NAME = 255
# Finder adds this folder to a zip, with a file of its own named after each real one.
_FINDER_FOLDER = "__MACOSX/"
_GET_AGAIN = "Export, copy or download it again."
_UNPACK = "Unpack it, and name the .tflite files."


@dataclass(frozen=True)
class BundleMember:
    """This says where in a bundle a model is."""

    bundle: Path
    names: tuple[str, ...]
    """The last is the model's own name. Any before it are those of inner bundles."""
    sha256: str

    @property
    def name(self) -> str:
        return "/".join(self.names)

    def read(self) -> bytes:
        content = io.BytesIO()
        with open_file(self.bundle, _GET_AGAIN) as file:
            digest = _Unpacker(self.bundle, file).copy_member(self.names, content)
        if digest != self.sha256:
            raise InputError(f"{self.bundle} has changed since it was read.", "Try again.")
        return content.getvalue()


def is_bundle(task_file: Path) -> bool:
    """MediaPipe also gives the suffix to some files that are a single model."""
    with open_file(task_file, _GET_AGAIN) as file:
        return not has_model_mark(file.read(HEAD_BYTES))


def unpack_models(bundle: Path) -> Iterator[tuple[BundleMember, IO[bytes]]]:
    """Yield each model with a file that holds it. That file lasts until the next is asked for."""
    names: set[str] = set()
    with open_file(bundle, _GET_AGAIN) as file:
        for member, copy in _Unpacker(bundle, file).models(file):
            if member.name in names:
                raise InputError(f"{bundle} holds two models named {member.name}.", _UNPACK)
            names.add(member.name)
            yield member, copy
    if not names:
        raise InputError(f"{bundle} is a bundle with no .tflite model in it.", _GET_AGAIN)


class _Unpacker:
    """The bundles inside a bundle count towards its limits."""

    def __init__(self, bundle: Path, file: IO[bytes]) -> None:
        self._bundle = bundle
        self._file = file
        most_bytes = max(MAX_UNPACKED, MAX_DEPTH * file_size(file))
        self._directories = zip_files.directory_allowance(str(bundle), _UNPACK)
        self._files = self._allowance(MAX_FILES, f"holds more than {MAX_FILES:,} files")
        self._bytes = self._allowance(most_bytes, f"unpacks to more than {most_bytes // MIB:,} MiB")

    def _allowance(self, limit: int, problem: str) -> Allowance:
        return Allowance(limit, f"{self._bundle} {problem}.", _UNPACK)

    def models(
        self, file: IO[bytes], outer_names: tuple[str, ...] = ()
    ) -> Iterator[tuple[BundleMember, IO[bytes]]]:
        if len(outer_names) >= MAX_DEPTH:
            raise InputError(f"{self._bundle} nests bundles more than {MAX_DEPTH} deep.", _UNPACK)
        with self._open(file, outer_names) as archive:
            for entry in archive.infolist():
                if entry.filename.endswith("/") or entry.filename.startswith(_FINDER_FOLDER):
                    continue
                # A language model's bundle gives its model no suffix, so the content counts too.
                is_model = has_model_mark(self._head(archive, entry))
                is_inner_bundle = has_bundle_suffix(entry.filename) and not is_model
                if not (is_model or is_inner_bundle or entry.filename.lower().endswith(".tflite")):
                    continue
                names = (*outer_names, self._plain_name(entry))
                with tempfile.TemporaryFile() as copy:
                    digest = self._copy(archive, entry, copy)
                    if is_inner_bundle:
                        yield from self.models(copy, names)
                    else:
                        yield BundleMember(self._bundle, names, digest), copy

    def copy_member(self, names: tuple[str, ...], target: IO[bytes]) -> str | None:
        """Return the member's digest, or None if there is no such member."""
        digest = None
        source = self._file
        with ExitStack() as stack:
            for depth, name in enumerate(names):
                archive = stack.enter_context(self._open(source, names[:depth]))
                if name not in archive.namelist():
                    return None
                is_last = depth == len(names) - 1
                source = target if is_last else stack.enter_context(tempfile.TemporaryFile())
                digest = self._copy(archive, archive.getinfo(name), source)
        return digest

    def _open(self, file: IO[bytes], names: tuple[str, ...]) -> zipfile.ZipFile:
        """Open a zip, and charge for all that is in it before any is unpacked."""
        try:
            # MediaPipe puts a few bytes before the zip, to align the models. zipfile allows that.
            archive = zip_files.open_zip(file, self._directories)
        except zip_files.SIGNS_OF_DAMAGE as error:
            file.seek(0)
            raise not_a_bundle(self._bundle.joinpath(*names), file.read(HEAD_BYTES)) from error
        entries = archive.infolist()
        self._files.spend(len(entries))
        self._bytes.spend(sum(map(zip_files.work_to_unpack, entries)))
        if len(set(archive.namelist())) < len(entries):
            raise InputError(f"{self._bundle} holds two files of one name.", _UNPACK)
        if not all(map(zip_files.has_common_compression, entries)):
            raise InputError(f"{self._bundle} is compressed in a way that no bundle is.", _UNPACK)
        return archive

    def _plain_name(self, entry: zipfile.ZipInfo) -> str:
        """A name must be one that a recipe can spell as a path."""
        name = entry.filename
        has_odd_part = any(part.strip() in ("", ".", "..") for part in name.split("/"))
        has_odd_letter = "\\" in name or not name.isprintable() or name != name.strip()
        if has_odd_part or has_odd_letter or len(name) > _LONGEST_NAME:
            raise InputError(
                f"{self._bundle} holds a file with the unusable name {name[:80]!r}.",
                "Rename that file, and make the bundle again.",
            )
        return name

    def _head(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
        with self._reading(archive, entry) as stream:
            return stream.read(HEAD_BYTES)

    def _copy(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, target: IO[bytes]) -> str:
        """Return the digest of what was copied."""
        digest = hashlib.sha256()
        for piece in self._pieces(archive, entry):
            digest.update(piece)
            target.write(piece)
        target.seek(0)
        return digest.hexdigest()

    def _pieces(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
        """The writing is left to the caller, so that a full disk is not taken for damage."""
        with self._reading(archive, entry) as stream:
            yield from zip_files.pieces(stream)

    @contextmanager
    def _reading(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        try:
            with archive.open(entry) as stream:
                yield stream
        except zip_files.SIGNS_OF_DAMAGE as error:
            raise InputError(
                f"{self._bundle} is damaged: {entry.filename[:80]!r} cannot be unpacked.",
                _GET_AGAIN,
            ) from error
