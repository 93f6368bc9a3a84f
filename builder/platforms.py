"""The platforms that artifacts are built for."""

from dataclasses import dataclass

from builder.errors import suggest


@dataclass(frozen=True)
class Platform:
    system: str
    arch: str
    elf_machine: str
    aliases: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.system}-{self.arch}"


PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform("linux", "aarch64", "EM_AARCH64", aliases=("arm64",)),
        Platform("linux", "x86_64", "EM_X86_64", aliases=("amd64", "x86-64", "x64")),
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
