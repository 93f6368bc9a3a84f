"""Checks a jar without running it."""

from builder.formats.checks import Check, not_checked
from builder.verify.audit.architectures import architecture_named_in
from builder.verify.audit.archive import Members
from builder.verify.audit.findings import some_of
from builder.verify.audit.java import check_java, excuse_api_only
from builder.verify.audit.libraries import check_machine, check_other_systems, read_libraries
from builder.verify.audit.linux import check_linux
from builder.verify.audit.systems import libc_of


def audit_jar(members: Members) -> list[Check]:
    libraries, libraries_check = read_libraries(members, must_be_elf=_is_named_for_linux)
    for_linux = {
        name: library
        for name, library in libraries.items()
        if libc_of(library) != "Bionic" or _is_named_for_linux(name)
    }
    checks = [
        excuse_api_only(libraries_check, members, members),
        *check_other_systems(members, libraries),
        check_machine(libraries, lambda path: [architecture_named_in(path)]),
        *check_linux(for_linux),
        *check_java(members, libraries, api_bundled=True, newest_java=None),
    ]
    if for_android := sorted(libraries.keys() - for_linux.keys()):
        why = f"a jar is audited for Linux, and Android needs an AAR ({some_of(for_android)})"
        checks.append(not_checked("Android library", why))
    return checks


def _is_named_for_linux(path: str) -> bool:
    return "linux" in path.lower() and "android" not in path.lower()
