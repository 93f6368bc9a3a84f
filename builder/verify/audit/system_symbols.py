"""Recognises, by name, the symbols that Linux's own libraries provide with no version.

Most imports from the system have a version, which says where they come from. The rest are from a
library that has no versions, or from one that the linker was not shown.
"""

import re
from collections.abc import Collection, Iterator

from builder.verify.audit.dynamic_section import RequiredVersion
from builder.verify.audit.elf import Elf

_CXX_RUNTIME = (
    # It supports exceptions, casts and initialisation.
    r"__(cxa_|gxx_|dynamic_cast|once_|aeabi_(atexit|vec_))"
    # It defines the operators new and delete.
    r"|_Z(nw|na|dl|da)"
    # It owns the namespaces std, __cxxabiv1 and __gnu_cxx.
    r"|_Z(T[ISTV]|T[hv][n0-9_]{1,20})?(NK?)?(S[abdiost]|10__cxxabiv1|9__gnu_cxx)"
    # It holds the type_info of each built-in type.
    r"|_ZT[IS](PK?)?[a-z]$"
)
_MATHS = (
    r"(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?"
    r"|[lt]gamma|ceil|floor|trunc|l{0,2}(round|rint)|nearbyint|fmod|remainder|fabs|fma|fmax|fmin"
    r"|nextafter|frexp|ldexp|modf|scalbn|copysign|nan)[fl]?$|fe[gs]et(round|env)$"
)
_THREADS = r"pthread_|sem_(init|destroy|post|(try|timed)?wait)$"
_DYNAMIC_LOADING = r"dl(open|close|sym|error|addr)$"

_PATTERNS_BY_LIBRARY = {
    # Some cross toolchains, such as the one behind PyPI's Arm wheels, have no versions in these.
    "libstdc++.so.6": _CXX_RUNTIME,
    "libgcc_s.so.1": r"_Unwind_|__(aeabi|gnu|emutls)_|__[a-z]{2,12}[sdtxh][ifc][234]?$",
    "libatomic.so.1": r"__atomic_",
    # These never have versions, or have them only for their newer symbols.
    "libz.so.1": r"adler32|crc32|(de|in)flate|(un)?compress|gz|z(lib|Error)|get_crc_table",
    "libexpat.so.1": r"XML_",
    "libGL.so.1": r"gl[A-Z]",
    "libX11.so.6": r"_?X",
    "libXext.so.6": r"X|DPMS",
    "libXrender.so.1": r"XRender",
    "libICE.so.6": r"Ice",
    "libSM.so.6": r"Sm[cs]",
    "libglib-2.0.so.0": r"g_|glib_",
    "libgobject-2.0.so.0": r"g_",
    "libgthread-2.0.so.0": r"g_thread_",
}
_COMPILED_PATTERNS = {name: re.compile(pattern) for name, pattern in _PATTERNS_BY_LIBRARY.items()}

# Python and the JVM load these parts of glibc, so a library that forgot to link them still loads.
_USUALLY_LOADED = re.compile(f"{_MATHS}|{_THREADS}|{_DYNAMIC_LOADING}")

# No C library has a C++ name, or a name of TensorFlow Lite or of what it is built from.
_SURELY_NOT_LIBC = re.compile(r"_Z|TfLite|LiteRt|xnn_|cpuinfo_|pthreadpool_")

# Compilers import these unasked. With no version on the import, only the name tells its age.
_SINGLE_THREADED = "__libc_single_threaded"
_IMPLIED_VERSIONS = {
    _SINGLE_THREADED: RequiredVersion("libc.so.6", "GLIBC_2.32", False),
    "_ZNSt7__cxx11": RequiredVersion("libstdc++.so.6", "GLIBCXX_3.4.21", False),
    "_ZSt28__throw_bad_array_new_lengthv": RequiredVersion(
        "libstdc++.so.6", "GLIBCXX_3.4.29", False
    ),
}


def patterns_of(system_libraries: Collection[str], cxx_has_versions: bool) -> list[re.Pattern[str]]:
    """Describe the names that these libraries provide with no version."""
    # Had the linker found a name in a libstdc++ that has versions, the import would have one.
    return [
        pattern
        for name, pattern in _COMPILED_PATTERNS.items()
        if name in system_libraries and not (name == "libstdc++.so.6" and cxx_has_versions)
    ]


def is_usually_loaded(symbol: str) -> bool:
    return symbol == _SINGLE_THREADED or bool(_USUALLY_LOADED.match(symbol))


def may_be_in_libc(symbol: str) -> bool:
    return not _SURELY_NOT_LIBC.match(symbol)


def implied_versions(library: Elf) -> Iterator[RequiredVersion]:
    names = [each.name for each in library.imports if not each.version and not each.is_weak]
    for start, version in _IMPLIED_VERSIONS.items():
        if version.library in library.needed and any(name.startswith(start) for name in names):
            yield version
