"""Checks on a Python wheel."""

import base64
import csv
import hashlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from builder.formats.checks import Check, verdict
from builder.support.errors import InputError
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit import libraries as native
from builder.verify.audit.archive import Members
from builder.verify.audit.manylinux import oldest_glibc, parse_platform_tag


def wheel_tags(filename: str) -> list[Tag]:
    try:
        return sorted(parse_wheel_filename(filename)[3], key=str)
    except InvalidWheelFilename as error:
        raise InputError(
            f"{filename} is not named as a wheel must be, and its name is what pip goes by.",
            "Restore its name: NAME-VERSION-PYTHON-ABI-PLATFORM.whl.",
        ) from error


def record_hash(content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest())
    return f"sha256={digest.rstrip(b'=').decode()}"


def audit_wheel(filename: str, members: Members) -> list[Check]:
    promises = [parse_platform_tag(tag.platform) for tag in wheel_tags(filename)]
    platform = PLATFORMS.get(f"linux-{promises[0][1]}")
    libraries, readable = native.read_libraries(members)
    needs = oldest_glibc(libraries.values())
    return [
        verdict(
            "wheel contents", [*_record_problems(members), *_module_problems(members, libraries)]
        ),
        readable,
        native.check_machine(libraries, lambda _: platform),
        verdict(
            "manylinux tag",
            (
                f"the tag promises glibc 2.{promised}, and the binary needs 2.{needs}"
                for promised, _ in promises
                if promised is not None and max(promised, 17) < needs
            ),
            f"needs glibc 2.{needs}",
        ),
        *native.check_linux_imports(libraries, host_provides=("Py", "_Py")),
    ]


def _record_problems(members: Members) -> Iterator[str]:
    record = next((name for name in members if name.endswith(".dist-info/RECORD")), None)
    if record is None:
        yield "there is no RECORD"
        return
    try:
        rows = list(csv.reader(members[record].decode(errors="replace").splitlines()))
    except csv.Error:
        rows = []
    listed = {row[0]: row[1] for row in rows if len(row) == 3}
    for name in sorted({*listed, *members} - {record}):
        if name not in members:
            if not name.endswith("/"):
                yield f"{name} is in RECORD and not in the wheel"
        elif listed.get(name) != record_hash(members[name]):
            yield f"{name} does not match RECORD"


def _module_problems(members: Members, libraries: native.Libraries) -> Iterator[str]:
    if not any(name.endswith("/interpreter.py") for name in members):
        yield "there is no interpreter.py"
    entry_points = {
        f"PyInit_{PurePosixPath(name).name.partition('.')[0]}" in elf.exports
        for name, elf in libraries.items()
    }
    if libraries and True not in entry_points:
        yield "no library exports the PyInit function that its name calls for"
