"""Takes from tfcompile's output only what a model needs: its kernels, schedule and constants.

Its header would bring in Abseil, Eigen's thread pool and TensorFlow's own headers, and its object
pads each constant to a power of two.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from .refusal import RefusalError

ALIGNMENT = 64
_CONSTANT, _THREAD_LOCAL = 0, 3  # kinds of buffer, in the two low bits beside its size
_CONSTANT_HEADER = 64


@dataclass(frozen=True)
class Layout:
    """The host renders the C++ from this."""

    buffers: list[tuple[str, int]]  # where each lies (constants, memory or nowhere), and its offset
    memory_bytes: int
    arguments: list[int]  # buffers, by index
    results: list[int]
    declarations: list[str]
    schedule: str


@dataclass(frozen=True)
class Program:
    kernels: bytes
    constants: bytes
    layout: Layout


def read_program(folder: Path) -> Program:
    header = (folder / "model.h").read_text()

    def part(pattern: str) -> str:
        found = re.search(pattern, header, re.DOTALL)
        assert found, f"tfcompile's header has no {pattern}"
        return found[1]

    def table(name: str) -> list[int]:
        return list(map(int, re.findall(r"\d+", part(name + r"\[\w+\] = \{(.*?)\}"))))

    schedule = part(r"rng_states\) \{(.*?)\n +return true;\n +\};")
    if odd := re.search(r"Eigen::half|std::complex|Conv2D<(?!float)\w+>", schedule):
        raise RefusalError(f"AOT's runtime has no {odd[0]}", "Export the model in float32.")

    values = iter(_constant_values(folder / "constants.o", header))
    constants, memory, buffers = bytearray(), 0, []
    for encoded in map(int, re.findall(r"EncodedBufferAllocationInfo\{(\d+)ULL", header)):
        size, kind = encoded >> 2, encoded & 3
        if kind == _CONSTANT:
            buffers.append(("constants", len(constants)))
            constants += next(values)[:size].ljust(_aligned(size), b"\0")
        elif kind == _THREAD_LOCAL:
            buffers.append(("nowhere", 0))
        else:
            buffers.append(("memory", memory))
            memory += _aligned(size)
    layout = Layout(
        buffers=buffers,
        memory_bytes=memory,
        arguments=table("kArgIndexToBufferIndex"),
        results=table("kResultIndexToBufferIndex"),
        declarations=sorted(
            re.findall(r"(?m)^ *(\w+\*? tfcompile_xla_generated\w+\([^;]*\);)", header)
        ),
        schedule=re.sub(r"(?<!\w)::xla::", "xla::", schedule),  # ours is in a namespace of its own
    )
    return Program((folder / "kernels.o").read_bytes(), bytes(constants), layout)


def _constant_values(path: Path, header: str) -> list[bytes]:
    """In the order of their buffers."""
    names = re.findall(r"\}\((__tfcompile_\w+_contents)\)", header)
    if not names:
        return []
    with path.open("rb") as file:
        elf: Any = ELFFile(file)
        symbols = {
            symbol.name: symbol for symbol in elf.get_section_by_name(".symtab").iter_symbols()
        }
        values = []
        for symbol in map(symbols.__getitem__, names):
            file.seek(elf.get_section(symbol["st_shndx"])["sh_offset"] + symbol["st_value"])
            values.append(file.read(symbol["st_size"])[_CONSTANT_HEADER:])
        return values


def _aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT
