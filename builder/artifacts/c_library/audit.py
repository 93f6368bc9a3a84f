"""Checks a C library without running it."""

from collections.abc import Sequence

from builder.artifacts.c_library.static_audit import audit_static_library, own_static_library
from builder.formats.checks import Check, not_checked
from builder.formats.op_list import find_op_list
from builder.toolchain.platforms import (
    PLATFORMS,
    Platform,
    platform_named_in,
    platform_with_machine,
)
from builder.verify.audit.android import check_android
from builder.verify.audit.architectures import Architecture, architecture_named_in
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import check_c_exports, check_headers, runtime_libraries
from builder.verify.audit.libraries import (
    Libraries,
    check_machine,
    check_other_systems,
    has_library_files,
    read_libraries,
)
from builder.verify.audit.linux import check_loading, load_on_linux
from builder.verify.audit.runtimes import libraries_with_a_runtime
from builder.verify.audit.systems import libc_of

# A library that exports names like these is for Java, Python or C++, or it is a delegate.
_OTHER_INTERFACES = ("Java_", "PyInit_", "_ZN6tflite", "LiteRt", "tflite_plugin_", "TfLiteGpu")


def audit_c_library(filename: str, members: Members) -> list[Check]:
    if archive := own_static_library(members):
        return audit_static_library(archive, members)
    claim = _claimed_platform(filename, members)
    is_named_for_elf = any(system in claim for system in ("linux", "android", "musl"))
    libraries, libraries_check = read_libraries(members, lambda _path: is_named_for_elf)
    if not has_library_files(members) and any(name.endswith(".a") for name in members):
        libraries_check = not_checked(libraries_check.name, "it has only static libraries")
    runtimes = libraries_with_a_runtime(members, libraries)

    optional: set[str] = set()
    if _is_for_android(claim, libraries):
        system_checks = check_android(libraries, c_library_min_sdk(members))
    else:
        loading = load_on_linux(libraries, entry_points=runtimes)
        optional = loading.optional
        # A bare extension module is given Python's symbols by the process that imports it.
        from_the_host = ("Py", "_Py") if _exports_any(libraries, ("PyInit_",)) else ()
        system_checks = check_loading(loading, "musl" if "musl" in claim else None, from_the_host)

    def promised(path: str) -> list[Architecture | None]:
        # An archive for several machines has a folder for each.
        return [architecture_named_in(path) or architecture_named_in(claim)]

    return [
        libraries_check,
        *check_other_systems(members, libraries),
        check_machine(libraries, promised, optional),
        *system_checks,
        _check_api(members, libraries, runtimes),
        check_headers(members),
    ]


def c_library_platform(filename: str, members: Members, libraries: Libraries) -> Platform | None:
    """Go by the archive's op list, or else by its name, or else by the code inside it."""
    op_list = find_op_list(members)
    if op_list and op_list.platforms:
        return PLATFORMS.get(op_list.platforms[0])

    system = "linux"
    if _is_for_android(filename.lower(), libraries):
        system = "android"
    elif any(libc_of(library) == "musl" for library in libraries.values()):
        system = "musl"
    with_machine = (platform_with_machine(each.machine, system) for each in libraries.values())
    return platform_named_in(filename, system) or next(filter(None, with_machine), None)


def c_library_min_sdk(members: Members) -> int | None:
    """A C library has no manifest, so only one with our op list states an API level."""
    op_list = find_op_list(members)
    return op_list.min_sdk if op_list else None


def _claimed_platform(filename: str, members: Members) -> str:
    """Return the text that says which platform the archive is for, if any does."""
    op_list = find_op_list(members)
    return (op_list.platforms[0] if op_list and op_list.platforms else filename).lower()


def _is_for_android(claim: str, libraries: Libraries) -> bool:
    if any(system in claim for system in ("android", "linux", "musl-")):
        return "android" in claim
    return any(libc_of(library) == "Bionic" for library in libraries.values())


def _check_api(members: Members, libraries: Libraries, runtimes: Sequence[str]) -> Check:
    """Ask for the C API only if the artifact claims it, or has no other use."""
    is_claimed = bool(runtime_libraries(libraries)) or any(
        name.endswith("/c_api.h") or "tensorflowlite_c." in name for name in members
    )
    if not is_claimed and (runtimes or _exports_any(libraries, _OTHER_INTERFACES)):
        return not_checked("C API", "the library offers another interface, or is a delegate")
    return check_c_exports(libraries)


def _exports_any(libraries: Libraries, starts: tuple[str, ...]) -> bool:
    return any(name.startswith(starts) for each in libraries.values() for name in each.exports)
