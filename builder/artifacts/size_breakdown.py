"""Works out where a library's bytes go, from the debug symbols that ship beside it.

The bytes are counted in two ways. Every byte belongs to one component, such as the interpreter.
Some also belong to a part that is there only because of certain ops. A part is either the source
file of a built-in kernel, or a family of XNNPACK's microkernels.
"""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from elftools.elf.elffile import ELFFile

from builder.formats.manifest import SizeRecord
from builder.models.model import Model
from builder.planning.delegate.arithmetic import arithmetic_of_products
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.selection import Selection, serving_kernels
from builder.planning.trimming.delegation import plan_delegation
from builder.planning.trimming.xnnpack import microkernel_paths, trim_xnnpack

_KERNELS = "Built-in kernels"
_MICROKERNELS = "XNNPACK microkernels"
_XNNPACK = "XNNPACK and its delegate"
_VECTOR_LOOPS = "Matrix products and other vector loops"
_RUY = "ruy"  # Only the upstream workspace links it.
_THE_REST = "C++ library and the rest"
_WITHOUT_SYMBOLS = "Strings, unwind tables, relocations and headers"

# A symbol goes to the first component whose pattern is found in the text "FILE SYMBOL". The early
# patterns look at its name, because a template belongs to its library, whoever instantiates it.
_COMPONENT_PATTERNS = {
    _MICROKERNELS: r" xnn_\w+_ukernel",
    _VECTOR_LOOPS: r" _ZZ?NK?14tflite_builder(6vector|8matrices)",
    _RUY: r" _ZZ?(GVZ|T[VIS])?NK?3ruy",
    "cpuinfo and pthreadpool": r" (cpuinfo|pthreadpool)_|^(fastpath|portable-api|pthreads)\.c ",
    "Language binding": r"^((python|c)-group|\w+_jni|jni_utils)\.cc |8pybind11",
    _XNNPACK: r" xnn_|xnnpack|XNNPack|14tflite_builder8delegate|^(?!unwind-)\w+-[\w-]+\.c ",
    "Interpreter": r"tflite|TfLite|11flatbuffers|-group\.cc ",
}

_OpsByPart = Mapping[str, set[str]]


@dataclass(frozen=True)
class _SizedSymbol:
    file: str  # This is empty for a global symbol, whose source file is not recorded.
    name: str
    size: int


def explain_size(name: str, library: bytes, symbols: bytes, runtime: RuntimePlan) -> SizeRecord:
    ops_by_part = _ops_by_part(runtime.selection)
    component_sizes: Counter[str] = Counter()
    part_sizes: Counter[str] = Counter()
    for symbol in _sized_symbols(symbols):
        component, part = _classify(symbol, ops_by_part)
        if component == _XNNPACK and not runtime.selection.xnnpack:
            # These are the interpreter's own hooks for it, and files that are named as its are.
            component = _THE_REST
        component_sizes[component] += symbol.size
        if part:
            part_sizes[part] += symbol.size
    component_sizes[_WITHOUT_SYMBOLS] = len(library) - component_sizes.total()
    return SizeRecord(
        library=name,
        bytes=len(library),
        components=dict(component_sizes.most_common()),
        ops=_op_sizes(ops_by_part, part_sizes),
        models=_model_sizes(runtime, part_sizes),
    )


def _classify(symbol: _SizedSymbol, ops_by_part: _OpsByPart) -> tuple[str, str | None]:
    """Return the symbol's component, and its part if it has one."""
    component = _component_by_pattern(symbol)
    if component == _MICROKERNELS:
        # One family's name can be the start of another's, so the longest match is the right one.
        families = [part for part in ops_by_part if symbol.name.startswith(part)]
        return component, max(families, key=len, default=None)
    if symbol.file in ops_by_part and component not in (_RUY, _VECTOR_LOOPS, _XNNPACK):
        return _KERNELS, symbol.file
    return component, None


def _component_by_pattern(symbol: _SizedSymbol) -> str:
    for component, pattern in _COMPONENT_PATTERNS.items():
        if re.search(pattern, f"{symbol.file} {symbol.name}"):
            return component
    return _THE_REST


def _op_sizes(ops_by_part: _OpsByPart, part_sizes: Counter[str]) -> dict[str, int]:
    """Split each part evenly among the ops that need it."""
    sizes: Counter[str] = Counter()
    for part, ops in ops_by_part.items():
        for op in sorted(ops):
            sizes[op] += part_sizes[part] // len(ops)
    return dict(sizes.most_common())


def _model_sizes(runtime: RuntimePlan, part_sizes: Counter[str]) -> dict[str, int]:
    """Charge each model for the parts that no other model needs."""
    parts_by_model = {
        model.name: list(_ops_by_part(_selection_for(model, runtime.selection)))
        for model in runtime.models
    }
    user_counts: Counter[str] = Counter()
    for parts in parts_by_model.values():
        user_counts.update(parts)
    sizes = {}
    for model_name, parts in parts_by_model.items():
        sizes[model_name] = sum(part_sizes[part] for part in parts if user_counts[part] == 1)
    return sizes


def _ops_by_part(selection: Selection) -> _OpsByPart:
    ops_by_part = defaultdict(set)
    for kernel in selection.kernels:
        for source in kernel.sources + kernel.our_sources:
            ops_by_part[PurePosixPath(source).name].add(kernel.op)
    for op, configs in trim_xnnpack(plan_delegation(selection)).configs.items():
        for path in microkernel_paths(configs):
            ops_by_part[_microkernel_family(path)].add(op)
    return dict(ops_by_part)


def _microkernel_family(path_start: str) -> str:
    """Turn the start of a path, such as f32-gemm-, into that of its symbols: xnn_f32_gemm_."""
    stem = PurePosixPath(path_start).name.rstrip("-")
    return f"xnn_{stem.replace('-', '_')}_"


def _selection_for(model: Model, selection: Selection) -> Selection:
    """Narrow the selection to what this one model uses."""
    offer = defaultdict(list)
    for kernel in selection.kernels:
        offer[kernel.key].append(kernel)
    kernel_types = serving_kernels(model.summary.ops, offer)
    products = arithmetic_of_products(model.summary.ops)
    return replace(
        selection, kernels=tuple(kernel_types), kernel_types=kernel_types, products=products
    )


def _sized_symbols(debug_file: bytes) -> Iterator[_SizedSymbol]:
    """Give each symbol that takes room in the library's file."""
    elf: Any = ELFFile(io.BytesIO(debug_file))
    section_names = [section.name for section in elf.iter_sections()]
    current_file = ""
    # Functions that the linker folded into one share an address, and must be counted once.
    counted_addresses = set()
    for table in elf.iter_sections("SHT_SYMTAB"):
        for symbol in table.iter_symbols():
            if symbol["st_info"]["type"] == "STT_FILE":
                # lld lists each file's local symbols after the file's own name.
                current_file = symbol.name
            elif _takes_room(symbol, section_names) and symbol["st_value"] not in counted_addresses:
                counted_addresses.add(symbol["st_value"])
                is_local = symbol["st_info"]["bind"] == "STB_LOCAL"
                yield _SizedSymbol(current_file if is_local else "", symbol.name, symbol["st_size"])


def _takes_room(symbol: Any, section_names: list[str]) -> bool:
    # An undefined or absolute symbol has a word in place of its section's number.
    section = symbol["st_shndx"]
    if not symbol["st_size"] or not isinstance(section, int):
        return False
    # Variables that start as zero exist only in memory.
    return not section_names[section].endswith("bss")
