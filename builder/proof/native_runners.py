"""Compiles and starts the programs in runners/, which use an artifact as its user would."""

from collections.abc import Mapping
from pathlib import Path

from builder.audit.elf import Elf
from builder.audit.manylinux import oldest_glibc
from builder.locations import PACKAGE
from builder.platforms import Platform
from builder.proof.runners import (
    DEBIAN_ROOT,
    Runner,
    describe_target,
    linux_compiler,
    on_target,
    own_folder,
)
from builder.workspaces.job import JNI_LIBRARY

C_SOURCES = {name: PACKAGE / "runners" / name for name in ("calls.h", "runner.c", "bench.c")}
TENSORFLOW_HEADERS = "/opt/sources/tensorflow"
_JDK = "/opt/bazel/lib/jvm/bin"
_SMALL_JVM = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:MaxRAMPercentage=50")


def c_runner(
    library: bytes, elf: Elf, headers: Mapping[str, bytes], platform: Platform, engine_arch: str
) -> Runner:
    folder, name = own_folder(), Path(elf.soname or "libruntime.so").name
    compile_it = [
        *linux_compiler(platform),
        f"-I{folder}/include" if headers else f"-I{TENSORFLOW_HEADERS}",
        *(f"{folder}/runner.c", f"-L{folder}/lib", f"-l:{name}", "-Wl,--allow-shlib-undefined"),
        *("-o", f"{folder}/runner"),
    ]
    return Runner(
        title=f"C, {describe_target(platform, engine_arch)}",
        setup=[compile_it],
        argv=[
            *on_target(platform, engine_arch, [f"{folder}/lib"], glibc=oldest_glibc([elf])),
            f"{folder}/runner",
        ],
        files={
            **{f"{folder}/{name}": source for name, source in C_SOURCES.items()},
            f"{folder}/lib/{name}": library,
            **{f"{folder}/include/{header}": text for header, text in headers.items()},
        },
    )


def java_runner(
    jar: Path | bytes, platform: Platform, engine_arch: str, library: bytes | None = None
) -> Runner:
    """`library` goes on java.library.path, for classes that do not carry their own."""
    folder = own_folder()
    java = [f"{_JDK}/java"]
    if platform.arch != engine_arch:
        java = [f"qemu-{platform.arch}", "-L", DEBIAN_ROOT, f"{DEBIAN_ROOT}/home/bin/java"]
    class_path = ("-cp", f"{folder}/runtime.jar:{folder}")
    javac = [f"{_JDK}/javac", *(f"-J{flag}" for flag in _SMALL_JVM), *class_path]
    return Runner(
        title=f"Java, {describe_target(platform, engine_arch)}",
        setup=[[*javac, f"{folder}/Runner.java"]],
        argv=[*java, *_SMALL_JVM, f"-Djava.library.path={folder}", *class_path, "Runner"],
        files={
            f"{folder}/Runner.java": PACKAGE / "runners/Runner.java",
            f"{folder}/runtime.jar": jar,
            **({f"{folder}/{JNI_LIBRARY}": library} if library else {}),
        },
    )
