"""Finds the shared libraries in an artifact, and makes the checks that suit every system."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping

from builder.formats.checks import Check, not_checked, verdict
from builder.verify.audit.architectures import Architecture, architecture_name
from builder.verify.audit.archive import Members
from builder.verify.audit.elf import Elf, UnreadableElfError, read_elf
from builder.verify.audit.findings import Finding, judge_findings, some_of
from builder.verify.audit.systems import libraries_for_other_systems
from builder.verify.audit.work_limit import WorkLimit

# The keys are paths inside the artifact.
Libraries = Mapping[str, Elf]

NATIVE_LIBRARIES = "native libraries"
LARGE_PAGES = "16 KB pages"
LARGE_PAGE_BYTES = 16 * 1024

_SHARED_LIBRARY = re.compile(r"\.so(\.\d[\w.-]{0,40})?$")
_LONGEST_LINK = 255

# The checks search a library's bytes once, and its path many times.
_FILE_BYTES_PER_STEP = 2500
_PATH_CHARACTERS_PER_STEP = 2


def read_libraries(
    members: Members, must_be_elf: Callable[[str], bool] = lambda _path: False
) -> tuple[Libraries, Check]:
    """Return the libraries that can be read, and a check that fails if any cannot.

    A library for macOS or Windows is a fault only if `must_be_elf` says so of its path.
    """
    others = libraries_for_other_systems(members)
    problems = [f"{name} is for {system}" for name, system in others.items() if must_be_elf(name)]
    libraries = {}
    limit = WorkLimit()
    for name, content in members.items():
        if not _SHARED_LIBRARY.search(name) or name in others or _is_link(name, members):
            continue
        limit.spend(len(content) / _FILE_BYTES_PER_STEP + len(name) / _PATH_CHARACTERS_PER_STEP)
        try:
            libraries[name] = read_elf(content, limit)
        except UnreadableElfError as error:
            problems.append(f"{name} is not a readable ELF library ({error})")
    if not libraries and not problems:
        if others:
            return {}, not_checked(NATIVE_LIBRARIES, _why_not_read(others))
        problems.append("there is no shared library inside")
    return libraries, verdict(NATIVE_LIBRARIES, problems, some_of(libraries))


def readable_libraries(members: Members) -> Libraries:
    """Leave out any damaged library in silence, because the audit has already reported it."""
    libraries, _check = read_libraries(members)
    return libraries


def has_library_files(members: Members) -> bool:
    """Tell whether any file is named as a shared library, even one that cannot be read."""
    return any(map(_SHARED_LIBRARY.search, members)) or bool(libraries_for_other_systems(members))


def skipped_for_no_library(check_name: str) -> Check:
    return not_checked(check_name, "no library for this check could be read")


def check_other_systems(members: Members, libraries: Libraries) -> list[Check]:
    """Say so if the libraries that were read are only some of those in the artifact."""
    others = libraries_for_other_systems(members)
    return [not_checked("other systems", _why_not_read(others))] if others and libraries else []


def check_machine(
    libraries: Libraries,
    promised: Callable[[str], Collection[Architecture | None]],
    optional: Collection[str] = (),
) -> Check:
    """Compare each library with the architectures that `promised` gives for its path."""
    if not libraries:
        return skipped_for_no_library("machine")
    promises = [(name, each) for name in libraries for each in promised(name) if each]
    if not promises:
        found = some_of(sorted(set(map(architecture_name, libraries.values()))))
        return not_checked("machine", f"nothing says which it should be. The code is for {found}")

    def findings() -> Iterator[Finding]:
        for name, architecture in promises:
            if mismatch := architecture.mismatch(libraries[name]):
                yield Finding(name, mismatch)
            elif architecture.is_armv6 and libraries[name].arm is None:
                yield Finding(name, "does not record whether it needs ARMv7", is_fatal=False)

    return judge_findings("machine", findings(), optional)


def misaligned_segments(libraries: Libraries) -> Iterator[Finding]:
    for name, library in libraries.items():
        if not _suits_large_pages(library):
            yield Finding(name, "has a segment that is not aligned to 16 KB")


def _suits_large_pages(library: Elf) -> bool:
    return all(
        segment.alignment >= LARGE_PAGE_BYTES
        and (segment.address - segment.file_offset) % LARGE_PAGE_BYTES == 0
        for segment in library.load_segments
    )


def _is_link(name: str, members: Members) -> bool:
    """A zip archive keeps a symbolic link as a small file that holds the target's path."""
    if len(members[name]) > _LONGEST_LINK:
        return False
    target = posixpath.join(posixpath.dirname(name), members[name].decode(errors="replace"))
    return target != name and posixpath.normpath(target) in members


def _why_not_read(others: Mapping[str, str]) -> str:
    systems = " and ".join(sorted(set(others.values())))
    return f"the audit reads only ELF files, not those for {systems} ({some_of(others)})"
