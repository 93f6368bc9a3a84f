"""Zig's package has libc++ and link stubs for the platforms that no distribution of ours serves.

A stub cannot run, so each of these roots finds a real C library elsewhere.
"""

from builder.guest.parts.messages import Part, Placement, PypiWheels
from builder.toolchain import image_paths
from builder.toolchain.emulation import Target
from builder.toolchain.parts.core import debian_package
from builder.toolchain.parts.from_source import (
    Command,
    building_folder,
    cross_compiler,
    in_turn,
    make_package,
    script,
    source_files,
)
from builder.toolchain.parts.python import UNUSED_NUMPY_FILES, first_import, numpy_wheel
from builder.toolchain.pins import root_pins
from builder.toolchain.platforms import PLATFORMS, ZigTarget
from builder.toolchain.roots.debian import DebianRoot
from builder.toolchain.roots.root import CompilerFlags, Python, Root, System

_UNUSED_ZIG_FILES = tuple(
    f"ziglang/lib/{pattern}"
    for pattern in ("libc/mingw", "libc/wasi", "*-windows-*", "*-macos-*", "*-wasi-*", "tsan")
)
# Zig compiles libc++ with these settings, and its headers must be read with the same.
_LIBCXX_SETTINGS = (
    "-D_LIBCPP_ABI_VERSION=1",
    "-D_LIBCPP_ABI_NAMESPACE=__1",
    "-D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS",
    "-D_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS",
    "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
    "-D_LIBCPP_HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS",
    "-D_LIBCPP_PSTL_BACKEND_SERIAL",
)
_UNUSED_PYTHON_SOURCES = ("Doc", "Lib/test", "Lib/idlelib", "Lib/ensurepip", "Lib/tkinter")


class ZigRoot(Root):
    """This is what the roots for musl and for glibc share."""

    def licences(self) -> dict[str, str]:
        return {name: f"{self._folder}/licences/{name}" for name in ("libc++", "compiler-rt")}

    def _flags(self, *, for_c: list[str], for_cpp: list[str]) -> CompilerFlags:
        root = self._sysroot
        return CompilerFlags(
            target=[f"--target={self.platform.triple}", f"--sysroot={root}", *for_c],
            cpp_compile=[
                "-nostdinc++",
                f"-isystem{root}/usr/include/c++/v1",
                *_LIBCXX_SETTINGS,
                *for_cpp,
            ],
            link=[f"-B{root}/usr/lib", f"-L{root}/usr/lib", "-static-libgcc"],
            # Zig has no start-up code that runs destructors when a library is unloaded.
            cpp_link=["-stdlib=libc++", "-l:libc++abi.a", "-Wl,-z,nodelete"],
            header_root=root,
            archives=("libc++.a", "libc++abi.a", "libgcc.a", "libgcc_eh.a"),
            shared_unwinders=(),
        )

    def _zig_wheel(self) -> PypiWheels:
        placement = Placement(building_folder(self._part_name), drop=_UNUSED_ZIG_FILES)
        return PypiWheels((f"ziglang=={root_pins().zig.version}",), placement)

    def _build_root(self, zig_triple: str) -> Command:
        folders = (building_folder(self._part_name), self._folder)
        return script("build_zig_root.sh", *folders, zig_triple, self._zig.cpu, *self._zig.headers)

    @property
    def _zig(self) -> ZigTarget:
        assert self.platform.zig_root, "only a row that names Zig's target gets this root"
        return self.platform.zig_root

    @property
    def _part_name(self) -> str:
        return f"sysroot-{self.platform.name}"

    @property
    def _folder(self) -> str:
        return f"{image_paths.ROOTS}/{self.platform.name}"

    @property
    def _sysroot(self) -> str:
        return f"{self._folder}/sysroot"


