"""Compiles and starts the programs in guest/runners/, which use an artifact as its user would."""

from collections.abc import Mapping
from pathlib import Path

from builder.planning.apis import JAVA_API
from builder.support.folders import PACKAGE
from builder.toolchain import image_paths
from builder.toolchain.interfaces import JNI_LIBRARY
from builder.toolchain.linux_targets import foreign_debian, is_emulated, linux_compiler, on_target
from builder.toolchain.parts.linux import jvm_parts, parts_to_run
from builder.toolchain.platforms import Platform
from builder.verify.audit.elf import Elf
from builder.verify.audit.manylinux import oldest_glibc
from builder.verify.proof.runners import Runner, describe_target, own_folder

C_SOURCES = {name: PACKAGE / "guest/runners" / name for name in ("calls.h", "runner.c", "bench.c")}
_SMALL_JVM = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:MaxRAMPercentage=50")


def c_runner(
    library: bytes, elf: Elf, headers: Mapping[str, bytes], platform: Platform, engine_arch: str
) -> Runner:
    """A library that comes with no headers is compiled against the pinned tree's."""
    folder = own_folder()
    library_name = Path(elf.soname or "libruntime.so").name
    glibc = oldest_glibc([elf])
    compile_it = [
        *linux_compiler(platform),
        f"-I{folder}/include" if headers else f"-I{image_paths.TENSORFLOW_TREE}",
        f"{folder}/runner.c",
        *(f"-L{folder}/lib", f"-l:{library_name}", "-Wl,--allow-shlib-undefined"),
        *("-o", f"{folder}/runner"),
    ]
    return Runner(
        title=f"C, {describe_target(platform, engine_arch)}",
        setup=[compile_it],
        argv=[
            *on_target(platform, engine_arch, [f"{folder}/lib"], glibc=glibc),
            f"{folder}/runner",
        ],
        files={
            **{f"{folder}/{name}": source for name, source in C_SOURCES.items()},
            f"{folder}/lib/{library_name}": library,
            **{f"{folder}/include/{header}": text for header, text in headers.items()},
        },
        parts=parts_to_run(platform, engine_arch, glibc=glibc),
    )


def java_runner(
    jar: Path | bytes, platform: Platform, engine_arch: str, library: bytes | None = None
) -> Runner:
    """`library` goes on java.library.path, for classes that do not carry their own."""
    folder = own_folder()
    if is_emulated(platform, engine_arch):
        root = foreign_debian(platform)
        java = [platform.linux_machine.emulator, "-L", root, f"{root}/home/bin/java"]
    else:
        java = [f"{image_paths.JDK_PROGRAMS}/java"]
    class_path = ("-cp", f"{folder}/runtime.jar:{folder}")
    javac = [
        f"{image_paths.JDK_PROGRAMS}/javac",
        *(f"-J{flag}" for flag in _SMALL_JVM),
        *class_path,
    ]
    return Runner(
        title=f"Java, {describe_target(platform, engine_arch)}",
        setup=[[*javac, f"{folder}/Runner.java"]],
        argv=[*java, *_SMALL_JVM, f"-Djava.library.path={folder}", *class_path, "Runner"],
        files={
            f"{folder}/Runner.java": PACKAGE / "guest/runners/Runner.java",
            f"{folder}/runtime.jar": jar,
            **({f"{folder}/{JNI_LIBRARY}": library} if library else {}),
        },
        api=JAVA_API,
        parts=jvm_parts(platform, engine_arch),
    )
