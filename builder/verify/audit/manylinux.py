"""Says which Linux systems a library runs on, in the terms of PEP 600 and PEP 656.

The facts come from auditwheel's policy files. We read those and run none of auditwheel's code,
which is meant for Linux and for files on disk, while our audit runs on any host and in memory.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from builder.verify.audit.architectures import architecture_name
from builder.verify.audit.elf import Elf

# This is manylinux2014, the first policy for Arm. Our own wheels claim no older system.
OLDEST_GLIBC = 17

# Every system has its dynamic loader, so the policies do not list it.
_GLIBC_LOADERS = (
    *("ld-linux-aarch64.so.1", "ld-linux-x86-64.so.2", "ld-linux-armhf.so.3", "ld-linux.so.2"),
    *("ld-linux.so.3", "ld-linux-riscv64-lp64d.so.1", "ld-linux-loongarch-lp64d.so.1"),
    *("ld64.so.1", "ld64.so.2", "ld.so.1"),
)
# The policies call musl libc.so. Alpine names it, and its loader, after the architecture.
_ALPINE_ARCHS = ("aarch64", "x86_64", "x86", "i386", "armv7", "armhf", "ppc64le", "s390x")
_MUSL_FILES = tuple(
    f"{start}-{arch}.so.1"
    for start in ("libc.musl", "ld-musl")
    for arch in (*_ALPINE_ARCHS, "riscv64", "loongarch64")
)


class Policy(BaseModel, frozen=True):
    """Lists what every distribution with a certain C library is known to have."""

    name: str
    aliases: list[str]
    lib_whitelist: frozenset[str]
    # The keys are an architecture, and then a family of versions such as GLIBCXX.
    symbol_versions: dict[str, dict[str, frozenset[str]]]
    # Some distributions lack these symbols of a library, though they have their versions.
    blacklist: dict[str, frozenset[str]]

    @property
    def minor(self) -> int:
        """Return the N of manylinux_2_N or musllinux_1_N."""
        return int(self.name.rpartition("_")[2])

    @property
    def system_libraries(self) -> frozenset[str]:
        is_musl = self.name.startswith("musllinux")
        return self.lib_whitelist.union(_MUSL_FILES if is_musl else _GLIBC_LOADERS)

    def lacks(self, version: str, arch: str) -> bool:
        """Tell whether a version such as CXXABI_1.3.13 is beyond what its family has here."""
        family, _, number = version.partition("_")
        known = self.symbol_versions.get(arch, {}).get(family)
        return known is not None and number not in known


class PlatformTag(NamedTuple):
    """Holds what the last part of a wheel's name promises."""

    glibc: int | None  # This is the N of glibc 2.N. A tag such as linux_aarch64 promises none.
    arch: str


@cache
def policies(family: str) -> list[Policy]:
    """Return the policies of manylinux or musllinux, from the oldest to the newest."""
    file = resources.files("auditwheel") / "policy" / f"{family}-policy.json"
    listed = TypeAdapter(list[Policy]).validate_json(file.read_bytes())
    # The file also has an entry called "linux", which promises nothing.
    promising = [policy for policy in listed if policy.name.startswith(family)]
    return sorted(promising, key=lambda policy: policy.minor)


def policy_for(family: str, minor: int, arch: str) -> Policy:
    """Return the newest policy that the tag's systems all meet, or else the oldest there is."""
    for_arch = [each for each in policies(family) if arch in each.symbol_versions]
    candidates = for_arch or policies(family)
    return next((each for each in reversed(candidates) if each.minor <= minor), candidates[0])


def unpromised_system_libraries() -> frozenset[str]:
    """Name the libraries that an artifact may expect if it says nothing of its systems."""
    return _policies_for_our_wheels()[0].system_libraries.union(_MUSL_FILES, ["libc.so"])


def oldest_glibc(libraries: Iterable[Elf]) -> int:
    """Return the N of the oldest manylinux_2_N on which all these libraries run."""
    return max(map(_oldest_glibc_for, libraries), default=OLDEST_GLIBC)


def parse_platform_tag(tag: str) -> PlatformTag:
    if match := re.fullmatch(r"manylinux_2_([0-9]{1,2})_(.+)", tag):
        return PlatformTag(glibc=int(match[1]), arch=match[2])
    family, _, arch = tag.partition("_")
    for policy in policies("manylinux"):
        if family in policy.aliases:
            return PlatformTag(policy.minor, arch)
    return PlatformTag(None, arch)


def _policies_for_our_wheels() -> list[Policy]:
    return [policy for policy in policies("manylinux") if policy.minor >= OLDEST_GLIBC]


def _oldest_glibc_for(library: Elf) -> int:
    glibc_version = library.newest_required("GLIBC")
    glibc = glibc_version[1] if len(glibc_version) > 1 else 0
    # The name of a policy limits only glibc. Its data says which other versions come with that.
    versions = {each.name for each in library.required_versions}
    libstdcxx = {version for version in versions if version.startswith("GLIBCXX_")}
    others = {version for version in versions if not re.match(r"GLIBC_([0-9]|PRIVATE)", version)}
    own_arch = architecture_name(library)
    candidates = _policies_for_our_wheels()
    for policy in candidates:
        if policy.minor < glibc or any(policy.lacks(version, own_arch) for version in others):
            continue
        # For libstdc++, all architectures must agree, so that a product's wheels get one tag.
        if not any(
            policy.lacks(each, arch) for each in libstdcxx for arch in policy.symbol_versions
        ):
            return policy.minor
    return max(glibc, candidates[-1].minor)
