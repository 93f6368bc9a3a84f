"""Compiles and starts the programs in guest/runners/, which use an artifact as its user would."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from builder.planning.apis import JAVA_API
from builder.support.folders import PACKAGE
from builder.toolchain import image_paths
from builder.toolchain.emulation import Target, targets_to_prove
from builder.toolchain.interfaces import JNI_LIBRARY
from builder.toolchain.linux_targets import (
    linux_compiler,
    linux_cpp_compiler,
    on_target,
    parts_to_run,
    root_of,
)
from builder.toolchain.parts.linux import foreign_debian, jvm_parts
from builder.toolchain.platforms import Platform
from builder.verify.audit.elf import Elf
from builder.verify.audit.manylinux import oldest_glibc
from builder.verify.proof.runners import Runner, own_folder, with_sysroot

C_SOURCES = {
    name: PACKAGE / "guest/runners" / name
    for name in ("calls.h", "results.h", "runner.c", "runner.cc", "bench.c")
}

_SMALL_JVM = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:MaxRAMPercentage=50")
_CPP_HEADER = "tensorflow/lite/kernels/register.h"


@dataclass(frozen=True)
class Linkable:
    """This is a library with the C API. If it has no headers, it gets the pinned tree's."""

    filename: str
    content: bytes
    headers: Mapping[str, bytes]
    glibc: int = 0  # It needs glibc 2.N.
    has_cpp_api: bool = False

    @classmethod
    def shared(cls, content: bytes, elf: Elf, headers: Mapping[str, bytes]) -> "Linkable":
        has_cpp_api = _CPP_HEADER in headers and any("8Subgraph" in name for name in elf.exports)
        filename = Path(elf.soname or "libruntime.so").name
        return cls(filename, content, headers, oldest_glibc([elf]), has_cpp_api)

    @classmethod
    def static(cls, path: str, content: bytes, headers: Mapping[str, bytes]) -> "Linkable":
        return cls(Path(path).name, content, headers, has_cpp_api=_CPP_HEADER in headers)


def c_runners(library: Linkable, platform: Platform, engine_arch: str) -> list[Runner]:
    """Run one C program on each processor, and a C++ program on the first if there is that API."""
    targets = targets_to_prove(platform, engine_arch)
    languages = {"C": targets, "C++": targets[:1] if library.has_cpp_api else []}
    runners = []
    for language, language_targets in languages.items():
        folder = own_folder()
        program = _program(language, library, platform, folder)
        for target in language_targets:
            start = on_target(target, [f"{folder}/lib"], glibc=library.glibc)
            parts = parts_to_run(target, glibc=library.glibc)
            title = f"{language}, {target}"
            runners.append(replace(program, title=title, argv=[*start, *program.argv], parts=parts))
    return with_sysroot(runners, platform)


def c_runner_for_board(library: Linkable, platform: Platform, engine_arch: str) -> Runner:
    folder = own_folder()
    return replace(
        _program("C", library, platform, folder),
        environment={"LD_LIBRARY_PATH": f"{folder}/lib"},
        parts=root_of(platform).parts(engine_arch),
    )


def _program(language: str, library: Linkable, platform: Platform, folder: str) -> Runner:
    """Give a runner that is compiled in the container, and starts as on its own machine."""
    compiler = [*linux_compiler(platform), f"{folder}/runner.c"]
    if language == "C++":
        compiler = [*linux_cpp_compiler(platform), "-std=c++17", f"{folder}/runner.cc"]
    compile_it = [
        *compiler,
        f"-I{folder}/include" if library.headers else f"-I{image_paths.TENSORFLOW_TREE}",
        *(f"-L{folder}/lib", f"-l:{library.filename}", "-Wl,--allow-shlib-undefined"),
        # Before glibc 2.34, these two are not part of the C library itself.
        *("-Wl,--as-needed", "-lpthread", "-ldl"),
        *("-o", f"{folder}/runner"),
    ]
    files = {
        **{f"{folder}/{name}": source for name, source in C_SOURCES.items()},
        f"{folder}/lib/{library.filename}": library.content,
        **{f"{folder}/include/{header}": text for header, text in library.headers.items()},
    }
    return Runner(language, [f"{folder}/runner"], setup=[compile_it], files=files)


def java_runners(
    jar: Path | bytes, platform: Platform, engine_arch: str, library: bytes | None = None
) -> list[Runner]:
    """A JVM is slow to start under qemu, so of the old processors it gets only the oldest."""
    program = java_runner_for_board(jar, library)
    return [
        replace(
            program,
            title=f"Java, {target}",
            argv=[*_java_command(target), *program.argv[1:]],
            parts=jvm_parts(target),
        )
        for target in targets_to_prove(platform, engine_arch)[:2]
    ]


def java_runner_for_board(jar: Path | bytes, library: bytes | None) -> Runner:
    """`library` goes on java.library.path, for classes that do not carry their own."""
    folder = own_folder()
    class_path = ("-cp", f"{folder}/runtime.jar:{folder}")
    javac = [
        f"{image_paths.JDK_PROGRAMS}/javac",
        *(f"-J{flag}" for flag in _SMALL_JVM),
        *("-source", "17", "-target", "17"),  # A board's JVM may be older than the image's.
        *class_path,
    ]
    return Runner(
        title="Java",
        setup=[[*javac, f"{folder}/Runner.java"]],
        argv=["java", *_SMALL_JVM, f"-Djava.library.path={folder}", *class_path, "Runner"],
        files={
            f"{folder}/Runner.java": PACKAGE / "guest/runners/Runner.java",
            f"{folder}/runtime.jar": jar,
            **({f"{folder}/{JNI_LIBRARY}": library} if library else {}),
        },
        api=JAVA_API,
    )


def _java_command(target: Target) -> Sequence[str]:
    if not target.is_foreign:
        return [*target.emulator, f"{image_paths.JDK_PROGRAMS}/java"]
    root = foreign_debian(target.platform)
    return [*target.emulator, "-L", root, f"{root}/home/bin/java"]
