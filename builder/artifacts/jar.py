"""The jar: Android's Java API on a Linux JVM, with its native libraries inside."""

from pathlib import Path, PurePosixPath

from builder import op_list
from builder.artifacts import packing
from builder.artifacts.kind import Kind, Package
from builder.artifacts.maven import modules_of, repository_files
from builder.audit.archive import Members, read_archive
from builder.audit.libraries import read_libraries
from builder.audit.packages import audit_jar
from builder.plan import Plan
from builder.platforms import linux_platform_of
from builder.proof.native_runners import java_runner
from builder.proof.runners import Runner
from builder.recipe.schema import Jar
from builder.workspaces.job import JNI_LIBRARY, Binary, classes_of

_NATIVE = "org/tensorflow/lite/native"  # where bazel/slim/java/NativeLibrary.java looks
_MANIFEST = b"Manifest-Version: 1.0\r\nAutomatic-Module-Name: org.tensorflow.lite\r\n\r\n"


def _binaries(_plan: Plan, options: Jar) -> list[Binary]:
    return [Binary(platform, "jni") for platform in options.archs]


def _pack(plan: Plan, options: Jar, built: Path) -> list[Package]:
    binaries = _binaries(plan, options)
    content = packing.zip_bytes(
        {
            "META-INF/MANIFEST.MF": _MANIFEST,
            f"META-INF/{op_list.FILENAME}": packing.op_list(plan, binaries),
            **packing.licences(built, binaries[0], "META-INF/licenses/"),
            **dict(sorted(read_archive(built / classes_of("jni"), "the classes").items())),
            **{
                f"{_NATIVE}/{b.platform.name}/{JNI_LIBRARY}": (built / b.path).read_bytes()
                for b in binaries
            },
        }
    )
    symbols = packing.symbols(built, binaries, JNI_LIBRARY)
    maven = repository_files(plan, modules_of(plan)["jar"], "jar", content)
    return [Package(f"{plan.name}-{plan.version}.jar", content, options.archs, symbols, maven)]


def _runners(jar: Path, members: Members, engine_arch: str) -> list[Runner]:
    """One per architecture. A jar of ours has to find its library with no help."""
    return [
        java_runner(jar, platform, engine_arch, None if name.startswith(_NATIVE) else members[name])
        for name, elf in read_libraries(members)[0].items()
        if PurePosixPath(name).name == JNI_LIBRARY and (platform := linux_platform_of(elf.machine))
    ]


JAR = Kind(_binaries, _pack, audit_jar, _runners)
