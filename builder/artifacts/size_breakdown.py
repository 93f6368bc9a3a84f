"""Where a library's bytes go, worked out from the symbols that ship beside it."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from elftools.elf.elffile import ELFFile

from builder.formats.manifest import SizeRecord
from builder.models.model import Model
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.selection import Selection
from builder.planning.trimming.xnnpack import microkernel_paths, trim_xnnpack

_KERNELS, _MICROKERNELS = "Built-in kernels", "XNNPACK microkernels"
_UNNAMED = "Strings, unwind tables, relocations and headers"

# The first that matches `FILE SYMBOL`. A template belongs to its library, whoever instantiates it.
_COMPONENTS = {
    _MICROKERNELS: r" xnn_\w+_ukernel",
    "ruy": r" _ZZ?(GVZ|T[VIS])?NK?3ruy",
    "cpuinfo and pthreadpool": r" (cpuinfo|pthreadpool)_|^(fastpath|portable-api|pthreads)\.c ",
    "Language binding": r"^((python[\d.]+|c)-group|\w+_jni|jni_utils)\.cc |8pybind11",
    "XNNPACK and its delegate": r" xnn_|xnnpack|^(?!unwind-)\w+-[\w-]+\.c ",
    "Interpreter": r"tflite|TfLite|11flatbuffers|-group\.cc ",
    "C++ library and the rest": r"",
}


def explain_size(name: str, library: bytes, symbols: bytes, runtime: RuntimePlan) -> SizeRecord:
    users = _users_of_parts(runtime.selection)
    components: Counter[str] = Counter()
    parts: Counter[str] = Counter()
    for file, symbol, size in _sized_symbols(symbols):
        component = next(c for c, p in _COMPONENTS.items() if re.search(p, f"{file} {symbol}"))
        if component == _MICROKERNELS:
            families = (part for part in users if symbol.startswith(part))
            parts[max(families, key=len, default="")] += size
        elif file in users and component != "ruy":
            parts[file] += size
            component = _KERNELS
        components[component] += size
    components[_UNNAMED] = len(library) - components.total()

    ops: Counter[str] = Counter()
    for part, sharers in users.items():
        ops.update(dict.fromkeys(sharers, parts[part] // len(sharers)))
    needs = {
        model.name: _users_of_parts(_narrowed(runtime.selection, model)) for model in runtime.models
    }
    wanted_by = Counter(part for needed in needs.values() for part in needed)
    return SizeRecord(
        library=name,
        bytes=len(library),
        components=dict(components.most_common()),
        ops=dict(ops.most_common()),
        models={
            model: sum(parts[part] for part in needed if wanted_by[part] == 1)
            for model, needed in needs.items()
        },
    )


def _users_of_parts(selection: Selection) -> dict[str, set[str]]:
    """The ops that need each part: a kernel's file, or how a family of microkernels is named."""
    users = defaultdict(set)
    for kernel in selection.kernels:
        for source in kernel.sources:
            users[PurePosixPath(source).name].add(kernel.op)
    for op, configs in trim_xnnpack(selection).configs.items() if selection.xnnpack else ():
        for path in microkernel_paths(configs):
            users[f"xnn_{PurePosixPath(path).name.rstrip('-').replace('-', '_')}_"].add(op)
    return dict(users)


def _narrowed(selection: Selection, model: Model) -> Selection:
    types: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for op in model.summary.ops:
        types[op.name] += op.types
    kernels = tuple(kernel for kernel in selection.kernels if kernel.op in types)
    return replace(selection, kernels=kernels, op_types=types)


def _sized_symbols(debug_file: bytes) -> Iterator[tuple[str, str, int]]:
    """File, name and size. lld lists each file's local symbols after the file's own name."""
    elf: Any = ELFFile(io.BytesIO(debug_file))
    names = [section.name for section in elf.iter_sections()]
    tables: Iterable[Any] = elf.iter_sections("SHT_SYMTAB")
    file, seen = "", set()  # functions that the linker folded share an address
    for symbol in (symbol for table in tables for symbol in table.iter_symbols()):
        info, section = symbol["st_info"], symbol["st_shndx"]
        if info["type"] == "STT_FILE":
            file = symbol.name
        elif symbol["st_size"] and isinstance(section, int) and not names[section].endswith("bss"):
            if symbol["st_value"] not in seen:
                yield file if info["bind"] == "STB_LOCAL" else "", symbol.name, symbol["st_size"]
            seen.add(symbol["st_value"])
