"""Reads an .npz file a piece at a time, so that one can be checked without being held in memory.

numpy.load sets aside as much memory as an array's header claims, before it reads any data.
"""

import io
import math
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from builder.guest.wire import Array
from builder.support import zip_files
from builder.support.errors import InputError
from builder.support.input_files import open_file
from builder.support.units import GIB, MIB

MAX_BYTES = 1 * GIB
MAX_ARRAYS = 2_000
MAX_DIMENSIONS = 32  # NumPy 1 has no more than this.

_LONGEST_HEADER = 1024  # Only arrays of records, which no model takes, need a longer one.
_LONGEST_ITEM = 64 * MIB
_REMEDY = "Write it with numpy.savez."


@dataclass(frozen=True)
class StoredArray:
    """An array's header says this much about it."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: Any  # It is "C" or "F".
    member: zipfile.ZipInfo
    data_offset: int

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class NpzFile:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.arrays = {
            member.filename.removesuffix(".npy"): _read_header(archive, member)
            for member in archive.infolist()
        }

    def pieces(self, name: str) -> Iterator[Array]:
        """Yield an array's values as they are stored. The last piece brings the checksum's test."""
        stored = self.arrays[name]
        item_size = stored.dtype.itemsize
        with self._archive.open(stored.member) as file:
            file.read(stored.data_offset)
            items_per_piece = max(MIB // item_size, 1)
            for start in range(0, stored.size, items_per_piece):
                count = min(items_per_piece, stored.size - start)
                yield np.frombuffer(file.read(count * item_size), stored.dtype, count)


@contextmanager
def open_npz(path: Path) -> Iterator[NpzFile]:
    """Any damage that comes to light inside the block is reported as this file's."""
    directory = zip_files.directory_allowance(str(path), _REMEDY)
    try:
        with open_file(path, _REMEDY) as file, zip_files.open_zip(file, directory) as archive:
            members = archive.infolist()
            if len(members) > MAX_ARRAYS:
                raise InputError(
                    f"{path} holds more than {MAX_ARRAYS:,} arrays.",
                    "Stack the cases along a first axis, in one array for each input and output.",
                )
            if sum(map(zip_files.work_to_unpack, members)) > MAX_BYTES:
                raise InputError(f"{path} unpacks to more than 1 GiB.", "Keep fewer cases.")
            yield NpzFile(archive)
    except zip_files.SIGNS_OF_DAMAGE as error:
        cause = str(error)[:200] or "it is cut short"
        raise InputError(
            f"{path} is not an .npz file of plain arrays: {cause}.", _REMEDY
        ) from error


def is_possible_shape(shape: tuple[int, ...]) -> bool:
    """NumPy refuses vast sizes even beside a zero, which leaves the array empty."""
    if len(shape) > MAX_DIMENSIONS or any(size < 0 for size in shape):
        return False
    return math.prod(size or 1 for size in shape) <= MAX_BYTES


def _read_header(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> StoredArray:
    name = member.filename
    if not zip_files.has_common_compression(member):
        raise ValueError(f"{name} is compressed in a way that NumPy never uses")
    with archive.open(member) as file:
        start = io.BytesIO(file.read(_LONGEST_HEADER))
    try:
        major_version, _ = npy.read_magic(start)
        # Version 3 differs from version 2 only in how the names in a record are encoded.
        read = npy.read_array_header_1_0 if major_version == 1 else npy.read_array_header_2_0
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            shape, is_fortran_order, dtype = read(start)
    except Exception as error:  # The header is Python source, so almost anything can be raised.
        raise ValueError(f"{name} has no readable header") from error

    if dtype.hasobject:
        raise ValueError(f"{name} holds Python objects")
    shape = tuple(map(int, shape))
    stored = StoredArray(shape, dtype, "F" if is_fortran_order else "C", member, start.tell())
    is_possible = is_possible_shape(shape) and 0 < dtype.itemsize <= _LONGEST_ITEM
    if not is_possible or stored.data_offset + stored.size * dtype.itemsize != member.file_size:
        raise ValueError(f"the shape and type of {name} do not agree with its length")
    return stored
