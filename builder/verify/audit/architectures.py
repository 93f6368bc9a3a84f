"""Knows the architectures that an artifact can claim, including those that we do not build for."""

import re
from dataclasses import dataclass

from builder.verify.audit.elf import Elf

_EF_ARM_ABI_FLOAT_SOFT = 0x200
_EF_RISCV_FLOAT_ABI = 0x6
_EF_RISCV_FLOAT_ABI_DOUBLE = 0x4


@dataclass(frozen=True)
class Architecture:
    name: str
    machine: str
    bits: int
    aliases: tuple[str, ...] = ()  # The names of files and folders use these too.
    is_little_endian: bool = True
    is_hard_float: bool = False  # Its calls pass floats in the floating-point registers.
    is_armv6: bool = False

    def has_machine_of(self, library: Elf) -> bool:
        own = (self.machine, self.bits, self.is_little_endian)
        return own == (library.machine, library.bits, library.is_little_endian)

    def mismatch(self, library: Elf) -> str | None:
        """Say why the library cannot run here, as in "is for x86_64, not armv7l"."""
        if not self.has_machine_of(library):
            return f"is for {architecture_name(library)}, not {self.name}"
        if self.is_hard_float and _is_soft_float(library):
            return f"has the soft-float ABI, and {self.name} has the hard-float one"
        # ARMv7 has no such test, because its libraries hold ARMv8 kernels to choose at run time.
        if self.is_armv6 and library.arm and not library.arm.runs_on_armv6:
            return f"has ARMv7 instructions, which {self.name} lacks"
        return None


def _by_name(*architectures: Architecture) -> dict[str, Architecture]:
    return {architecture.name: architecture for architecture in architectures}


# These have the names that `uname -m` prints, with which the tag of a wheel ends.
LINUX_ARCHITECTURES = _by_name(
    Architecture("aarch64", "EM_AARCH64", 64, ("arm64",)),
    Architecture("x86_64", "EM_X86_64", 64, ("amd64", "x86-64", "x64")),
    Architecture("i686", "EM_386", 32, ("i386", "x86", "x86_32")),
    Architecture("armv7l", "EM_ARM", 32, ("armhf", "armv7hf"), is_hard_float=True),
    Architecture("armv6l", "EM_ARM", 32, ("armv6",), is_hard_float=True, is_armv6=True),
    Architecture("armv8l", "EM_ARM", 32, is_hard_float=True),
    Architecture("armv5tel", "EM_ARM", 32, ("armel",)),
    Architecture("riscv64", "EM_RISCV", 64, is_hard_float=True),
    Architecture("ppc64le", "EM_PPC64", 64, ("ppc64el",)),
    Architecture("ppc64", "EM_PPC64", 64, is_little_endian=False),
    Architecture("s390x", "EM_S390", 64, is_little_endian=False),
    Architecture("loongarch64", "EM_LOONGARCH", 64),
    Architecture("mips64", "EM_MIPS", 64),
)

# The NDK has dropped armeabi and MIPS, but older AARs have them.
ANDROID_ABIS = _by_name(
    Architecture("arm64-v8a", "EM_AARCH64", 64),
    Architecture("armeabi-v7a", "EM_ARM", 32, ("armv7", "armv7a")),
    Architecture("armeabi", "EM_ARM", 32),
    Architecture("x86_64", "EM_X86_64", 64),
    Architecture("x86", "EM_386", 32),
    Architecture("riscv64", "EM_RISCV", 64),
    Architecture("mips", "EM_MIPS", 32),
    Architecture("mips64", "EM_MIPS", 64),
)

_BY_MENTION = {
    mention: architecture
    for architecture in (*ANDROID_ABIS.values(), *LINUX_ARCHITECTURES.values())
    for mention in (architecture.name, *architecture.aliases)
}
# The longest come first, so that x86_64 is not taken for x86.
_MENTIONS = "|".join(sorted(_BY_MENTION, key=len, reverse=True))
_MENTION = re.compile(f"(?<![a-z0-9])({_MENTIONS})(?![a-z0-9])")


def architecture_named_in(path: str) -> Architecture | None:
    """Return the last architecture that the name of a file or of its folders mentions."""
    mentions = _MENTION.findall(path.lower())
    return _BY_MENTION[mentions[-1]] if mentions else None


def architecture_name(library: Elf) -> str:
    """Name a library's architecture. Any 32-bit Arm is armv7l, as in auditwheel's policies."""
    for architecture in LINUX_ARCHITECTURES.values():
        if architecture.has_machine_of(library):
            return architecture.name
    return f"{library.bits}-bit {library.machine.removeprefix('EM_')}"


def _is_soft_float(library: Elf) -> bool:
    if library.machine == "EM_RISCV":
        return library.flags & _EF_RISCV_FLOAT_ABI != _EF_RISCV_FLOAT_ABI_DOUBLE
    return bool(library.flags & _EF_ARM_ABI_FLOAT_SOFT)
