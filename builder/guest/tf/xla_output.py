"""Takes from tfcompile's output only what a model needs: its kernels, schedule and constants.

Its header would bring in Abseil, Eigen's thread pool and TensorFlow's own headers, and its object
pads each constant to a power of two.
"""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from ..tensorflow_messages import XlaBuffer, XlaLayout
from .refusal import RefusalError

_ALIGNMENT = 64  # The kernels count on each buffer starting at a multiple of this.
_CONSTANT_PREFIX_BYTES = 64  # tfcompile writes this much before the value of each constant.

# The header has one number for each buffer, with its kind in the low bits and its size above them.
_ENCODED_BUFFER = re.compile(r"EncodedBufferAllocationInfo\{(\d+)ULL")
_KIND_BITS = 2
_KIND_CONSTANT = 0
_KIND_THREAD_LOCAL = 3

_CONSTANT_SYMBOL = re.compile(r"\}\((__tfcompile_\w+_contents)\)")
_KERNEL_DECLARATION = re.compile(r"(?m)^ *(\w+\*? tfcompile_xla_generated\w+\([^;]*\);)")
_NOT_IN_OUR_RUNTIME = re.compile(r"Eigen::half|std::complex|Conv2D<(?!float)\w+>")


@dataclass(frozen=True)
class XlaProgram:
    kernels: bytes  # This is an object file.
    constants: bytes
    layout: XlaLayout


def read_program(header_file: Path, kernels_object: Path, constants_object: Path) -> XlaProgram:
    header = header_file.read_text()
    schedule = _read_schedule(header)

    constant_values = iter(_read_constants(constants_object, header))
    constants = bytearray()
    memory_bytes = 0
    buffers = []
    for encoded in _ENCODED_BUFFER.findall(header):
        size, kind = divmod(int(encoded), 1 << _KIND_BITS)
        if kind == _KIND_CONSTANT:
            buffers.append(XlaBuffer("constants", offset=len(constants)))
            # An empty constant has a buffer, but no symbol.
            unpadded = next(constant_values)[:size] if size else b""
            constants += unpadded.ljust(_aligned(size), b"\0")
        elif kind == _KIND_THREAD_LOCAL:
            # A kernel keeps such a buffer on its own stack.
            buffers.append(XlaBuffer("nowhere", offset=0))
        else:
            buffers.append(XlaBuffer("memory", offset=memory_bytes))
            memory_bytes += _aligned(size)

    layout = XlaLayout(
        buffers=buffers,
        memory_bytes=memory_bytes,
        arguments=_read_numbers(header, "kArgIndexToBufferIndex"),
        results=_read_numbers(header, "kResultIndexToBufferIndex"),
        declarations=sorted(_KERNEL_DECLARATION.findall(header)),
        schedule=schedule,
    )
    return XlaProgram(kernels_object.read_bytes(), bytes(constants), layout)


def _read_schedule(header: str) -> str:
    """Return the body of the function that calls the kernels."""
    schedule = _extract(header, r"rng_states\) \{(.*?)\n +return true;\n +\};")
    if missing := _NOT_IN_OUR_RUNTIME.search(schedule):
        raise RefusalError(f"AOT's runtime has no {missing[0]}", "Export the model in float32.")
    # Our runtime's `xla` lies inside a namespace of its own, so it must not be sought at the top.
    return re.sub(r"(?<!\w)::xla::", "xla::", schedule)


def _read_numbers(header: str, array_name: str) -> list[int]:
    initializer = _extract(header, array_name + r"\[\w+\] = \{(.*?)\}")
    return [int(number) for number in re.findall(r"\d+", initializer)]


def _extract(header: str, pattern: str) -> str:
    found = re.search(pattern, header, re.DOTALL)
    assert found, f"tfcompile's header has no {pattern}"
    return found[1]


def _read_constants(constants_object: Path, header: str) -> list[bytes]:
    """Return the values in the order that the header names them, which is that of their buffers."""
    names = _CONSTANT_SYMBOL.findall(header)
    if not names:
        return []
    with constants_object.open("rb") as file:
        elf: Any = ELFFile(file)
        symbol_table = elf.get_section_by_name(".symtab")
        symbols = {symbol.name: symbol for symbol in symbol_table.iter_symbols()}
        values = []
        for name in names:
            symbol = symbols[name]
            section = elf.get_section(symbol["st_shndx"])
            file.seek(section["sh_offset"] + symbol["st_value"])
            values.append(file.read(symbol["st_size"])[_CONSTANT_PREFIX_BYTES:])
        return values


def _aligned(size: int) -> int:
    return math.ceil(size / _ALIGNMENT) * _ALIGNMENT
