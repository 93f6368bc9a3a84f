"""The platforms that artifacts are built for: configs/toolchain/platforms.yaml, as typed values."""

import re
from typing import Literal

from pydantic import model_validator

from builder.support.errors import suggest
from builder.toolchain.cpus import Cpu, Feature, cpus_of, features_of
from builder.toolchain.pins import Pin, read_config
from builder.toolchain.sysroot import Sysroot


class LinuxMachine(Pin):
    """One kind of Linux machine, under the name that each of our tools has for it.

    Platforms that differ only in their compiler flags share a machine.
    """

    machine: str  # This is what `uname -m` prints, and how the tag of a wheel ends.
    engine_arch: str | None = None  # An engine reports this, if our image can run on the machine.
    is_32_bit: bool = False
    debian_arch: str
    # conda-forge has the machine's packages under the first name, and its sysroot under the second.
    conda_subdir: str = ""
    conda_triple: str = ""
    loader: str  # This is the file name of the C library's dynamic loader.
    emulator: str  # This program of Debian's qemu-user runs the machine's code.
    emulator_options: tuple[str, ...] = ()  # It gets these when it starts the loader itself.
    features_field: str  # This field of /proc/cpuinfo lists the processor's extensions.


class ZigTarget(Pin):
    cpu: str = "baseline"
    headers: tuple[str, ...]  # These folders of Zig's are merged, and later ones take precedence.
    borrows_from: str | None = None  # Its programs run on this platform's glibc and Python.


class Platform(Pin):
    """One row of the table."""

    system: Literal["linux", "musl", "android"]  # The first two are Linux with glibc and with musl.
    arch: str  # Recipes and file names use this name. On Android it is the ABI.
    aliases: tuple[str, ...] = ()  # A recipe may use these too.
    processor: str  # This names a row of native/slim/platforms/processors.bzl.
    elf_machine: str  # Every library must have this in its ELF header, as pyelftools spells it.
    triple: str  # It has no vendor, and on Android no API level.
    flags: tuple[str, ...] = ()  # Every compile and link of the runtime gets these.
    needs: tuple[str, ...] = ()  # Its code needs these features of cpus.yaml, which some lack.
    kernels_of: str | None = None  # It always has only the microkernels of this row of cpus.yaml.
    oldest_processors: tuple[str, ...] = ()  # Proofs also run on these models of qemu's.
    upstream_cpu: str | None = None  # TensorFlow's own rules know it by this value of --cpu.
    upstream_config: str | None = None  # On Android, this --config of the tree sets that --cpu.
    linux: LinuxMachine | None = None
    # On Linux, the C and C++ libraries come from one of these, or else from conda-forge.
    debian_root: str | None = None  # This names a release in roots.yaml.
    zig_root: ZigTarget | None = None

    # A recipe sets these on its own copy of the row.
    cpu: Cpu | None = None
    sysroot: Sysroot | None = None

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
    def short_name(self) -> str:
        """A recipe may leave out the system, unless that is musl."""
        return self.name if self.system == "musl" else self.arch

    @property
    def kernel(self) -> str:
        """Bazel and TensorFlow's sources tell Android from Linux, but not musl from glibc."""
        return "android" if self.is_android else "linux"

    @property
    def serves_every_kind(self) -> bool:
        """The others have no JVM, XLA or upstream rules, and so only wheels and C libraries."""
        return self.upstream_cpu is not None

    @property
    def fixed_cpu(self) -> Cpu | None:
        """This is the processor whose microkernels it holds, if it does not choose at run time."""
        return self.cpu or (
            cpus_of(self.linux_machine.machine)[self.kernels_of] if self.kernels_of else None
        )

    @property
    def needed_features(self) -> dict[str, Feature]:
        names = self.fixed_cpu.needs if self.fixed_cpu else self.needs
        return features_of(self.linux_machine.machine, names) if names else {}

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
    return {row.linux_machine.machine: row.linux_machine for row in _platforms_of("linux")}


def engine_machines() -> dict[str, LinuxMachine]:
    """These are the machines on which our images run."""
    return {name: machine for name, machine in linux_machines().items() if machine.engine_arch}


def machine_of_engine(engine_arch: str) -> str:
    """Turn an engine's name for its architecture, such as amd64, into that of `uname -m`."""
    names = {linux.engine_arch: machine for machine, linux in engine_machines().items()}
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
        + suggest(wanted, [platform.short_name for platform in candidates])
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


def platform_with_machine(elf_machine: str, system: str) -> Platform | None:
    """The system's first platform whose libraries have this machine in their ELF header."""
    matching = (row for row in _platforms_of(system) if row.elf_machine == elf_machine)
    return next(matching, None)


def _platforms_of(system: str) -> list[Platform]:
    return [platform for platform in PLATFORMS.values() if platform.system == system]
