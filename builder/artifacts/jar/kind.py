"""Packs one jar that holds every architecture, and says how to run models on it."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from builder.artifacts.jar.audit import audit_jar
from builder.artifacts.jar.options import Jar
from builder.artifacts.kind import Kind, PackedArtifact
from builder.artifacts.packing import zip_bytes
from builder.artifacts.runtime_files import licence_files, op_list_json, symbol_files
from builder.compile.job import Binary, classes_of
from builder.formats import op_list
from builder.formats.checks import Check
from builder.formats.maven import repository_files
from builder.guest.parts.messages import Part
from builder.planning.runtime_plan import RuntimePlan
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.emulation import targets_to_prove
from builder.toolchain.interfaces import JNI_LIBRARY
from builder.toolchain.parts.linux import jvm_parts
from builder.toolchain.platforms import Platform, platform_with_machine
from builder.verify.audit.archive import Members, read_archive
from builder.verify.audit.libraries import readable_libraries
from builder.verify.audit.systems import libc_of
from builder.verify.board.facts import BoardFacts
from builder.verify.proof.native_runners import java_runner_for_board, java_runners
from builder.verify.proof.runners import ProofSite, Runner

_NATIVE_FOLDER = "org/tensorflow/lite/native"  # NativeLibrary.java looks for the libraries here.
_MANIFEST = b"Manifest-Version: 1.0\r\nAutomatic-Module-Name: org.tensorflow.lite\r\n\r\n"


class JarKind(Kind[Jar]):
    suffix = ".jar"

    def image_parts(self, options: Jar, runtime: RuntimePlan, engine_arch: str) -> list[Part]:
        targets = (each for row in options.archs for each in targets_to_prove(row, engine_arch))
        jvms = (part for target in targets for part in jvm_parts(target))
        return [*super().image_parts(options, runtime, engine_arch), *jvms]

    def binaries(self, build: PreparedBuild, options: Jar) -> list[Binary]:
        return [Binary(platform, "jni") for platform in options.archs]

    def pack(self, build: PreparedBuild, options: Jar, built: Path) -> list[PackedArtifact]:
        binaries = self.binaries(build, options)
        content = zip_bytes(_jar_members(build, binaries, built))
        (module,) = options.maven_modules(build.product, build.runtime.selection)
        jar = PackedArtifact(
            name=f"{build.product.file_stem}.jar",
            content=content,
            platforms=options.archs,
            symbols=symbol_files(built, binaries, JNI_LIBRARY),
            extras=repository_files(build.product.name, module, "jar", content),
            purl=module.purl("jar"),
            install=module.gradle_line,
        )
        return [jar]

    def recognises(self, members: Members) -> bool:
        return any(name.endswith(".class") for name in members)

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_jar(members)

    def runners(self, path: Path, members: Members, site: ProofSite) -> list[Runner]:
        return [
            runner
            for platform, copy in _runtimes(members)
            for runner in java_runners(path, site.fit(platform, members), site.engine_arch, copy)
        ]

    def board_runner(
        self, path: Path, members: Members, site: ProofSite, board: BoardFacts
    ) -> Runner | str:
        for platform, copy in _runtimes(members):
            if platform == board.platform:
                return java_runner_for_board(path, copy)
        return f"it has no library for {board.platform.name}"


def _runtimes(members: Members) -> Iterator[tuple[Platform, bytes | None]]:
    """A jar of ours has to find its library with no help. Any other is given a copy."""
    for name, library in readable_libraries(members).items():
        platform = platform_with_machine(library.machine, "linux")
        if platform is None or PurePosixPath(name).name != JNI_LIBRARY:
            continue
        # The image's JVMs are for glibc, on the usual machines.
        if platform.serves_every_kind and libc_of(library) not in ("musl", "Bionic"):
            yield platform, None if name.startswith(_NATIVE_FOLDER) else members[name]


def _jar_members(build: PreparedBuild, binaries: Sequence[Binary], built: Path) -> Members:
    members = {
        "META-INF/MANIFEST.MF": _MANIFEST,
        f"META-INF/{op_list.FILENAME}": op_list_json(build, binaries),
        **licence_files(built, binaries[0], "META-INF/licenses/"),
    }
    classes = read_archive(built / classes_of("jni"), "the classes")
    members.update(sorted(classes.items()))
    for binary in binaries:
        name = f"{_NATIVE_FOLDER}/{binary.platform.name}/{JNI_LIBRARY}"
        members[name] = (built / binary.path).read_bytes()
    return members


KIND = JarKind()
