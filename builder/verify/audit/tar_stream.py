"""Feeds tarfile an archive's bytes, and charges each of them to the artifact's budget.

Left to itself, tarfile unpacks and parses headers of any size, and ignores gzip's checksum.
"""

import bz2
import io
import lzma
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

from builder.support.units import MIB
from builder.support.zip_files import pieces
from builder.verify.audit.archive_budget import ArchiveBudget

_PACKED_PIECE = 64 * 1024
_XZ_MEMORY = 128 * MIB  # The strongest of xz's presets needs 65 MiB.

# An ordinary member has one block that announces a pax header, that header, and its own.
_ORDINARY_HEADER_BLOCKS = 3


class _Compression(NamedTuple):
    magic: bytes | tuple[bytes, ...]
    new_decompressor: Callable[[], Any]
    cost: int  # A slow method's bytes count this many times over.


_COMPRESSIONS = (
    _Compression(b"\x1f\x8b", partial(zlib.decompressobj, zlib.MAX_WBITS + 16), cost=1),
    _Compression(tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)), bz2.BZ2Decompressor, 4),
    _Compression(
        (b"\xfd7zXZ", b"\x5d\x00\x00\x80"), partial(lzma.LZMADecompressor, memlimit=_XZ_MEMORY), 4
    ),
)


class TarStream:
    """This file can only be read from its start to its end."""

    def __init__(self, file: IO[bytes], budget: ArchiveBudget) -> None:
        self._budget = budget
        self._pieces = _unpacked_pieces(file, budget)
        self._piece = io.BytesIO()
        self._position = 0
        self._header_bytes: int | None = 0  # This is None while a file's content is read.

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return True

    def seek(self, position: int) -> None:
        if position < self._position:
            raise tarfile.ReadError("a header points backwards")
        while self._position < position and self._take(min(position - self._position, MIB)):
            pass

    def read(self, size: int) -> bytes:
        if self._header_bytes is not None:
            work_before = _header_work(self._header_bytes)
            self._header_bytes += abs(size)
            self._budget.long_tar_headers.spend(_header_work(self._header_bytes) - work_before)
        return self._take(size)

    @contextmanager
    def reading_content(self) -> Iterator[None]:
        """Mark the end of one member's headers. Whatever is read afterwards is the next one's."""
        self._header_bytes = None
        yield
        self._header_bytes = 0

    def read_to_the_end(self) -> None:
        """A checksum is compared only once its stream has been read."""
        for _piece in self._pieces:
            pass

    def _take(self, size: int) -> bytes:
        taken = self._piece.read(max(size, 0))
        while len(taken) < size and (piece := next(self._pieces, None)) is not None:
            self._piece = io.BytesIO(piece)
            taken += self._piece.read(size - len(taken))
        self._position += len(taken)
        return taken


def _header_work(size: int) -> int:
    """The time that tarfile takes over a pax header can grow with the square of its length."""
    return max(size // tarfile.BLOCKSIZE - _ORDINARY_HEADER_BLOCKS, 0) ** 2


def _unpacked_pieces(file: IO[bytes], budget: ArchiveBudget) -> Iterator[bytes]:
    start = file.read(16)
    file.seek(0)
    for compression in _COMPRESSIONS:
        if start.startswith(compression.magic):
            yield from _decompressed(file, compression, budget)
            return
    for piece in pieces(file):
        budget.unpacked.spend(len(piece))
        yield piece


def _decompressed(
    file: IO[bytes], compression: _Compression, budget: ArchiveBudget
) -> Iterator[bytes]:
    """Unpack each of the streams in a file. Parallel compressors write many, one after another."""
    decompressor = compression.new_decompressor()
    while packed := file.read(_PACKED_PIECE):
        unpacked_size = 0
        packed_size = len(packed)
        while True:
            if decompressor.eof:
                # Tapes, and some tools, pad a stream with zeros.
                packed = packed.lstrip(b"\0")
                if not packed:
                    break
                budget.members.spend()
                decompressor = compression.new_decompressor()
            piece = decompressor.decompress(packed, MIB)
            budget.unpacked.spend(len(piece) * compression.cost)
            unpacked_size += len(piece)
            yield piece
            # zlib hands back the input that it has not reached, while the others keep it.
            unread = getattr(decompressor, "unconsumed_tail", b"")
            packed = decompressor.unused_data if decompressor.eof else unread
            if not piece and not packed:
                break
        # Input that unpacks to nothing takes time too.
        budget.unpacked.spend((packed_size - unpacked_size) * compression.cost)
    if not decompressor.eof:
        raise EOFError("the compressed stream is cut short")
