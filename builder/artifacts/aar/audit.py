"""The static checks on an AAR."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree

from builder.formats.checks import Check, verdict
from builder.formats.op_list import find_op_list
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.verify.audit import libraries as native
from builder.verify.audit.android import check_android
from builder.verify.audit.archive import Members, read_archive
from builder.verify.audit.headers import check_headers
from builder.verify.audit.java import audit_classes

_MIN_SDK = "{http://schemas.android.com/apk/res/android}minSdkVersion"


def audit_aar(filename: str, members: Members) -> list[Check]:
    libraries, readable = native.read_libraries(members)
    min_sdk, listed = aar_min_sdk(members), find_op_list(members)
    classes: Members = {}
    for name in members:
        if name == "classes.jar" or re.fullmatch(r"libs/[^/]+\.jar", name):
            classes |= read_archive(members[name], f"{name} in {filename}")
    return [
        verdict("AAR layout", _layout_problems(members, libraries, min_sdk)),
        readable,
        native.check_machine(libraries, aar_platform),
        *check_android(libraries, min_sdk),
        *audit_classes(
            classes, libraries, api_bundled=listed.api != "split" if listed else None, newest_java=8
        ),
        check_headers(members),
    ]


def aar_platform(library: str) -> Platform | None:
    return PLATFORMS.get(f"android-{PurePosixPath(library).parent.name}")


def aar_min_sdk(members: Members) -> int | None:
    """None if the manifest is missing or unreadable. Android's own default is 1."""
    text = members.get("AndroidManifest.xml", b"")
    try:
        # A manifest has no use for entities, and they can expand without end.
        manifest = ElementTree.fromstring(b"" if b"<!ENTITY" in text else text)
        return next((int(uses.get(_MIN_SDK, 1)) for uses in manifest.iter("uses-sdk")), 1)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None


def _layout_problems(
    members: Members, libraries: native.Libraries, min_sdk: int | None
) -> Iterator[str]:
    if min_sdk is None:
        yield "AndroidManifest.xml is missing or unreadable"
    by_abi: defaultdict[str, set[str]] = defaultdict(set)
    for path in map(PurePosixPath, libraries):
        if len(path.parts) != 3 or path.parts[0] != "jni" or not aar_platform(str(path)):
            yield f"{path} is not in a jni/ABI folder, so no app would get it"
        else:
            by_abi[path.parent.name].add(path.name)
    everywhere = {name for names in by_abi.values() for name in names}
    for abi, names in by_abi.items():
        yield from (f"{abi} lacks {name}" for name in sorted(everywhere - names))
