"""Checks a jar without running it."""

from builder.formats.checks import Check
from builder.toolchain.platforms import platform_named_in
from builder.verify.audit.archive import Members
from builder.verify.audit.java import check_java
from builder.verify.audit.libraries import check_machine, read_libraries
from builder.verify.audit.linux import check_linux


def audit_jar(members: Members) -> list[Check]:
    libraries, libraries_check = read_libraries(members)
    return [
        libraries_check,
        check_machine(libraries, lambda path: platform_named_in(path, "linux")),
        *check_linux(libraries),
        *check_java(members, libraries, api_bundled=True, newest_java=None),
    ]
