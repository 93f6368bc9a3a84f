"""Finds the shared libraries in an artifact, and makes the checks that suit every system."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import PurePosixPath

from builder.formats.checks import Check, skipped, verdict
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.audit.elf import Elf, UnreadableElfError, read_elf
from builder.verify.audit.work_limit import WorkLimit

# The keys are paths inside the artifact.
Libraries = Mapping[str, Elf]

_SHARED_LIBRARY = re.compile(r"\.so(\.\d+)*$")


def read_libraries(members: Members) -> tuple[Libraries, Check]:
    """Return the libraries that can be read, and a check that fails if any cannot."""
    libraries = {}
    problems = []
    limit = WorkLimit()
    for name, content in members.items():
        if _SHARED_LIBRARY.search(name):
            try:
                libraries[name] = read_elf(content, limit)
            except UnreadableElfError as error:
                problems.append(f"{name} is not a readable ELF library ({error})")
    if not libraries and not problems:
        problems.append("there is no shared library inside")
    return libraries, verdict("native libraries", problems, ", ".join(libraries))


def readable_libraries(members: Members) -> Libraries:
    """Leave out any damaged library in silence, because the audit has already reported it."""
    libraries, _check = read_libraries(members)
    return libraries


def skipped_for_no_library(check_name: str) -> Check:
    return skipped(check_name, "no library could be read")


def check_machine(libraries: Libraries, promised: Callable[[str], Platform | None]) -> Check:
    """Compare each library with the platform that `promised` gives for its path."""
    if not libraries:
        return skipped_for_no_library("machine")
    problems = []
    for name, library in libraries.items():
        platform = promised(name)
        if platform and library.machine != platform.elf_machine:
            machine = library.machine.removeprefix("EM_")
            problems.append(f"{name} is for {machine}, not {platform.arch}")
    return verdict("machine", problems)


def check_system_libraries(libraries: Libraries, on_the_system: Collection[str]) -> Check:
    return verdict("system libraries", _missing_dependencies(libraries, on_the_system))


def bundled_exports(user: Elf, libraries: Libraries) -> set[str]:
    """Collect the exports of the libraries that `user` needs and that ship beside it."""
    exports: set[str] = set()
    for needed in user.needed:
        for dependency in _bundled_copies(needed, user, libraries):
            exports |= dependency.exports
    return exports


def _missing_dependencies(libraries: Libraries, on_the_system: Collection[str]) -> Iterator[str]:
    for name, library in libraries.items():
        for needed in library.needed:
            if needed not in on_the_system and not _bundled_copies(needed, library, libraries):
                yield f"{name} needs {needed}, which is neither a system library nor inside"


def _bundled_copies(needed: str, user: Elf, libraries: Libraries) -> list[Elf]:
    # An artifact may hold several architectures, and only the user's own can be loaded with it.
    return [
        library
        for name, library in libraries.items()
        if library.machine == user.machine and needed in (library.soname, PurePosixPath(name).name)
    ]
