"""Checks a wheel without running it."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from builder.artifacts.wheel.record import record_problems
from builder.formats.checks import Check, verdict
from builder.support.errors import InputError
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import Members
from builder.verify.audit.elf import Elf
from builder.verify.audit.libraries import Libraries, check_machine, read_libraries
from builder.verify.audit.linux import check_linux
from builder.verify.audit.manylinux import (
    OLDEST_GLIBC,
    PlatformTag,
    oldest_glibc,
    parse_platform_tag,
)

# An extension does not link against Python. The process that imports it provides these symbols.
_PYTHON_SYMBOL_PREFIXES = ("Py", "_Py")


def wheel_tags(filename: str) -> list[Tag]:
    try:
        _name, _version, _build, tags = parse_wheel_filename(filename)
    except InvalidWheelFilename as error:
        raise InputError(
            f"{filename} is not named as a wheel must be, and its name is what pip goes by.",
            "Restore its name: NAME-VERSION-PYTHON-ABI-PLATFORM.whl.",
        ) from error
    return sorted(tags, key=str)


def audit_wheel(filename: str, members: Members) -> list[Check]:
    platform_tags = [parse_platform_tag(tag.platform) for tag in wheel_tags(filename)]
    platform = PLATFORMS.get(f"linux-{platform_tags[0].arch}")
    libraries, libraries_check = read_libraries(members)
    content_problems = [*record_problems(members), *_module_problems(members, libraries)]
    return [
        verdict("wheel contents", content_problems),
        libraries_check,
        check_machine(libraries, lambda _path: platform),
        _check_manylinux_tags(platform_tags, libraries),
        *check_linux(libraries, host_prefixes=_PYTHON_SYMBOL_PREFIXES),
    ]


def _check_manylinux_tags(tags: Sequence[PlatformTag], libraries: Libraries) -> Check:
    needed = oldest_glibc(libraries.values())
    problems = []
    for tag in tags:
        # A tag from before OLDEST_GLIBC is held only to that, since `needed` is never lower.
        if tag.glibc is not None and max(tag.glibc, OLDEST_GLIBC) < needed:
            promise = f"the tag promises glibc 2.{tag.glibc}"
            problems.append(f"{promise}, and the binary needs 2.{needed}")
    return verdict("manylinux tag", problems, f"needs glibc 2.{needed}")


def _module_problems(members: Members, libraries: Libraries) -> Iterator[str]:
    if not any(name.endswith("/interpreter.py") for name in members):
        yield "there is no interpreter.py"
    if libraries and not any(_is_importable(path, library) for path, library in libraries.items()):
        yield "no library exports the PyInit function that its name calls for"


def _is_importable(path: str, library: Elf) -> bool:
    module_name = PurePosixPath(path).name.partition(".")[0]
    return f"PyInit_{module_name}" in library.exports
