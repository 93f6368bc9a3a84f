"""Checks on the shared libraries in any artifact."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath

from builder.formats.checks import Check, skipped, verdict
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.audit.elf import Elf, Import, UnreadableElfError, read_elf

Libraries = Mapping[str, Elf]

_SHARED_LIBRARY = re.compile(r"\.so(\.\d+)*$")

# The part of manylinux's list that a runtime might link.
_LINUX_SYSTEM_LIBRARIES = {
    *("libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libutil.so.1"),
    *("libgcc_s.so.1", "libstdc++.so.6", "libatomic.so.1", "libz.so.1", "libGL.so.1"),
    *("ld-linux-aarch64.so.1", "ld-linux-x86-64.so.2", "ld-linux-armhf.so.3", "ld-linux.so.2"),
}

# The mangled names that libstdc++ owns.
_CXX_RUNTIME = re.compile(
    r"__(cxa_|gxx_|dynamic_cast|once_)"
    r"|_Z(nw|na|dl|da)"  # new and delete
    r"|_Z(T[ISTV]|T[hv][n0-9_]+)?(NK?)?(S[abdiost]|10__cxxabiv1|9__gnu_cxx)"  # its namespaces
    r"|_ZT[IS](PK?)?[a-z]$"  # the type_info of a built-in type
)


def read_libraries(members: Members) -> tuple[dict[str, Elf], Check]:
    libraries, problems = {}, []
    for name, content in members.items():
        if _SHARED_LIBRARY.search(name):
            try:
                libraries[name] = read_elf(content)
            except UnreadableElfError as error:
                problems.append(f"{name} {error}")
    if not libraries and not problems:
        problems.append("there is no shared library inside")
    return libraries, verdict("native libraries", problems, ", ".join(libraries))


def unread(check: str) -> Check:
    return skipped(check, "no library could be read")


def check_machine(libraries: Libraries, claimed: Callable[[str], Platform | None]) -> Check:
    """`claimed` gives the platform that a library's folder, or the artifact's tag, promises."""
    if not libraries:
        return unread("machine")
    return verdict(
        "machine",
        (
            f"{name} is for {elf.machine.removeprefix('EM_')}, not {platform.arch}"
            for name, elf in libraries.items()
            if (platform := claimed(name)) and elf.machine != platform.elf_machine
        ),
    )


def check_linux_imports(libraries: Libraries, host_provides: tuple[str, ...] = ()) -> list[Check]:
    if not libraries:
        return [unread("system libraries"), unread("undefined symbols")]
    return [
        verdict("system libraries", foreign_dependencies(libraries, _LINUX_SYSTEM_LIBRARIES)),
        verdict(
            "undefined symbols",
            (
                f"nothing provides {symbol.name}, which {name} needs"
                for name, elf in libraries.items()
                for provided in [bundled_exports(elf, libraries)]
                for symbol in elf.imports
                if not (symbol.weak or _from_system(symbol, elf) or symbol.name in provided)
                and not symbol.name.startswith(host_provides)
            ),
        ),
    ]


def _from_system(symbol: Import, user: Elf) -> bool:
    """The system's libraries version every symbol, so an import with no version is not theirs.

    But some cross toolchains, such as the one behind PyPI's aarch64 wheels, link against a
    libstdc++ that has no versions. Then only the name tells.
    """
    if symbol.version:
        return True
    unversioned_cxx = "libstdc++.so.6" in user.needed and not user.newest("GLIBCXX")
    return unversioned_cxx and bool(_CXX_RUNTIME.match(symbol.name))


def foreign_dependencies(libraries: Libraries, system: set[str]) -> Iterator[str]:
    for name, elf in libraries.items():
        for needed in elf.needed:
            if needed not in system and not _bundled(needed, elf, libraries):
                yield f"{name} needs {needed}, which is neither a system library nor inside"


def bundled_exports(elf: Elf, libraries: Libraries) -> set[str]:
    """What the libraries that `elf` needs, and that ship beside it, export."""
    return {
        s
        for needed in elf.needed
        for other in _bundled(needed, elf, libraries)
        for s in other.exports
    }


def _bundled(needed: str, user: Elf, libraries: Libraries) -> list[Elf]:
    return [
        elf
        for name, elf in libraries.items()
        if elf.machine == user.machine and needed in (elf.soname, PurePosixPath(name).name)
    ]
