"""Checks a C library without running it."""

from builder.formats.checks import Check
from builder.formats.op_list import find_op_list
from builder.toolchain.platforms import PLATFORMS, Platform, platform_named_in
from builder.verify.audit.android import check_android, is_for_android
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import check_c_exports, check_headers
from builder.verify.audit.libraries import Libraries, check_machine, read_libraries
from builder.verify.audit.linux import check_linux


def audit_c_library(filename: str, members: Members) -> list[Check]:
    libraries, libraries_check = read_libraries(members)
    platform = c_library_platform(filename, members, libraries)
    if platform and platform.is_android:
        system_checks = check_android(libraries, c_library_min_sdk(members))
    else:
        system_checks = check_linux(libraries)
    return [
        libraries_check,
        check_machine(libraries, lambda _path: platform),
        *system_checks,
        check_c_exports(libraries),
        check_headers(members),
    ]


def c_library_platform(filename: str, members: Members, libraries: Libraries) -> Platform | None:
    """Go by the archive's op list, or else by its name, or else by the code inside it."""
    op_list = find_op_list(members)
    if op_list and op_list.platforms:
        return PLATFORMS.get(op_list.platforms[0])

    looks_android = "android" in filename.lower() or any(map(is_for_android, libraries.values()))
    system = "android" if looks_android else "linux"
    if named := platform_named_in(filename, system):
        return named

    machines = {library.machine for library in libraries.values()}
    for platform in PLATFORMS.values():
        if platform.system == system and platform.elf_machine in machines:
            return platform
    return None


def c_library_min_sdk(members: Members) -> int | None:
    """A C library has no manifest, so only one with our op list states an API level."""
    op_list = find_op_list(members)
    return op_list.min_sdk if op_list else None
