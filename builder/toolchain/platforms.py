"""The platforms that artifacts are built for: configs/toolchain/platforms.yaml, as typed values."""

import re
from typing import Literal

from pydantic import model_validator

from builder.support.errors import suggest
from builder.toolchain.pins import Pin, read_config


class LinuxMachine(Pin):
    """One kind of Linux machine, under the name that each of our tools has for it.

    The toolchain image holds a C library, the Pythons, a JVM and an emulator for each. Platforms
    that differ only in their compiler flags share a machine.
    """

    machine: str  # This is what `uname -m` prints, and how the tag of a wheel ends.
    engine_arch: str  # Docker and Podman report this when they run on such a machine.
    debian_arch: str
    conda_subdir: str  # conda-forge keeps the machine's packages under this name.
    conda_triple: str  # conda-forge's sysroot and libstdc++ are in folders of this name.
    loader: str  # This is the file name of glibc's dynamic loader.
    emulator: str  # This program of Debian's qemu-user runs the machine's code.
    emulator_options: tuple[str, ...] = ()  # It gets these when it starts the loader itself.
    features_field: str  # This field of /proc/cpuinfo lists the processor's extensions.


class Platform(Pin):
    """One row of the table."""

    system: Literal["linux", "android"]
    arch: str  # Recipes and file names use this name. On Android it is the ABI.
    aliases: tuple[str, ...] = ()  # A recipe may use these too.
    processor: str  # This names a row of native/slim/platforms/processors.bzl.
    elf_machine: str  # Every library must have this in its ELF header, as pyelftools spells it.
    triple: str  # It has no vendor, and on Android no API level.
    flags: tuple[str, ...] = ()  # Every compile and link of the runtime gets these.
    upstream_cpu: str  # TensorFlow's own rules know the platform by this value of --cpu.
    upstream_config: str | None = None  # On Android, this --config of the tree sets that --cpu.
    linux: LinuxMachine | None = None

    @model_validator(mode="after")
    def _has_what_its_system_needs(self) -> "Platform":
        needed = "upstream_config" if self.is_android else "linux"
        if getattr(self, needed) is None:
            raise ValueError(f"the row for {self.name} in platforms.yaml needs `{needed}`")
        return self

    @property
    def name(self) -> str:
        return f"{self.system}-{self.arch}"

    @property
    def is_android(self) -> bool:
        return self.system == "android"

    @property
    def android_triple(self) -> str:
        return self.triple if self.is_android else ""

    @property
    def llvm_triple(self) -> str:
        """The triple with a vendor in it, because XLA accepts no shorter form."""
        return self.triple.replace("-", "-unknown-", 1)

    @property
    def linux_machine(self) -> LinuxMachine:
        """The same as `linux`, for callers that know that the platform is not Android."""
        assert self.linux, f"{self.name} is not a Linux platform"
        return self.linux


def read_platforms(rows: list[object]) -> dict[str, Platform]:
    platforms: dict[str, Platform] = {}
    for platform in map(Platform.model_validate, rows):
        if platform.name in platforms:
            raise ValueError(f"platforms.yaml has two rows for {platform.name}")
        platforms[platform.name] = platform
    return platforms


PLATFORMS = read_platforms(read_config("platforms.yaml"))


def linux_machines() -> dict[str, LinuxMachine]:
    """Each kind of Linux machine in the table, by what `uname -m` prints on it."""
    return {row.linux.machine: row.linux for row in PLATFORMS.values() if row.linux}


def machine_of_engine(engine_arch: str) -> str:
    """Turn an engine's name for its architecture, such as amd64, into that of `uname -m`."""
    names = {linux.engine_arch: machine for machine, linux in linux_machines().items()}
    return names.get(engine_arch, engine_arch)


def find_platform(text: str, systems: tuple[str, ...]) -> Platform:
    """The platform that `text` names. A bare name goes to the first of `systems` that has it."""
    wanted = text.strip().lower()
    candidates = [platform for system in systems for platform in _platforms_of(system)]
    for platform in candidates:
        bare = wanted.removeprefix(f"{platform.system}-")
        if bare in (platform.arch, *platform.aliases):
            return platform
    raise ValueError(
        f"{text!r} is not an architecture of this artifact.\n"
        + suggest(wanted, [platform.arch for platform in candidates])
    )


def platform_named_in(path: str, system: str) -> Platform | None:
    """The first platform that a file's name or folder mentions."""
    mentioned = {
        name: platform
        for platform in _platforms_of(system)
        for name in (platform.arch, *platform.aliases)
        if re.search(f"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", path.lower())
    }
    for name, platform in mentioned.items():
        # A path that says x86_64 does not mean x86.
        if not any(name in longer for longer in mentioned if longer != name):
            return platform
    return None


def linux_platform_of(elf_machine: str) -> Platform | None:
    """The first Linux platform whose libraries have this machine in their ELF header."""
    matching = (row for row in _platforms_of("linux") if row.elf_machine == elf_machine)
    return next(matching, None)


def _platforms_of(system: str) -> list[Platform]:
    return [platform for platform in PLATFORMS.values() if platform.system == system]
