"""Writes zip, tar and ar archives whose checksums hold, so that damage reaches the parsers."""

import bz2
import gzip
import lzma
import re
import struct
import tarfile
import zlib
from functools import cache
from typing import NamedTuple

from fuzz.mutations import ODD_NAMES, as_bytes, extreme_number, mutate_bytes

MIB = 1 << 20

# For each kind of record in a zip, these are the offsets of its numbers of two and of four bytes.
_ZIP_FIELDS = {
    b"PK\3\4": ((4, 6, 8, 26, 28), (14, 18, 22)),
    b"PK\1\2": ((6, 8, 10, 28, 30, 32), (16, 20, 24, 38, 42)),
    b"PK\5\6": ((4, 8, 10, 20), (12, 16)),
}
_TAR_NUMBERS = ((100, 8), (108, 8), (124, 12), (124, 12), (124, 12), (136, 12), (483, 12))
_TAR_TYPE = 156
_TAR_CHECKSUM = slice(148, 156)
_PAX_KEYS = (
    *("path", "linkpath", "size", "mtime", "uid", "hdrcharset", "GNU.sparse.map"),
    *("GNU.sparse.size", "GNU.sparse.realsize", "GNU.sparse.major", "GNU.sparse.minor"),
)
_PAX_VALUES = ("0", "1", "-1", "-1024", "0,1", "9,-9", str(2**40), "1e999", "1" * 9000, "BINARY")


class Deflated(NamedTuple):
    packed: bytes
    size: int
    checksum: int


def deflated(content):
    compressor = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
    packed = compressor.compress(content) + compressor.flush()
    return Deflated(packed, len(content), zlib.crc32(content))


@cache
def deflated_zeros(mebibytes):
    """Repeat one packed block, which is far quicker than packing them all."""
    compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    block = compressor.compress(bytes(MIB)) + compressor.flush(zlib.Z_FULL_FLUSH)
    checksum = 0
    for _ in range(mebibytes):
        checksum = zlib.crc32(bytes(MIB), checksum)
    return Deflated(block * mebibytes + compressor.flush(), mebibytes * MIB, checksum)


def write_zip(members, extra=b""):
    """Unlike zipfile, this writes any name. A member is its content, or is already `Deflated`."""
    body, directory = bytearray(), bytearray()
    for text, member in members.items():
        name = as_bytes(text)
        packed, size, checksum = member if isinstance(member, Deflated) else deflated(member)
        common = struct.pack("<5H3IH", 20, 0, 8, 0, 33, checksum, len(packed), size, len(name))
        directory += (
            b"PK\1\2\x14\3" + common + struct.pack("<4H2I", len(extra), 0, 0, 0, 0, len(body))
        )
        directory += name + extra
        body += b"PK\3\4" + common + bytes(2) + name + packed
    count = len(members) % 65536
    end = b"PK\5\6" + struct.pack("<4H2IH", 0, 0, count, count, len(directory), len(body), 0)
    return bytes(body + directory + end)


def with_odd_name(random, members):
    name = random.choice(list(members))
    others = {other: content for other, content in members.items() if other != name}
    return (members if random.random() < 0.5 else others) | {
        random.choice(ODD_NAMES): members[name]
    }


def mutated_zip(random, members):
    roll = random.random()
    if roll < 0.25:
        return write_zip(with_odd_name(random, members))
    extra = b""
    if roll < 0.4:
        # This is the zip64 record, which takes over from any field that is all ones.
        extra = struct.pack("<HH3Q", 1, 24, *(extreme_number(random, 8) for _ in range(3)))
    content = write_zip(members, extra)
    fields = [
        (found.start() + offset, width)
        for signature, (short, long) in _ZIP_FIELDS.items()
        for found in re.finditer(signature, content)
        for width, offsets in ((2, short), (4, long))
        for offset in offsets
    ]
    if extra:
        offset = content.rindex(b"PK\1\2") + random.choice((20, 24, 42))
        return content[:offset] + b"\xff" * 4 + content[offset + 4 :]
    return mutate_bytes(random, content, fields)


def tar_member(name, content=b"", kind=tarfile.REGTYPE, target="", pax=None):
    member = tarfile.TarInfo(name)
    member.size, member.type, member.linkname = len(content), kind, target
    member.pax_headers = pax or {}
    header = member.tobuf(tarfile.PAX_FORMAT if pax else tarfile.GNU_FORMAT, "utf-8")
    return header + content + bytes(-len(content) % tarfile.BLOCKSIZE)


def with_tar_field(member, offset, value):
    """Change a member's first header, and repair its checksum."""
    changed = bytearray(member)
    changed[offset : offset + len(value)] = value
    changed[_TAR_CHECKSUM] = b" " * 8
    changed[_TAR_CHECKSUM] = b"%06o\0 " % sum(changed[: tarfile.BLOCKSIZE])
    return bytes(changed)


def write_tar(members):
    return b"".join(tar_member(*member) for member in members.items()) + bytes(1024)


def mutated_tar(random, members):
    if random.random() < 0.2:
        members = with_odd_name(random, members)
    blocks = [tar_member(*member) for member in members.items()]
    names = [*members, "lib/link.so", "lib/other.so", random.choice(ODD_NAMES)]
    for _ in range(random.choice((0, 1, 1, 2, 3))):
        index = random.randrange(len(blocks))
        roll = random.random()
        if roll < 0.25:
            kind = random.choice((tarfile.SYMTYPE, tarfile.LNKTYPE))
            target = random.choice(names).removeprefix(random.choice(("", "lib/")))
            blocks.insert(index, tar_member(random.choice(names), b"", kind, target))
        elif roll < 0.5:
            pax = {key: random.choice(_PAX_VALUES) for key in random.sample(_PAX_KEYS, 2)}
            blocks.insert(index, tar_member("lib/pax.so", b"1\n0\n1\n", pax=pax))
        elif roll < 0.7:
            kind = bytes([random.choice(b"01234567LKSxgXV\0")])
            blocks[index] = with_tar_field(blocks[index], _TAR_TYPE, kind)
        else:
            offset, width = random.choice(_TAR_NUMBERS)
            blocks[index] = with_tar_field(blocks[index], offset, _tar_number(random, width))
    content = b"".join(blocks) + bytes(random.choice((0, 1024)))
    if random.random() < 0.1:
        content = mutate_bytes(random, content)
    content = random.choice(_COMPRESSORS)(content)
    return mutate_bytes(random, content) if random.random() < 0.15 else content


_COMPRESSORS = (
    *[lambda content: gzip.compress(content, 1, mtime=0)] * 4,
    lambda content: bz2.compress(content, 1),
    lambda content: lzma.compress(content, preset=0),
    lambda content: lzma.compress(content, lzma.FORMAT_ALONE, preset=0),
    lambda content: content,
)


def _tar_number(random, width):
    """Write a number in octal, or in GNU's binary form, which can be negative."""
    if random.random() < 0.5:
        return (b"%0*o" % (width, extreme_number(random, 4)))[-width:]
    number = random.choice((-1, -512, -1024, -1536, 2**31, 2**40, 2**55))
    return (b"\xff" if number < 0 else b"\x80") + number.to_bytes(width, "big", signed=True)[1:]


def write_ar(members, sizes=None):
    """`sizes` has the text to put in place of a member's real size."""
    archive = b"!<arch>\n"
    for name, content in members.items():
        size = (sizes or {}).get(name, len(content))
        archive += f"{name:<16}{0:<12}{0:<6}{0:<6}{644:<8}{size:<10}`\n".encode()
        archive += content + b"\n" * (len(content) % 2)
    return archive
