"""Reads what the audit needs from a Java class file (JVM specification, chapter 4)."""

import io
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass

from builder.support.allowance import Allowance

MAX_ENTRIES = 2_000_000
"""This limits the constants, members and attributes of all the classes in an artifact."""

_MAGIC = 0xCAFEBABE
_MAJOR_VERSION_OF_JAVA_0 = 44  # Java 8 writes version 52, Java 9 writes 53, and so on.
_NATIVE_FLAG = 0x0100
_LETTERS_PER_ENTRY = 32  # This much text costs as much as one entry.

# Each entry of the constant pool starts with a tag. We keep the texts and the classes.
_TEXT_TAG = 1
_CLASS_TAG = 7
# A long or a double takes two places in the pool.
_WIDE_TAGS = (5, 6)
# Every other entry is skipped, so only its length in bytes matters.
_SKIPPED_BYTES_BY_TAG = {
    **dict.fromkeys((8, 16, 19, 20), 2),
    15: 3,
    **dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4),
    **dict.fromkeys(_WIDE_TAGS, 8),
}

_CLASS_IN_DESCRIPTOR = re.compile(r"L([^;]+);?")  # A search for a missing ; would be slow.
_JNI_ESCAPES = {"/": "_", "_": "_1", ";": "_2", "[": "_3"}


class UnreadableClassError(ValueError):
    pass


@dataclass(frozen=True)
class JavaMember:
    """Describes a field or a method. A class file stores both in the same way."""

    name: str
    descriptor: str  # This spells its type, as in (ILjava/lang/String;)V.
    is_native: bool


@dataclass(frozen=True)
class JavaClass:
    name: str  # It is written with slashes, as in org/tensorflow/lite/Interpreter.
    java_release: int
    methods: tuple[JavaMember, ...]
    references: frozenset[str]  # These are the classes that it uses.

    def jni_symbols(self, method: JavaMember) -> tuple[str, str]:
        """Return the short and the long name under which a JVM looks for a native method."""
        short_name = f"Java_{_mangle(self.name)}_{_mangle(method.name)}"
        parameters = method.descriptor[1:].partition(")")[0]
        return short_name, f"{short_name}__{_mangle(parameters)}"


def class_allowance() -> Allowance:
    """Return what all the classes of one artifact may cost between them."""
    return Allowance(
        MAX_ENTRIES,
        f"The artifact's Java classes have more than {MAX_ENTRIES:,} constants and members.",
        "Name the runtime's own jar or AAR, and not one that holds a whole app.",
    )


def read_class(content: bytes, allowance: Allowance) -> JavaClass:
    try:
        return _ClassReader(content, allowance).read()
    except (struct.error, KeyError) as error:
        raise UnreadableClassError("is not a readable class file") from error


class _ClassReader:
    """Walks through one class file from start to end."""

    def __init__(self, content: bytes, allowance: Allowance) -> None:
        self._allowance = allowance
        self._stream = io.BytesIO(content)
        # The rest of the file refers to constants by their index in the pool.
        self._texts: dict[int, str] = {}
        self._class_name_indexes: dict[int, int] = {}

    def read(self) -> JavaClass:
        if self._u4() != _MAGIC:
            raise UnreadableClassError("is not a class file")
        _minor_version = self._u2()
        major_version = self._u2()
        self._read_constant_pool()
        _access_flags = self._u2()
        own_index = self._u2()
        # The parent and the interfaces are in the pool too, so they count as references anyway.
        _parent_index = self._u2()
        interface_count = self._u2()
        self._skip(2 * interface_count)
        fields = self._read_members()
        methods = self._read_members()
        return JavaClass(
            name=self._texts[self._class_name_indexes[own_index]],
            java_release=major_version - _MAJOR_VERSION_OF_JAVA_0,
            methods=tuple(methods),
            references=self._references(fields + methods),
        )

    def _read_constant_pool(self) -> None:
        end = self._u2()
        index = 1
        while index < end:
            self._allowance.spend()
            tag = self._u1()
            if tag == _TEXT_TAG:
                length = self._u2()
                self._allowance.spend(length // _LETTERS_PER_ENTRY)
                self._texts[index] = self._stream.read(length).decode(errors="replace")
            elif tag == _CLASS_TAG:
                self._class_name_indexes[index] = self._u2()
            else:
                self._skip(_SKIPPED_BYTES_BY_TAG[tag])
            index += 2 if tag in _WIDE_TAGS else 1

    def _read_members(self) -> list[JavaMember]:
        members = []
        for _ in range(self._u2()):
            self._allowance.spend(3)  # A member takes as long to read as three constants.
            flags = self._u2()
            name = self._texts[self._u2()]
            descriptor = self._texts[self._u2()]
            self._skip_attributes()
            members.append(JavaMember(name, descriptor, is_native=bool(flags & _NATIVE_FLAG)))
        return members

    def _skip_attributes(self) -> None:
        for _ in range(self._u2()):
            self._allowance.spend()
            _name_index = self._u2()
            self._skip(self._u4())

    def _references(self, members: Iterable[JavaMember]) -> frozenset[str]:
        references = set()
        # Any number of members may share one long descriptor.
        descriptors = {member.descriptor for member in members}
        for index in self._class_name_indexes.values():
            name = self._texts[index]
            # An array class is named by its descriptor, as in [Ljava/lang/String;.
            if name.startswith("["):
                descriptors.add(name)
            else:
                references.add(name)
        for descriptor in descriptors:
            self._allowance.spend(descriptor.count(";"))
            references.update(_CLASS_IN_DESCRIPTOR.findall(descriptor))
        return frozenset(references)

    def _skip(self, byte_count: int) -> None:
        self._stream.seek(byte_count, io.SEEK_CUR)

    # The specification calls unsigned numbers of one, two and four bytes u1, u2 and u4.

    def _u1(self) -> int:
        return self._unpack(">B")

    def _u2(self) -> int:
        return self._unpack(">H")

    def _u4(self) -> int:
        return self._unpack(">I")

    def _unpack(self, layout: str) -> int:
        (number,) = struct.unpack(layout, self._stream.read(struct.calcsize(layout)))
        return int(number)


def _mangle(text: str) -> str:
    """Spell a Java name as JNI does in the name of a C function."""
    return "".join(map(_mangle_character, text))


def _mangle_character(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    return _JNI_ESCAPES.get(character, f"_0{ord(character):04x}")
