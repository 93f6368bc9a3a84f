"""What every root must provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from builder.guest.parts.messages import Part
from builder.toolchain.emulation import Target, targets_to_prove
from builder.toolchain.platforms import Platform


@dataclass(frozen=True)
class CompilerFlags:
    """These aim the image's clang at a root."""

    target: Sequence[str]  # Every compile and link gets these.
    cpp_compile: Sequence[str]
    link: Sequence[str]
    cpp_link: Sequence[str]
    header_root: str  # All of the root's headers are below this folder.
    # These hold the C++ library and the compiler's helpers, for a static library to take in.
    archives: Sequence[str] = ("libstdc++.a", "libgcc.a", "libgcc_eh.a")
    shared_unwinders: Sequence[str] = ("libgcc_s.so.1",)  # A Python extension links these.


@dataclass(frozen=True)
class System:
    """A C library in the container, on which programs can start."""

    loader: str
    library_folders: Sequence[str]
    parts: Sequence[Part]
    root: str | None = None  # In this folder, the loader is at the path that programs name.

    def start(self, target: Target, libraries: Sequence[str] = ()) -> list[str]:
        """Give the start of a command that runs a program, with these folders of libraries too."""
        machine = target.platform.linux_machine
        search_path = ":".join([*self.library_folders, *libraries])
        if self.root and machine.is_32_bit:
            # qemu would put a loader that it starts itself where Debian's Python must lie.
            return [*target.emulator, "-L", self.root, "-E", f"LD_LIBRARY_PATH={search_path}"]
        options = machine.emulator_options if target.is_emulated else ()
        return [*target.emulator, *options, self.loader, "--library-path", search_path]


@dataclass(frozen=True)
class Python:
    command: Sequence[str]
    packages: str  # NumPy is in this folder.
    parts: Sequence[Part]


@dataclass(frozen=True)
class Root(ABC):
    platform: Platform

    @property
    def glibc(self) -> str | None:
        """This is the release that code is compiled against, if the root has a pinned glibc."""
        return None

    @abstractmethod
    def flags(self) -> CompilerFlags: ...

    @abstractmethod
    def parts(self, engine_arch: str) -> list[Part]:
        """List what the image needs to compile against this root."""

    @abstractmethod
    def system(self, target: Target, glibc: int) -> System:
        """Choose the C library for a program that needs glibc 2.`glibc`."""

    @abstractmethod
    def numpy_versions(self) -> dict[str, list[str]]:
        """List the root's Pythons, each with its NumPys. The oldest come first."""

    @abstractmethod
    def python(self, target: Target, series: str, numpy: str, glibc: int) -> Python: ...

    def python_targets(self, engine_arch: str) -> list[Target]:
        """Python is slow to start under qemu, so of the old processors it gets only the oldest."""
        return targets_to_prove(self.platform, engine_arch)[:2]

    def licences(self) -> dict[str, str]:
        """Say where the image has the terms under which the root's code is linked in."""
        return {"libstdc++": "/usr/share/doc/gcc-14-base/copyright"}


def gcc_flags(
    triple: str, sysroot: str, gcc_folder: str, cpp_headers: Sequence[str], *, static: bool = True
) -> CompilerFlags:
    """Give the flags for a root that has GCC's libraries. If `static`, those are linked in."""
    return CompilerFlags(
        target=[f"--target={triple}", f"--sysroot={sysroot}"],
        cpp_compile=["-nostdinc++", *(f"-isystem{folder}" for folder in cpp_headers)],
        link=[f"-B{gcc_folder}", f"-L{gcc_folder}", *(["-static-libgcc"] if static else [])],
        cpp_link=["-static-libstdc++"] if static else [],
        header_root=sysroot,
    )