class MuslRoot(ZigRoot):
    """Programs run on Debian's musl, and Python is built from Debian's source."""

    def flags(self) -> CompilerFlags:
        return self._flags(for_c=[], for_cpp=["-D_LIBCPP_HAS_MUSL_LIBC"])

    def parts(self, engine_arch: str) -> list[Part]:
        arch, placement = self.platform.linux_machine.debian_arch, Placement(f"{self._folder}/musl")
        musl = debian_package("musl", f"{root_pins().musl.version}-*", arch, placement)
        build = self._build_root(self.platform.triple)
        return [Part(self._part_name, debian=(musl,), pypi=(self._zig_wheel(),), finish=(build,))]

    def system(self, target: Target, glibc: int) -> System:
        # musl is a single file, which is also its own loader.
        folder = f"{self._folder}/musl/usr/lib/{self.platform.triple}"
        return System(f"{folder}/libc.so", [folder], self.parts(target.engine_arch))

    def numpy_versions(self) -> dict[str, list[str]]:
        python = root_pins().musl_python
        return {python.series: [python.numpy]}

    def python(self, target: Target, series: str, numpy: str, glibc: int) -> Python:
        parts = [self._python_part(target.engine_arch), *self.parts(target.engine_arch)]
        return Python(self._python_command(target), f"{self._folder}/numpy", parts)

    def _python_part(self, engine_arch: str) -> Part:
        platform, python = self.platform, root_pins().musl_python
        name = f"python{python.series}-{platform.name}"
        building, packages = building_folder(name), f"{self._folder}/numpy"
        arch, root = platform.linux_machine.debian_arch, Placement(f"{building}/root")
        libraries = [debian_package(*package, arch, root) for package in python.to_compile.items()]
        numpy = Placement(packages, drop=UNUSED_NUMPY_FILES)
        build = script(
            "build_python.sh",
            *(building, platform.triple, cross_compiler(platform)),
            *(python.series, f"{self._folder}/python"),
        )
        command = self._python_command(Target(platform, engine_arch))
        return Part(
            name,
            debian=(make_package(name, engine_arch), *libraries),
            pypi=(numpy_wheel(python.numpy, python.series, platform, numpy),),
            pool=(source_files(name, python.source, drop=_UNUSED_PYTHON_SOURCES),),
            finish=(in_turn(build, first_import(command, packages)),),
        )

    def _python_command(self, target: Target) -> list[str]:
        return [*self.system(target, glibc=0).start(target), f"{self._folder}/python/bin/python3"]


class GlibcStubRoot(ZigRoot):
    """Debian has glibc and Python only for a later processor, so programs borrow those.

    On the platform's own processor they run on a musl that is built here. It takes glibc's names
    for its own, and has every function that the runtime calls.
    """

    @property
    def glibc(self) -> str:
        return root_pins().zig.glibc

    def flags(self) -> CompilerFlags:
        minor = self.glibc.partition(".")[2]
        return self._flags(for_c=[f"-D__GLIBC_MINOR__={minor}"], for_cpp=[])

    def parts(self, engine_arch: str) -> list[Part]:
        platform, name = self.platform, self._part_name
        build_musl = script(
            "build_musl.sh",
            *(building_folder(name), platform.triple, cross_compiler(platform)),
            *("loader", f"{self._folder}/musl", f"{self._sysroot}/usr/lib/libgcc.a"),
        )
        build_root = self._build_root(f"{platform.triple}.{self.glibc}")
        # A library that is linked against glibc asks for its loader by name.
        as_glibc = ("ln", "-s", "libc.so", f"{self._folder}/musl/{platform.linux_machine.loader}")
        part = Part(
            name,
            debian=(make_package(name, engine_arch),),
            pypi=(self._zig_wheel(),),
            pool=(source_files(name, root_pins().musl),),
            finish=(in_turn(build_root, build_musl, as_glibc),),
        )
        return [part]

    def system(self, target: Target, glibc: int) -> System:
        if target.qemu_model is None:
            return self._lender.system(target, glibc)
        folder = f"{self._folder}/musl"
        return System(f"{folder}/libc.so", [folder], self.parts(target.engine_arch))

    def numpy_versions(self) -> dict[str, list[str]]:
        return self._lender.numpy_versions()

    def python(self, target: Target, series: str, numpy: str, glibc: int) -> Python:
        return self._lender.python(target, series, numpy, glibc)

    def python_targets(self, engine_arch: str) -> list[Target]:
        return [Target(self.platform, engine_arch)]

    @property
    def _lender(self) -> Root:
        return DebianRoot(PLATFORMS[str(self._zig.borrows_from)])
