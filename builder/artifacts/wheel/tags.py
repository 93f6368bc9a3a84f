"""Reads what the name of a wheel promises, and checks that an installer would accept it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from builder.formats.checks import Check, verdict
from builder.support.errors import InputError
from builder.verify.audit.architectures import LINUX_ARCHITECTURES, Architecture
from builder.verify.audit.archive import Members
from builder.verify.audit.findings import some_of
from builder.verify.audit.manylinux import Policy, parse_platform_tag, policies, policy_for
from builder.verify.audit.systems import Libc

_OTHER_SYSTEMS = {
    "macOS": r"macosx_\d+_\d+_(arm64|x86_64|universal2?|intel|i386|fat(32|64|3)?|ppc(64)?)",
    "Windows": r"win32|win_(amd64|arm64|arm32)",
    "iOS": r"ios_\d+_\d+_\w+",
    "Android": r"android_\d+_\w+",
    "WebAssembly": r"(pyodide|pyemscripten|emscripten|wasi)_\w+",
    "another Unix": r"(freebsd|netbsd|openbsd|aix|solaris|cygwin)_\w+",
}
_LAST_PYTHON_WITH_M = 7  # Up to Python 3.7, the usual ABI had a name such as cp37m.
_TAG_LINE = re.compile(rb"^Tag:[ \t]*(\S{1,200})", re.MULTILINE | re.IGNORECASE)
_METADATA_BYTES_READ = 100_000


@dataclass(frozen=True)
class LinuxTarget:
    tag: str
    family: Literal["manylinux", "musllinux", "linux"]
    architecture: Architecture
    minor: int = 0  # This is the N of glibc 2.N or musl 1.N.

    @property
    def libc(self) -> Libc | None:
        if self.family == "linux":
            return None
        return "glibc" if self.family == "manylinux" else "musl"

    @property
    def policy(self) -> Policy:
        return policy_for(self.family, self.minor, self.architecture.name)


def wheel_tags(filename: str) -> list[Tag]:
    try:
        _name, _version, _build, tags = parse_wheel_filename(filename)
    except InvalidWheelFilename as error:
        raise InputError(
            f"{filename} is not named as a wheel must be, and its name is what pip goes by.",
            "Restore its name: NAME-VERSION-PYTHON-ABI-PLATFORM.whl.",
        ) from error
    return sorted(tags, key=str)


def linux_targets(tags: Sequence[Tag]) -> list[LinuxTarget]:
    return [target for platform in _platforms(tags) if (target := linux_target(platform))]


def linux_target(platform: str) -> LinuxTarget | None:
    """Return None unless pip accepts this platform tag on some Linux system."""
    if match := re.fullmatch(r"musllinux_1_([0-9])_(.+)", platform):
        architecture = LINUX_ARCHITECTURES.get(match[2])
        if architecture is None:
            return None
        return LinuxTarget(platform, "musllinux", architecture, int(match[1]))
    glibc, arch = parse_platform_tag(platform)
    architecture = LINUX_ARCHITECTURES.get(arch)
    if architecture and platform == f"linux_{arch}":
        return LinuxTarget(platform, "linux", architecture)
    if architecture and glibc is not None and _is_manylinux(arch, glibc):
        return LinuxTarget(platform, "manylinux", architecture, glibc)
    return None


def other_systems(tags: Sequence[Tag]) -> set[str]:
    """Name the systems other than Linux that the tags are for."""
    return {system for platform in _platforms(tags) if (system := _other_system(platform))}


def cpython_name(series: str) -> str:
    """Turn 3.11 into cp311."""
    return "cp" + series.replace(".", "")


def cpython_minor(tag: Tag) -> int | None:
    """Return the N of cp3N, or None if the tag is not for one version of CPython 3."""
    match = re.fullmatch(r"cp3([0-9]{1,2})", tag.interpreter)
    return int(match[1]) if match else None


def is_installable(tag: Tag) -> bool:
    return _is_known_platform(tag.platform) and _is_known_python(tag)


def check_tags(tags: Sequence[Tag], members: Members) -> Check:
    """A wheel with several tags is still of use if only some of them are mistyped."""
    mistyped = list(_mistyped(tags))
    if not any(map(is_installable, tags)):
        return verdict("wheel tags", mistyped)
    path = next((name for name in members if re.fullmatch(r"[^/]+\.dist-info/WHEEL", name)), None)
    if path is None:
        return verdict("wheel tags", ["there is no WHEEL file, so pip will not install it"])
    return verdict("wheel tags", [], doubts=[*mistyped, *_disagreements(tags, members[path])])


def _platforms(tags: Sequence[Tag]) -> list[str]:
    return sorted({tag.platform for tag in tags})


def _is_manylinux(arch: str, glibc: int) -> bool:
    """pip knows manylinux only for some architectures, and before glibc 2.17 only for x86."""
    known = [each.minor for each in policies("manylinux") if arch in each.symbol_versions]
    return bool(known) and glibc >= min(known[0], 17)


def _other_system(platform: str) -> str | None:
    matching = (name for name, form in _OTHER_SYSTEMS.items() if re.fullmatch(form, platform))
    return next(matching, None)


def _is_known_platform(platform: str) -> bool:
    return platform == "any" or bool(linux_target(platform) or _other_system(platform))


def _is_known_python(tag: Tag) -> bool:
    minor = cpython_minor(tag)
    if minor is None:
        if re.fullmatch(r"py[23][0-9]{0,2}", tag.interpreter):
            return tag.abi == "none"
        return bool(re.fullmatch(r"cp2[0-9]|(pp|graalpy|ip|jy)[0-9_]+", tag.interpreter))
    flags = "d?m" if minor <= _LAST_PYTHON_WITH_M else "t?d?"
    return bool(re.fullmatch(f"none|abi3t?|{tag.interpreter}{flags}", tag.abi))


def _mistyped(tags: Sequence[Tag]) -> Iterator[str]:
    for platform in _platforms(tags):
        if not _is_known_platform(platform):
            yield f"pip accepts {platform} on no system"
    # A name such as cp310.cp311-cp310.cp311 also stands for pairs that make no sense.
    usable = {tag.interpreter for tag in tags if _is_known_python(tag)}
    for tag in tags:
        if tag.interpreter not in usable:
            yield f"no Python accepts {tag.interpreter}-{tag.abi}"


def _disagreements(tags: Sequence[Tag], wheel_file: bytes) -> Iterator[str]:
    lines = _TAG_LINE.findall(wheel_file[:_METADATA_BYTES_READ])
    listed = [line.decode(errors="replace").lower() for line in lines]
    # Some tools write the name's own compound tag, with its dots.
    listed_parts = {part for line in listed for part in re.split(r"[-.]", line)}
    named_parts = {part for tag in tags for part in (tag.interpreter, tag.abi, tag.platform)}
    if listed_parts != named_parts:
        yield f"the WHEEL file has {some_of(listed) or 'no tag'}, but pip goes by the name"
