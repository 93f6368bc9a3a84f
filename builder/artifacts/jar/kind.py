"""How a jar is packed and run."""

from pathlib import Path, PurePosixPath

from builder.artifacts import packing
from builder.artifacts.jar.audit import audit_jar
from builder.artifacts.jar.options import Jar
from builder.artifacts.kind import Kind, Package
from builder.compile.job import Binary, classes_of
from builder.formats import op_list
from builder.formats.checks import Check
from builder.formats.maven import repository_files
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.interfaces import JNI_LIBRARY
from builder.toolchain.platforms import linux_platform_of
from builder.verify.audit.archive import Members, read_archive
from builder.verify.audit.libraries import read_libraries
from builder.verify.proof.native_runners import java_runner
from builder.verify.proof.runners import Runner

_NATIVE = "org/tensorflow/lite/native"  # where NativeLibrary.java looks
_MANIFEST = b"Manifest-Version: 1.0\r\nAutomatic-Module-Name: org.tensorflow.lite\r\n\r\n"


class JarKind(Kind[Jar]):
    suffix = ".jar"

    def binaries(self, build: PreparedBuild, options: Jar) -> list[Binary]:
        return [Binary(platform, "jni") for platform in options.archs]

    def pack(self, build: PreparedBuild, options: Jar, built: Path) -> list[Package]:
        binaries = self.binaries(build, options)
        content = packing.zip_bytes(
            {
                "META-INF/MANIFEST.MF": _MANIFEST,
                f"META-INF/{op_list.FILENAME}": packing.op_list_json(build, binaries),
                **packing.licences(built, binaries[0], "META-INF/licenses/"),
                **dict(sorted(read_archive(built / classes_of("jni"), "the classes").items())),
                **{
                    f"{_NATIVE}/{b.platform.name}/{JNI_LIBRARY}": (built / b.path).read_bytes()
                    for b in binaries
                },
            }
        )
        symbols = packing.symbols(built, binaries, JNI_LIBRARY)
        (module,) = options.maven_modules(build.product, build.runtime.selection)
        maven = repository_files(build.product.name, module, "jar", content)
        return [Package(f"{build.product.file_stem}.jar", content, options.archs, symbols, maven)]

    def recognises(self, members: Members) -> bool:
        return any(name.endswith(".class") for name in members)

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_jar(members)

    def runners(self, path: Path, members: Members, engine_arch: str) -> list[Runner]:
        """One per architecture. A jar of ours has to find its library with no help."""
        return [
            java_runner(
                path, platform, engine_arch, None if name.startswith(_NATIVE) else members[name]
            )
            for name, elf in read_libraries(members)[0].items()
            if PurePosixPath(name).name == JNI_LIBRARY
            and (platform := linux_platform_of(elf.machine))
        ]


KIND = JarKind()
