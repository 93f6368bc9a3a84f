"""Tells which operating system a file is for, or was left by."""

import re
from typing import Literal

from builder.verify.audit.archive import Members
from builder.verify.audit.elf import Elf

# Bionic is Android's C library.
Libc = Literal["glibc", "musl", "Bionic"]

_GLIBC_FILES = ("libc.so.6", "libm.so.6")
_MUSL_FILES = ("libc.musl-", "ld-musl-")
_BIONIC_FILES = ("libm.so", "libdl.so", "liblog.so", "libandroid.so", "libstdc++.so")

# Mach-O is 32-bit, 64-bit, or a bundle of several architectures.
_MACH_O_MAGICS = (
    b"\xce\xfa\xed\xfe",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"\xca\xfe\xba\xbf",
)
_PE_MAGIC = b"MZ"
_LIBRARY_SUFFIXES = (".so", ".dylib", ".jnilib", ".dll", ".pyd")
_FRAMEWORK_BINARY = re.compile(r"\.framework/(Versions/\w/)?\w{1,200}$")


def libc_of(library: Elf) -> Libc | None:
    """Return None if the library links against no C library at all."""
    if sign_of_glibc(library):
        return "glibc"
    if any(needed.startswith(_MUSL_FILES) for needed in library.needed):
        return "musl"
    has_bionic_version = any(each.name == "LIBC" for each in library.required_versions)
    if has_bionic_version or library.android_api or set(library.needed) & set(_BIONIC_FILES):
        return "Bionic"
    # Outside Alpine, musl has the same file name as Bionic, but it has no versions.
    return "musl" if "libc.so" in library.needed else None


def sign_of_glibc(library: Elf) -> str | None:
    """Name a file or a symbol version that the library needs and only glibc has."""
    for needed in library.needed:
        if needed in _GLIBC_FILES:
            return needed
    versions = [each.name for each in library.required_versions if each.name.startswith("GLIBC_")]
    return min(versions, default=None)


def libraries_for_other_systems(members: Members) -> dict[str, str]:
    """Map the path of each Mach-O or PE library to its system, which is macOS or Windows."""
    found = {}
    for name, content in members.items():
        # The name matters, because a Java class starts with the same bytes as a Mach-O bundle.
        if not name.endswith(_LIBRARY_SUFFIXES) and not _FRAMEWORK_BINARY.search(name):
            continue
        if content.startswith(_MACH_O_MAGICS):
            found[name] = "macOS"
        elif content.startswith(_PE_MAGIC):
            found[name] = "Windows"
    return found


def is_macos_litter(path: str) -> bool:
    """Tell whether Finder or macOS's tar added this file, to keep another's attributes."""
    name = path.rpartition("/")[2]
    return path.startswith("__MACOSX/") or name.startswith("._") or name == ".DS_Store"


def without_macos_litter(members: Members) -> Members:
    return {name: content for name, content in members.items() if not is_macos_litter(name)}
