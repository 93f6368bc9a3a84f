"""The recipe's `sysroot`. It is sent to each container that needs it, and joins no image."""

from pathlib import PurePosixPath

from builder.guest.parts.messages import Part
from builder.toolchain import image_paths
from builder.toolchain.emulation import Target
from builder.toolchain.roots.root import CompilerFlags, Python, Root, System, gcc_flags
from builder.toolchain.sysroot import Sysroot


class OwnRoot(Root):
    @property
    def folder(self) -> str:
        """A container unpacks the root here."""
        return f"{image_paths.OWN_SYSROOTS}/{self.platform.name}/sysroot"

    def flags(self) -> CompilerFlags:
        """The artifact is for this root alone, so it uses the root's shared libstdc++."""
        gcc_folder = self._inside(self._sysroot.gcc_folder)
        headers = [self._inside(folder) for folder in self._sysroot.cpp_header_folders]
        return gcc_flags(self.platform.triple, self.folder, gcc_folder, headers, static=False)

    def parts(self, engine_arch: str) -> list[Part]:
        return []

    def system(self, target: Target, glibc: int) -> System:
        folders = [self._inside(folder) for folder in self._sysroot.library_folders]
        return System(self._inside(self._sysroot.loader), folders, parts=(), root=self.folder)

    def numpy_versions(self) -> dict[str, list[str]]:
        python = self._sysroot.python
        return {python.series: [python.numpy]} if python else {}

    def python(self, target: Target, series: str, numpy: str, glibc: int) -> Python:
        python = self._sysroot.python
        assert python, "a root with no Python lists none"
        command = [*self.system(target, glibc).start(target), self._inside(python.program)]
        return Python(command, self._inside(python.packages), parts=())

    def _inside(self, path: PurePosixPath) -> str:
        return f"{self.folder}{path}"

    @property
    def _sysroot(self) -> Sysroot:
        assert self.platform.sysroot, "only a platform with a sysroot gets this root"
        return self.platform.sysroot
