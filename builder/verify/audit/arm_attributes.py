"""Reads which 32-bit Arm processors a file was compiled for (Arm's ABI addenda, chapter 3)."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

from builder.verify.audit.elf_file import ElfFile, UnreadableElfError

_SHT_ARM_ATTRIBUTES = 0x70000003
_MAX_BYTES = 1024  # Real sections have under 100.

# The standard attributes follow a version, a length, their vendor's name, a scope and a length.
_VENDOR_AND_SCOPE = b"aeabi\0\1"
_VENDOR_OFFSET = 5
_SCOPE_OFFSET = 11
_FIRST_ATTRIBUTE_OFFSET = 16

_TAG_CPU_ARCH = 6
_TAG_FP_ARCH = 10
_TAG_COMPATIBILITY = 32  # It alone has both a number and a text.
_EARLY_TEXT_TAGS = (4, 5)  # After tag 32, every odd tag has a text.

# These values of Tag_CPU_arch are the versions up to ARMv6K that have no Thumb-2.
_RUN_ON_ARMV6 = (0, 1, 2, 3, 4, 5, 6, 7, 9)
_VFP_V2 = 2


@dataclass(frozen=True)
class ArmAttributes:
    cpu_arch: int
    fp_arch: int

    @property
    def runs_on_armv6(self) -> bool:
        return self.cpu_arch in _RUN_ON_ARMV6 and self.fp_arch <= _VFP_V2


def read_arm_attributes(file: ElfFile) -> ArmAttributes | None:
    """Return None if they are stripped or damaged, which does not stop a library from loading."""
    try:
        sections = file.sections()
    except UnreadableElfError:
        return None
    section = next((each for each in sections if each.type == _SHT_ARM_ATTRIBUTES), None)
    if section is None:
        return None
    start = section.file_offset
    content = file.content[start : start + min(section.size, _MAX_BYTES)]
    if not content.startswith(_VENDOR_AND_SCOPE, _VENDOR_OFFSET):
        return None
    file.limit.spend(len(content))
    length = int.from_bytes(content[_SCOPE_OFFSET + 1 : _FIRST_ATTRIBUTE_OFFSET], "little")
    values = dict(_numeric_attributes(content[_FIRST_ATTRIBUTE_OFFSET : _SCOPE_OFFSET + length]))
    if _TAG_CPU_ARCH not in values:
        return None
    return ArmAttributes(values[_TAG_CPU_ARCH], values.get(_TAG_FP_ARCH, 0))


def _numeric_attributes(content: bytes) -> Iterator[tuple[int, int]]:
    stream = io.BytesIO(content)
    while tag := _read_number(stream):
        has_text = tag in _EARLY_TEXT_TAGS or (tag > _TAG_COMPATIBILITY and tag % 2 == 1)
        if not has_text:
            yield tag, _read_number(stream)
        if has_text or tag == _TAG_COMPATIBILITY:
            while stream.read(1) not in (b"\0", b""):
                pass


def _read_number(stream: io.BytesIO) -> int:
    """Read a ULEB128 number, or 0 at the end of the stream."""
    number = shift = 0
    while byte := stream.read(1):
        number |= (byte[0] & 0x7F) << shift
        shift += 7
        if byte[0] < 0x80:
            break
    return number
