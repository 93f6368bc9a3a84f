"""The platforms that artifacts are built for."""

import re
from dataclasses import dataclass

from builder.support.errors import suggest


@dataclass(frozen=True)
class Platform:
    system: str
    arch: str
    elf_machine: str
    aliases: tuple[str, ...] = ()
    android_triple: str = ""

    @property
    def is_android(self) -> bool:
        return self.system == "android"

    @property
    def llvm_triple(self) -> str:
        """With the vendor, which XLA cannot do without."""
        return (self.android_triple or f"{self.arch}-linux-gnu").replace("-", "-unknown-", 1)

    @property
    def name(self) -> str:
        return f"{self.system}-{self.arch}"


PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform("linux", "aarch64", "EM_AARCH64", aliases=("arm64",)),
        Platform("linux", "x86_64", "EM_X86_64", aliases=("amd64", "x86-64", "x64")),
        Platform(
            "android", "arm64-v8a", "EM_AARCH64", ("arm64", "aarch64"), "aarch64-linux-android"
        ),
        Platform(
            "android", "armeabi-v7a", "EM_ARM", ("armv7", "armv7a"), "armv7a-linux-androideabi"
        ),
        Platform(
            "android", "x86_64", "EM_X86_64", ("amd64", "x86-64", "x64"), "x86_64-linux-android"
        ),
        Platform("android", "x86", "EM_386", ("i686",), "i686-linux-android"),
    )
}


def find_platform(text: str, systems: tuple[str, ...]) -> Platform:
    """The platform that `text` names. A bare name goes to the first of `systems` that has it."""
    wanted = text.strip().lower()
    candidates = [p for system in systems for p in PLATFORMS.values() if p.system == system]
    for platform in candidates:
        bare = wanted.removeprefix(f"{platform.system}-")
        if bare in (platform.arch, *platform.aliases):
            return platform
    raise ValueError(
        f"{text!r} is not an architecture of this artifact.\n"
        + suggest(wanted, [platform.arch for platform in candidates])
    )


def platform_named_in(path: str, system: str) -> Platform | None:
    """The platform that a file's name or folder mentions."""
    for platform in PLATFORMS.values():  # x86_64 comes before x86, which it contains
        names = "|".join(map(re.escape, (platform.arch, *platform.aliases)))
        if platform.system == system and re.search(
            f"(?<![a-z0-9])({names})(?![a-z0-9])", path.lower()
        ):
            return platform
    return None


def linux_platform_of(elf_machine: str) -> Platform | None:
    linux = (platform for platform in PLATFORMS.values() if not platform.is_android)
    return next((platform for platform in linux if platform.elf_machine == elf_machine), None)
