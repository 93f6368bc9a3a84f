"""conda-forge has an old glibc, a new libstdc++ and every Python, for the usual machines."""

from dataclasses import replace

from packaging.version import Version

from builder.guest.parts.messages import CondaPackages, Part, Placement
from builder.toolchain import image_paths
from builder.toolchain.emulation import Target
from builder.toolchain.parts.linux import foreign_debian, foreign_libraries
from builder.toolchain.parts.python import UNUSED_NUMPY_FILES, first_import, numpy_wheel
from builder.toolchain.pins import numpy_versions, pins
from builder.toolchain.roots.root import CompilerFlags, Python, Root, System, gcc_flags

_UNUSED_SYSROOT_FILES = (
    *("*/sysroot/usr/share", "*/sysroot/usr/lib64/locale", "*/sysroot/usr/lib64/gconv"),
    *("*/sysroot/usr/bin", "*/sysroot/usr/sbin", "*/sysroot/usr/libexec", "*/sysroot/sbin"),
    *("*/sysroot/usr/lib64/libc.a", "lib/gcc/*/*/libstdc++?*.a"),
)
# Python depends on these, but no proof imports them or the sysroots already hold them.
_UNUSED_PACKAGES = (
    *("icu", "libsqlite", "tk", "ncurses", "readline", "tzdata", "zstd", "ca-certificates"),
    *("libstdcxx", "libgcc", "libgomp"),
    *("pip", "setuptools", "wheel", "packaging"),
)
_UNUSED_PYTHON_FILES = (
    *("share", "include/openssl", "lib/*.a", "lib/libpython*", "*/__pycache__"),
    *("lib/python3.*/config-*", "lib/python3.*/ensurepip", "lib/python3.*/idlelib"),
    *("lib/python3.*/lib2to3", "lib/python3.*/test", "lib/python3.*/tkinter"),
)


class CondaRoot(Root):
    @property
    def glibc(self) -> str:
        return pins().targets.glibc

    def flags(self) -> CompilerFlags:
        triple, headers = self._triple, f"{self._gcc_folder}/include/c++"
        flags = gcc_flags(triple, self._sysroot, self._gcc_folder, [headers, f"{headers}/{triple}"])
        return replace(flags, header_root=image_paths.SYSROOTS)

    def parts(self, engine_arch: str) -> list[Part]:
        targets, machine = pins().targets, self.platform.linux_machine
        subdir = machine.conda_subdir
        specs = (
            f"sysroot_{subdir}={targets.glibc}",
            f"libgcc-devel_{subdir}={targets.gcc}",
            f"libstdcxx-devel_{subdir}={targets.gcc}",
        )
        placement = Placement(image_paths.SYSROOTS, drop=_UNUSED_SYSROOT_FILES)
        packages = CondaPackages(
            specs, subdir, targets.published_before, placement, without=("tzdata",)
        )
        return [Part(f"sysroot-{machine.machine}", conda=(packages,))]

    def system(self, target: Target, glibc: int) -> System:
        """It is the oldest glibc that we support, or Debian's if that would not do."""
        platform, parts = self.platform, self.parts(target.engine_arch)
        if glibc <= Version(self.glibc).minor:
            folders = [f"{self._sysroot}/lib64", self._gcc_folder]
        elif target.is_foreign:
            folders = [f"{foreign_debian(platform)}/usr/lib/{platform.triple}"]
            parts.append(foreign_libraries(platform))
        else:
            folders = [f"/usr/lib/{platform.triple}"]
        return System(f"{folders[0]}/{platform.linux_machine.loader}", folders, parts)

    def numpy_versions(self) -> dict[str, list[str]]:
        return numpy_versions()

    def python(self, target: Target, series: str, numpy: str, glibc: int) -> Python:
        part = self._python_part(target.engine_arch, series)
        return Python(
            self._python_command(target, series, glibc),
            self._numpy_folder(series, numpy),
            [part, *self.system(target, glibc).parts],
        )

    def _python_part(self, engine_arch: str, series: str) -> Part:
        targets, machine = pins().targets, self.platform.linux_machine
        python = targets.pythons[series]
        interpreter = CondaPackages(
            (f"python={python.version}",),
            machine.conda_subdir,
            targets.published_before,
            Placement(self._python_prefix(series), drop=_UNUSED_PYTHON_FILES),
            without=(*_UNUSED_PACKAGES, f"ld_impl_{machine.conda_subdir}"),
        )
        folders = {numpy: self._numpy_folder(series, numpy) for numpy in python.numpy}
        numpys = tuple(
            numpy_wheel(numpy, series, self.platform, Placement(folder, drop=UNUSED_NUMPY_FILES))
            for numpy, folder in folders.items()
        )
        command = self._python_command(Target(self.platform, engine_arch), series, glibc=0)
        imports = tuple(first_import(command, folder) for folder in folders.values())
        name = f"python{series}-{machine.machine}"
        return Part(name, conda=(interpreter,), pypi=numpys, finish=imports)

    def _python_command(self, target: Target, series: str, glibc: int) -> list[str]:
        prefix = self._python_prefix(series)
        start = self.system(target, glibc).start(target, [f"{prefix}/lib"])
        return [*start, f"{prefix}/bin/python{series}"]

    def _python_prefix(self, series: str) -> str:
        return f"{image_paths.TARGETS}/{self.platform.linux_machine.machine}/python{series}"

    def _numpy_folder(self, series: str, numpy: str) -> str:
        return f"{self._python_prefix(series)}/numpy-{numpy}"

    @property
    def _triple(self) -> str:
        return self.platform.linux_machine.conda_triple

    @property
    def _sysroot(self) -> str:
        return f"{image_paths.SYSROOTS}/{self._triple}/sysroot"

    @property
    def _gcc_folder(self) -> str:
        return f"{image_paths.SYSROOTS}/lib/gcc/{self._triple}/{pins().targets.gcc}"
