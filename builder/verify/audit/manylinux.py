"""Says which Linux systems a library runs on, in the terms of PEP 600.

The facts come from auditwheel's policy file. We read that file and run none of auditwheel's code,
which is meant for Linux and for files on disk, while our audit runs on any host and in memory.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from builder.verify.audit.elf import Elf

# This is manylinux2014, the first policy for Arm. The audit tells no older systems apart.
OLDEST_GLIBC = 17

_POLICY_PREFIX = "manylinux_2_"

# Every system has its dynamic loader, so the policies do not list it.
_LOADERS = ("ld-linux-aarch64.so.1", "ld-linux-x86-64.so.2", "ld-linux-armhf.so.3", "ld-linux.so.2")


class ManylinuxPolicy(BaseModel, frozen=True):
    """Lists what every distribution with a certain glibc is known to have."""

    name: str
    aliases: list[str]
    lib_whitelist: frozenset[str]
    # The keys are an architecture, and then a family of versions such as GLIBCXX.
    symbol_versions: dict[str, dict[str, frozenset[str]]]

    @property
    def glibc(self) -> int:
        """Return the N of manylinux_2_N."""
        return int(self.name.removeprefix(_POLICY_PREFIX))

    def provides(self, family: str, version: tuple[int, ...]) -> bool:
        """Tell whether every architecture has this version of a family such as GLIBCXX."""
        dotted = ".".join(map(str, version))
        return all(dotted in families[family] for families in self.symbol_versions.values())


class PlatformTag(NamedTuple):
    """Holds what the last part of a wheel's name promises."""

    glibc: int | None  # This is the N of glibc 2.N. A tag such as linux_aarch64 promises none.
    arch: str


@cache
def manylinux_policies() -> list[ManylinuxPolicy]:
    """Return the policies from the oldest to the newest."""
    file = resources.files("auditwheel") / "policy" / "manylinux-policy.json"
    listed = TypeAdapter(list[ManylinuxPolicy]).validate_json(file.read_bytes())
    # The file also has an entry called "linux", which promises nothing.
    policies = [policy for policy in listed if policy.name.startswith(_POLICY_PREFIX)]
    return sorted(policies, key=lambda policy: policy.glibc)


def system_libraries() -> frozenset[str]:
    """Name the libraries that an artifact may expect to find on any Linux system."""
    return _policies_told_apart()[0].lib_whitelist.union(_LOADERS)


def oldest_glibc(libraries: Iterable[Elf]) -> int:
    """Return the N of the oldest manylinux_2_N on which all these libraries run."""
    return max(map(_oldest_glibc_for, libraries), default=OLDEST_GLIBC)


def parse_platform_tag(tag: str) -> PlatformTag:
    if match := re.fullmatch(r"manylinux_2_(\d{1,3})_(.+)", tag):
        return PlatformTag(glibc=int(match[1]), arch=match[2])
    family, _, arch = tag.partition("_")
    for policy in manylinux_policies():
        if family in policy.aliases:
            return PlatformTag(policy.glibc, arch)
    return PlatformTag(None, arch)


def _policies_told_apart() -> list[ManylinuxPolicy]:
    return [policy for policy in manylinux_policies() if policy.glibc >= OLDEST_GLIBC]


def _oldest_glibc_for(library: Elf) -> int:
    glibc_version = library.newest_required("GLIBC")
    glibc = glibc_version[1] if len(glibc_version) > 1 else 0
    # The name of a policy limits only glibc. Its data says which libstdc++ comes with that.
    libstdcxx = library.newest_required("GLIBCXX")
    policies = _policies_told_apart()
    for policy in policies:
        if policy.glibc >= glibc and (not libstdcxx or policy.provides("GLIBCXX", libstdcxx)):
            return policy.glibc
    return max(glibc, policies[-1].glibc)
