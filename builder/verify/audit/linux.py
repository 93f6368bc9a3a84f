"""Checks that a Linux system can provide all that a library imports."""

import re
from collections.abc import Iterator

from builder.formats.checks import Check, verdict
from builder.verify.audit.elf import Elf, ImportedSymbol
from builder.verify.audit.libraries import (
    Libraries,
    bundled_exports,
    check_system_libraries,
    skipped_for_no_library,
)
from builder.verify.audit.manylinux import system_libraries

# These are the mangled names that libstdc++ owns.
_CXX_RUNTIME = re.compile(
    # It supports exceptions, casts and initialisation.
    r"__(cxa_|gxx_|dynamic_cast|once_)"
    # It defines the operators new and delete.
    r"|_Z(nw|na|dl|da)"
    # It owns the namespaces std, __cxxabiv1 and __gnu_cxx.
    r"|_Z(T[ISTV]|T[hv][n0-9_]+)?(NK?)?(S[abdiost]|10__cxxabiv1|9__gnu_cxx)"
    # It holds the type_info of each built-in type.
    r"|_ZT[IS](PK?)?[a-z]$"
)


def check_linux(libraries: Libraries, host_prefixes: tuple[str, ...] = ()) -> list[Check]:
    """Check the imports. The program that loads a library provides those with `host_prefixes`."""
    if not libraries:
        return [
            skipped_for_no_library("system libraries"),
            skipped_for_no_library("undefined symbols"),
        ]
    return [
        check_system_libraries(libraries, system_libraries()),
        verdict("undefined symbols", _undefined_symbols(libraries, host_prefixes)),
    ]


def _undefined_symbols(libraries: Libraries, host_prefixes: tuple[str, ...]) -> Iterator[str]:
    for name, library in libraries.items():
        bundled = bundled_exports(library, libraries)
        for symbol in library.imports:
            if symbol.is_weak or symbol.name in bundled or symbol.name.startswith(host_prefixes):
                continue
            if not _comes_from_the_system(symbol, library):
                yield f"nothing provides {symbol.name}, which {name} needs"


def _comes_from_the_system(symbol: ImportedSymbol, user: Elf) -> bool:
    # The system's libraries version every symbol, so an import with no version is not theirs.
    if symbol.version:
        return True
    # But some cross toolchains, such as the one behind PyPI's aarch64 wheels, link against a
    # libstdc++ that has no versions. Then only the name tells.
    has_unversioned_cxx = "libstdc++.so.6" in user.needed and not user.newest_required("GLIBCXX")
    return has_unversioned_cxx and bool(_CXX_RUNTIME.match(symbol.name))
