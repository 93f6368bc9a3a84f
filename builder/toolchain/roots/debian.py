"""A release of Debian has one glibc, one libstdc++ and one Python for each of its machines."""

from builder.guest.parts.messages import DebianPackage, Part, Placement
from builder.toolchain import image_paths
from builder.toolchain.emulation import Target
from builder.toolchain.parts.from_source import script
from builder.toolchain.parts.python import first_import
from builder.toolchain.pins import DebianRelease, Versions, root_pins
from builder.toolchain.roots.root import CompilerFlags, Python, Root, System, gcc_flags

_UNUSED_FILES = (
    *("usr/share", "usr/lib/*/gconv", "usr/lib/*/libc.a", "usr/lib/gcc/*/*/lib*san*"),
    *("usr/lib/python3.*/test", "*/dist-packages/*/tests", "*.pyi"),
)


class DebianRoot(Root):
    @property
    def release(self) -> DebianRelease:
        return root_pins().debian[self._suite]

    @property
    def glibc(self) -> str:
        return self.release.glibc

    def flags(self) -> CompilerFlags:
        root, triple = self._folder("sysroot"), self.platform.triple
        gcc = self.release.gcc.partition(".")[0]
        headers = [f"{root}/usr/include/c++/{gcc}", f"{root}/usr/include/{triple}/c++/{gcc}"]
        return gcc_flags(triple, root, f"{root}/usr/lib/gcc/{triple}/{gcc}", headers)

    def parts(self, engine_arch: str) -> list[Part]:
        root = self._folder("sysroot")
        packages = self._packages(self.release.to_compile, root)
        finish = (script("mend_links.sh", root),)
        return [Part(f"sysroot-{self.platform.name}", debian=packages, finish=finish)]

    def system(self, target: Target, glibc: int) -> System:
        root = self._folder("sysroot")
        folders = self._library_folders(root)
        loader = f"{folders[0]}/{self.platform.linux_machine.loader}"
        return System(loader, folders, self.parts(target.engine_arch), root)

    def numpy_versions(self) -> dict[str, list[str]]:
        return {self.release.python: [self.release.numpy]}

    def python(self, target: Target, series: str, numpy: str, glibc: int) -> Python:
        root = self._folder("python")
        packages = f"{root}/usr/lib/python3/dist-packages"
        newest = Target(self.platform, target.engine_arch)
        part = Part(
            f"python{series}-{self.platform.name}",
            debian=self._packages(self.release.for_python, root),
            finish=(first_import(self._python_command(newest), packages),),
        )
        parts = [part, *self.parts(target.engine_arch)]
        return Python(self._python_command(target), packages, parts)

    def _python_command(self, target: Target) -> list[str]:
        root = self._folder("python")
        # The packages' scripts would have linked these two into the usual folder.
        algebra = [f"{root}/usr/lib/{self.platform.triple}/{name}" for name in ("blas", "lapack")]
        start = self.system(target, glibc=0).start(target, [*self._library_folders(root), *algebra])
        return [*start, f"{root}/usr/bin/python{self.release.python}"]

    def _library_folders(self, root: str) -> list[str]:
        """glibc's own files are in the first. Before trixie, /lib is not a link to /usr/lib."""
        merged, apart = (f"{root}/{lib}/{self.platform.triple}" for lib in ("usr/lib", "lib"))
        return [apart, merged] if self._suite == "bookworm" else [merged]

    def _packages(self, versions: Versions, folder: str) -> tuple[DebianPackage, ...]:
        arch = self.platform.linux_machine.debian_arch
        placement = Placement(folder, drop=_UNUSED_FILES)
        return tuple(
            DebianPackage(name, version, arch, self._suite, placement)
            for name, version in versions.items()
        )

    def _folder(self, name: str) -> str:
        return f"{image_paths.ROOTS}/{self.platform.name}/{name}"

    @property
    def _suite(self) -> str:
        assert self.platform.debian_root, "only a row that names a release gets this root"
        return self.platform.debian_root
