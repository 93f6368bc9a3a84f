"""Checks that a Linux system can load an artifact's libraries."""

from collections.abc import Iterator, Sequence

from builder.formats.checks import Check
from builder.verify.audit import system_symbols
from builder.verify.audit.findings import Finding, judge_findings, some_of
from builder.verify.audit.libraries import (
    LARGE_PAGES,
    Libraries,
    misaligned_segments,
    skipped_for_no_library,
)
from builder.verify.audit.loading import Installation, Loading
from builder.verify.audit.manylinux import unpromised_system_libraries
from builder.verify.audit.systems import Libc, libc_of

# On these machines, glibc takes a library with no PT_GNU_STACK to want an executable stack.
_EXECUTABLE_BY_DEFAULT = ("EM_X86_64", "EM_386", "EM_ARM", "EM_S390")


def load_on_linux(libraries: Libraries, entry_points: Sequence[str] = ()) -> Loading:
    """Load libraries that promise no certain system, and that their user puts in place."""
    return Loading(libraries, Installation(unpromised_system_libraries(), entry_points))


def check_linux(libraries: Libraries) -> list[Check]:
    return check_loading(load_on_linux(libraries))


def check_loading(
    loading: Loading, libc: Libc | None = None, host_prefixes: tuple[str, ...] = ()
) -> list[Check]:
    """`libc` is the one promised. The loading program has the symbols with `host_prefixes`."""
    libraries, optional = loading.libraries, loading.optional
    if not libraries:
        return [skipped_for_no_library(name) for name in ("system libraries", "undefined symbols")]
    dependencies = [
        *_wrong_libc(libraries, libc),
        *_programs(libraries),
        *loading.dependency_findings(),
    ]
    checks = [
        judge_findings("system libraries", dependencies, optional),
        _check_symbols(loading, host_prefixes),
    ]
    # musl pays no heed to what a library says of the stack.
    if for_glibc := {name: each for name, each in libraries.items() if libc_of(each) != "musl"}:
        checks.append(judge_findings("executable stack", _executable_stacks(for_glibc), optional))
    # Of the machines that run Linux, only arm64 ones such as the Raspberry Pi 5 have 16 KB pages.
    if arm64 := {name: each for name, each in libraries.items() if each.machine == "EM_AARCH64"}:
        checks.append(judge_findings(LARGE_PAGES, misaligned_segments(arm64), optional))
    return checks


def _wrong_libc(libraries: Libraries, promised: Libc | None) -> Iterator[Finding]:
    for name, library in libraries.items():
        libc = libc_of(library)
        if libc == "Bionic":
            yield Finding(name, "is for Android, not Linux")
        elif libc and promised and libc != promised:
            yield Finding(name, f"is linked against {libc}, not {promised}")


def _programs(libraries: Libraries) -> Iterator[Finding]:
    for name, library in libraries.items():
        if library.is_program and libc_of(library) == "glibc":
            yield Finding(name, "is linked as a program, so glibc 2.30 and later refuse to load it")


def _check_symbols(loading: Loading, host_prefixes: tuple[str, ...]) -> Check:
    has_musl = any(libc_of(library) == "musl" for library in loading.libraries.values())
    detail = "musl has no versions, so plain C names are taken to be its own" if has_musl else None
    return loading.judge_symbols(_undefined_symbols(loading, host_prefixes), detail)


def _undefined_symbols(loading: Loading, host_prefixes: tuple[str, ...]) -> Iterator[Finding]:
    libraries = loading.libraries
    preloaded = set[str]().union(*(libraries[each].exports for each in loading.preloaded))
    libcs = {path: libc_of(library) for path, library in libraries.items()}
    cxx_has_versions = {
        path: bool(library.newest_required("GLIBCXX")) for path, library in libraries.items()
    }
    for path, symbols, system_libraries in loading.imports_left_to_the_system():
        patterns = system_symbols.patterns_of(system_libraries, cxx_has_versions[path])
        missing = []
        left_to_luck = []
        for symbol in symbols:
            name = symbol.name
            if name.startswith(host_prefixes) or any(each.match(name) for each in patterns):
                continue
            is_plain_c = not symbol.version and system_symbols.may_be_in_libc(name)
            if is_plain_c and libcs[path] == "musl":
                continue
            is_likely = name in preloaded or system_symbols.is_usually_loaded(name)
            if is_likely or (is_plain_c and libcs[path] is None):
                left_to_luck.append(name)
            else:
                missing.append(name)
        if missing:
            yield Finding(path, f"needs {some_of(missing)}, which nothing provides")
        if left_to_luck:
            text = f"leaves {some_of(left_to_luck)} to a library that it does not link"
            yield Finding(path, text, is_fatal=False)


def _executable_stacks(libraries: Libraries) -> Iterator[Finding]:
    consequence = "so glibc 2.41 and later refuse to load it"
    for name, library in libraries.items():
        if library.wants_executable_stack:
            yield Finding(name, f"asks for an executable stack, {consequence}")
        elif library.wants_executable_stack is None and library.machine in _EXECUTABLE_BY_DEFAULT:
            yield Finding(
                name, f"has no PT_GNU_STACK, which means an executable one, {consequence}"
            )
