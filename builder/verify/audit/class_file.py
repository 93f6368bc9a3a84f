"""Reads what the audit needs from a Java class file (JVM specification, chapter 4)."""

import io
import re
import struct
from dataclasses import dataclass

_UTF8, _CLASS, _LONG, _DOUBLE = 1, 7, 5, 6
_CONSTANT_SIZES = {
    tag: size
    for size, tags in {
        2: (8, 16, 19, 20),
        3: (15,),
        4: (3, 4, 9, 10, 11, 12, 17, 18),
        8: (5, 6),
    }.items()
    for tag in tags
}
_NATIVE = 0x0100
_NAMED_TYPE = re.compile(r"L([^;]+);")


class UnreadableClassError(ValueError):
    pass


@dataclass(frozen=True)
class Method:
    name: str
    descriptor: str
    native: bool


@dataclass(frozen=True)
class JavaClass:
    name: str  # with slashes: org/tensorflow/lite/Interpreter
    java_release: int
    methods: tuple[Method, ...]
    references: frozenset[str]

    def jni_symbols(self, method: Method) -> tuple[str, str]:
        """The short and the long name under which a JVM looks for a native method."""
        short = f"Java_{_mangle(self.name)}_{_mangle(method.name)}"
        return short, f"{short}__{_mangle(method.descriptor[1:].partition(')')[0])}"


def read_class(data: bytes) -> JavaClass:
    try:
        return _read(io.BytesIO(data))
    except (struct.error, KeyError) as error:
        raise UnreadableClassError("is not a readable class file") from error


def _read(stream: io.BytesIO) -> JavaClass:
    def number(code: str = "H") -> int:
        return int(struct.unpack(f">{code}", stream.read(struct.calcsize(f">{code}")))[0])

    if number("I") != 0xCAFEBABE:
        raise UnreadableClassError("is not a class file")
    _minor, major, constants = number(), number(), number()
    texts: dict[int, str] = {}
    classes: dict[int, int] = {}
    index = 1
    while index < constants:
        if (tag := number("B")) == _UTF8:
            texts[index] = stream.read(number()).decode(errors="replace")
        elif tag == _CLASS:
            classes[index] = number()
        else:
            stream.read(_CONSTANT_SIZES[tag])
        index += 2 if tag in (_LONG, _DOUBLE) else 1

    def member() -> Method:
        flags, name, descriptor = number(), number(), number()
        for _ in range(number()):  # attributes
            number()
            stream.seek(number("I"), io.SEEK_CUR)
        return Method(texts[name], texts[descriptor], bool(flags & _NATIVE))

    _flags, this, _parent = number(), number(), number()
    stream.read(2 * number())  # interfaces, which are among the constants too
    fields, methods = ([member() for _ in range(number())] for _ in range(2))
    named = [texts[index] for index in classes.values()]
    descriptors = [m.descriptor for m in fields + methods] + [n for n in named if n.startswith("[")]
    references = {n for n in named if not n.startswith("[")}
    references.update(_NAMED_TYPE.findall("".join(descriptors)))
    return JavaClass(texts[classes[this]], major - 44, tuple(methods), frozenset(references))


def _mangle(text: str) -> str:
    escapes = {"/": "_", "_": "_1", ";": "_2", "[": "_3"}
    return "".join(
        c if c.isascii() and c.isalnum() else escapes.get(c, f"_0{ord(c):04x}") for c in text
    )
