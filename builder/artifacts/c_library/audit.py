"""The static checks on a C library."""

from builder.formats.checks import Check
from builder.formats.op_list import find_op_list
from builder.toolchain.platforms import PLATFORMS, Platform, platform_named_in
from builder.verify.audit import libraries as native
from builder.verify.audit.android import check_android, is_bionic
from builder.verify.audit.archive import Members
from builder.verify.audit.headers import check_c_exports, check_headers


def audit_c_library(filename: str, members: Members) -> list[Check]:
    libraries, readable = native.read_libraries(members)
    platform, listed = c_library_platform(filename, members, libraries), find_op_list(members)
    for_android = platform is not None and platform.system == "android"
    return [
        readable,
        native.check_machine(libraries, lambda _: platform),
        *(
            check_android(libraries, listed.min_sdk if listed else None)
            if for_android
            else native.check_linux_imports(libraries)
        ),
        check_c_exports(libraries),
        check_headers(members),
    ]


def c_library_platform(
    filename: str, members: Members, libraries: native.Libraries
) -> Platform | None:
    """What its op list or its name promises, or failing those, what its library is."""
    if (listed := find_op_list(members)) and listed.platforms:
        return PLATFORMS.get(listed.platforms[0])
    looks_android = "android" in filename.lower() or any(map(is_bionic, libraries.values()))
    system = "android" if looks_android else "linux"
    machines = {elf.machine for elf in libraries.values()}
    candidates = (p for p in PLATFORMS.values() if p.system == system and p.elf_machine in machines)
    return platform_named_in(filename, system) or next(candidates, None)
