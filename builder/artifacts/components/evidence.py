"""Tells from a binary's source paths and symbols which projects it holds."""

import io
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from elftools.elf.elffile import ELFFile

from builder.artifacts.components.line_tables import linked_source_files
from builder.toolchain.platforms import Platform

OUR_CODE = "tflite-builder"
CUSTOM_OPS = "custom-ops"

_OUR_FOLDERS = "bindings|delegate|kernels|matrices|platforms|runtime|selection|vector"

# A file belongs to the first project whose pattern is found in its path.
_PATH_PATTERNS = {
    CUSTOM_OPS: r"^(selection|tflite_builder)/custom_ops/",
    OUR_CODE: rf"^({_OUR_FOLDERS}|tflite_builder|external/slim)/",
    "tensorflow": r"^(tensorflow|third_party)/",
    "ruy": r"^external/image/sources/ruy-",
    "pybind11": r"^external/image/pypi/headers/pybind11/",
    "numpy": r"^external/image/(targets/.*/numpy-|python-headers/numpy/)",
    "python": r"^external/image/(targets|python-headers)/",
    "openjdk": r"^external/image/bazel/lib/jvm/",
}
_PYTHON_HEADERS = r"external/image/.*/include/python([\d.]+)/"
# Any other repository of Bazel's is a project. TensorFlow's own rules use these names for ours.
_REPOSITORY = r"^external/([^/]+)/"
_PINS_BY_REPOSITORY = {
    "FP16": "fp16",
    "FXdiv": "fxdiv",
    "XNNPACK": "xnnpack",
    "arm_neon_2_x86_sse": "neon2sse",
    "com_google_absl": "abseil",
    "eigen_archive": "eigen",
    "farmhash_archive": "farmhash",
}
# These paths are those of the image, or of the machine on which the toolchain itself was built.
_TOOLCHAIN_PATTERNS = {
    "libc++": r"/c\+\+/v1/|/libcxx(abi)?/",
    "libstdc++": r"/include/([\w-]+/)?c\+\+/|/libstdc\+\+-v3/",
    "libgcc": r"/libgcc/|/work/(build/)?gcc/",
    "libunwind": r"/libunwind/",
    "compiler-rt": r"/compiler-rt/",
    "clang": r"/clang/[\d.]+/include/",
    "bionic": r"^/opt/ndk/.*/sysroot/|(^|/)bionic/",
    "glibc": r"/sysroot/usr/include/",
}

# Symbols show what has no line table: data, prebuilt code, and an AOT library.
_IN_NAMESPACE = r"_Z(T[VIS]|GV)?Z?N?K?"
_SYMBOL_PATTERNS = {
    "ruy": rf"{_IN_NAMESPACE}3ruy",
    "eigen": rf"{_IN_NAMESPACE}(5Eigen|18TfliteBuilderEigen)",
    "gemmlowp": rf"{_IN_NAMESPACE}8gemmlowp",
    "flatbuffers": rf"{_IN_NAMESPACE}11flatbuffers",
    "cpuinfo": r"cpuinfo_",
}
_LINUX_SYMBOL_PATTERNS = {
    "libstdc++": rf"{_IN_NAMESPACE}St",
    "libgcc": r"(__do_global_dtors_aux|_Unwind_Resume)$",
    "glibc": r"_init$",
}
_ANDROID_SYMBOL_PATTERNS = {"libc++": rf"{_IN_NAMESPACE}St"}
_ZIG_SYMBOL_PATTERNS = _ANDROID_SYMBOL_PATTERNS | {
    "libunwind": r"__unw_",
    "compiler-rt": r"__(aeabi_\w*div\w*|[a-z]+[sdth][if][234]?)$",
}

# These take a symbol's name and section from its entry, for each width of address.
_SYMBOL_LAYOUTS = {32: "<I10xH", 64: "<I2xH16x"}


@dataclass(frozen=True)
class Evidence:
    projects: set[str]
    python: str | None  # An extension module was compiled with the headers of this Python.
    is_complete: bool  # The library has line tables, and each file in them has a known owner.


def examine_library(debug_symbols: bytes, platform: Platform) -> Evidence:
    elf = ELFFile(io.BytesIO(debug_symbols))
    paths = linked_source_files(elf)
    owners = set(map(project_of, paths))
    projects = {owner for owner in owners if owner}
    if platform.system == "musl":
        # A root keeps its C library's headers in the same place, whichever library that is.
        projects = {"musl" if project == "glibc" else project for project in projects}
    projects |= _projects_of_symbols(_defined_symbols(elf), platform)
    python = re.search(_PYTHON_HEADERS, "\n".join(paths))
    return Evidence(
        projects, python[1] if python else None, is_complete=bool(owners) and None not in owners
    )


def projects_in_archive(archive: bytes, platform: Platform) -> set[str]:
    """Our toolchains give each function that an object defines a section with its name."""
    functions = re.findall(rb"\.text\.(_Z\w+)\0", archive)
    return _projects_of_symbols(functions, platform)


def project_of(path: str) -> str | None:
    # A generated or edited file lies where its source would, under Bazel's output folder.
    path = re.sub(r"^bazel-out/[^/]+/bin/", "", path)
    if project := _first_match(_PATH_PATTERNS, path):
        return project
    if repository := re.match(_REPOSITORY, path):
        return _PINS_BY_REPOSITORY.get(repository[1], repository[1])
    return _first_match(_TOOLCHAIN_PATTERNS, path)


def _first_match(patterns: dict[str, str], path: str) -> str | None:
    return next((name for name, pattern in patterns.items() if re.search(pattern, path)), None)


def _projects_of_symbols(symbols: Iterable[bytes], platform: Platform) -> set[str]:
    lines = b"\n".join(symbols).decode(errors="replace")
    system_patterns = _ANDROID_SYMBOL_PATTERNS if platform.is_android else _LINUX_SYMBOL_PATTERNS
    if platform.zig_root and not platform.sysroot:
        system_patterns = _ZIG_SYMBOL_PATTERNS
    return {
        project
        for project, pattern in (_SYMBOL_PATTERNS | system_patterns).items()
        if re.search(f"^{pattern}", lines, re.MULTILINE)
    }


def _defined_symbols(elf: Any) -> Iterator[bytes]:
    """Read only the names, which is many times faster than having pyelftools parse each entry."""
    for table in elf.iter_sections("SHT_SYMTAB"):
        names = table.stringtable.data()
        for name, section in struct.iter_unpack(_SYMBOL_LAYOUTS[elf.elfclass], table.data()):
            # Undefined symbols and the names of source files lie in no section.
            if 0 < section < elf.num_sections():
                yield names[name : names.index(b"\0", name)]
