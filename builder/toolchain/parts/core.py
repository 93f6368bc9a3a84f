"""The parts that every toolchain image has, whatever it builds for."""

from builder.guest.parts.messages import (
    CondaPackages,
    DebianPackage,
    Part,
    Placement,
    PoolFile,
    PypiWheels,
)
from builder.toolchain import image_paths
from builder.toolchain.pins import BazelPin, SourcePackage, Versions, pins
from builder.toolchain.platforms import linux_machines

_WHOLE_LLVM_PACKAGES = (
    "clang-19",
    "libclang-common-19-dev",
    "libclang-cpp19",
    "libllvm19",
    "lld-19",
)
_LLVM_TOOLS = ("ar", "nm", "objcopy", "objdump", "strip", "symbolizer")

# The JDK also depends on libraries for windows, fonts and sound, which nothing here loads.
_NEEDED_BY_BAZEL = (
    *("bazel", "ijar", "singlejar", "openjdk"),
    *("c-ares", "libabseil", "libgrpc", "libprotobuf", "libre2-11", "openssl"),
    *("libgcc", "libstdcxx", "libzlib"),
)
_UNUSED_BY_BAZEL = (
    *(
        "include",
        "lib/*.a",
        "lib/lib*san.so*",
        "lib/cmake",
        "lib/libprotoc*",
        "lib/libgrpc*unsecure*",
    ),
    *("lib/jvm/jmods", "lib/jvm/lib/src.zip", "lib/jvm/man", "lib/jvm/lib/server/*_nocoops.jsa"),
)
_UNUSED_BY_THE_REFERENCE = ("*/tests", "*.pyi", "ai_edge_litert/tools", "*/libLiteRtWebGpu*")


def core_parts(engine_arch: str) -> list[Part]:
    """The largest come first, so that they are the first to start."""
    return [
        bazel_part("bazel", pins().bazel, image_paths.BAZEL, engine_arch),
        _compiler(engine_arch),
        _sources(),
        _reference(),
    ]


def bazel_part(name: str, pin: BazelPin, prefix: str, engine_arch: str) -> Part:
    packages = CondaPackages(
        tuple(pin.packages),
        linux_machines()[engine_arch].conda_subdir,
        pin.published_before,
        Placement(prefix, drop=_UNUSED_BY_BAZEL),
        only=_NEEDED_BY_BAZEL,
    )
    # Bazel calls its installation corrupt unless every file is dated at least nine years ahead.
    # Only this unpacked copy of its helpers can find their libraries, so builds must use it.
    postdate = ("-exec", "touch", "--date=2100-01-01", "{}", "+")
    installation = f"{prefix}/share/bazel/install"
    return Part(name, conda=(packages,), finish=(("find", installation, *postdate),))


def debian_package(name: str, version: str, arch: str, placement: Placement) -> DebianPackage:
    return DebianPackage(name, version, arch, pins().base.suite, placement)


def source_archive(name: str, package: SourcePackage) -> PoolFile:
    placement = Placement(f"{image_paths.SOURCES}/{name}", package.keep, strip=package.strip)
    return PoolFile(package.file, package.sha256, placement, image_paths.SOURCE_ARCHIVES)


def requirements(versions: Versions) -> tuple[str, ...]:
    return tuple(f"{name}=={version}" for name, version in versions.items())


def _compiler(engine_arch: str) -> Part:
    """apt would add GCC's libraries and binutils, which a cross compiler has no use for."""
    version, arch = pins().debian.llvm, linux_machines()[engine_arch].debian_arch
    tools = tuple(f"usr/lib/llvm-19/bin/llvm-{tool}" for tool in _LLVM_TOOLS)
    whole = [debian_package(name, version, arch, Placement("/")) for name in _WHOLE_LLVM_PACKAGES]
    only_tools = debian_package("llvm-19", version, arch, Placement("/", keep=tools))
    return Part("compiler", debian=(*whole, only_tools))


def _sources() -> Part:
    packages = pins().sources.packages
    return Part("sources", pool=tuple(source_archive(*pair) for pair in packages.items()))


def _reference() -> Part:
    folder = image_paths.REFERENCE_RUNTIME
    wheels = PypiWheels(
        requirements(pins().pypi.reference), Placement(folder, drop=_UNUSED_BY_THE_REFERENCE)
    )
    # The import shows that it works, and leaves the bytecode that each proof would make again.
    program = "import ai_edge_litert.interpreter, ml_dtypes"
    first_import = ("env", f"PYTHONPATH={folder}", "python3", "-c", program)
    return Part("reference", pypi=(wheels,), finish=(first_import,))
