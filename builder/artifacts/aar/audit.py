"""Checks an AAR without running it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree

from builder.formats.checks import Check, verdict
from builder.formats.op_list import find_op_list
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.verify.audit.android import check_android
from builder.verify.audit.architectures import ANDROID_ABIS
from builder.verify.audit.archive import Members, read_nested_archives
from builder.verify.audit.c_api import check_headers
from builder.verify.audit.java import check_java, excuse_api_only
from builder.verify.audit.libraries import Libraries, check_machine, read_libraries

_MIN_SDK_ATTRIBUTE = "{http://schemas.android.com/apk/res/android}minSdkVersion"
_MIN_SDK_WHEN_UNSTATED = 1  # This is Android's own default.
_NEWEST_JAVA = 8

# A library in these folders is for the app's own build or for a DSP, and not for the loader.
_IS_DATA = re.compile(r"prefab/|assets/|res/raw/")


def audit_aar(filename: str, members: Members) -> list[Check]:
    installed = {name: content for name, content in members.items() if not _IS_DATA.match(name)}
    libraries, libraries_check = read_libraries(installed, must_be_elf=lambda _path: True)
    min_sdk = aar_min_sdk(members)
    op_list = find_op_list(members)
    # Only an AAR of ours says whether it is meant to hold the API classes.
    api_bundled = None if op_list is None else op_list.api != "split"
    classes = _files_in_jars(filename, members)
    return [
        verdict("AAR layout", _layout_problems(libraries, min_sdk)),
        excuse_api_only(libraries_check, members, classes),
        check_machine(libraries, lambda path: [ANDROID_ABIS.get(PurePosixPath(path).parent.name)]),
        *check_android(libraries, min_sdk),
        *check_java(classes, libraries, api_bundled=api_bundled, newest_java=_NEWEST_JAVA),
        check_headers(members),
    ]


def aar_platform(library_path: str) -> Platform | None:
    """Return the platform that a library's folder is named after, as in jni/arm64-v8a."""
    return PLATFORMS.get(f"android-{PurePosixPath(library_path).parent.name}")


def aar_min_sdk(members: Members) -> int | None:
    """Return the API level in the manifest, or None if the manifest is missing or unreadable."""
    manifest = members.get("AndroidManifest.xml")
    # A manifest has no use for entities, and they can expand without end.
    if manifest is None or b"<!ENTITY" in manifest:
        return None
    try:
        uses_sdk = next(ElementTree.fromstring(manifest).iter("uses-sdk"), None)
        if uses_sdk is None:
            return _MIN_SDK_WHEN_UNSTATED
        return int(uses_sdk.get(_MIN_SDK_ATTRIBUTE, _MIN_SDK_WHEN_UNSTATED))
    except (ElementTree.ParseError, ValueError, LookupError):
        return None


def _files_in_jars(filename: str, members: Members) -> Members:
    """Unpack the jars that Gradle puts on an app's class path."""
    jars = [name for name in members if re.fullmatch(r"classes\.jar|libs/[^/]+\.jar", name)]
    return read_nested_archives(members, jars, filename)


def _layout_problems(libraries: Libraries, min_sdk: int | None) -> Iterator[str]:
    if min_sdk is None:
        yield "AndroidManifest.xml is missing or unreadable"

    names_by_abi: defaultdict[str, set[str]] = defaultdict(set)
    for library in libraries:
        path = PurePosixPath(library)
        if path.parent.parent == PurePosixPath("jni") and path.parent.name in ANDROID_ABIS:
            names_by_abi[path.parent.name].add(path.name)
        else:
            yield f"{path} is not in a jni/ABI folder, so no app would get it"

    # A device installs the libraries of one ABI only, so each ABI needs them all.
    all_names = set[str]().union(*names_by_abi.values())
    for abi, names in names_by_abi.items():
        for missing in sorted(all_names - names):
            yield f"{abi} lacks {missing}"
