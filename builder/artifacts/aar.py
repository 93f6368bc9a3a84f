"""The AAR: a replacement for org.tensorflow:tensorflow-lite."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from builder import op_list
from builder.artifacts import packing
from builder.artifacts.kind import Kind, Package
from builder.audit.archive import Members, read_archive
from builder.audit.headers import runtime_libraries
from builder.audit.java import is_api_class
from builder.audit.libraries import read_libraries
from builder.audit.packages import aar_min_sdk, aar_platform, audit_aar
from builder.pins import android_pins
from builder.plan import Plan
from builder.proof.on_device import AndroidLibrary
from builder.recipe.schema import Aar
from builder.rendering import render
from builder.workspaces.job import CLASSES, HEADERS, JNI_LIBRARY, Binary


@dataclass(frozen=True)
class Coordinates:
    group: str
    artifact: str
    version: str


def _binaries(options: Aar) -> list[Binary]:
    return [Binary(platform, "jni", options.min_sdk) for platform in options.archs]


def _pack(plan: Plan, options: Aar, built: Path) -> list[Package]:
    binaries, split = _binaries(options), options.api == "split"
    classes = read_archive(built / CLASSES, CLASSES)
    content = packing.zip_bytes(
        {
            "AndroidManifest.xml": render(
                "aar/AndroidManifest.xml", min_sdk=options.min_sdk
            ).encode(),
            "classes.jar": packing.zip_bytes(
                {
                    name: classes[name]
                    for name in sorted(classes)
                    if not (split and is_api_class(name))
                }
            ),
            "R.txt": b"",
            "proguard.txt": render("aar/proguard.txt").encode(),
            **{
                f"jni/{b.platform.arch}/{JNI_LIBRARY}": (built / b.path).read_bytes()
                for b in binaries
            },
            **packing.files_in(built / HEADERS / "android", "headers/"),
            **packing.licences(built, binaries[0], "licenses/"),
            op_list.FILENAME: packing.op_list(plan, binaries, options.api),
        }
    )
    own = Coordinates(
        options.maven.group, options.maven.artifact or f"{plan.name}-tflite", plan.version
    )
    for_play = {
        f"{b.platform.arch}/{JNI_LIBRARY}.dbg": (built / b.symbols).read_bytes() for b in binaries
    }
    extras = {
        **_maven_repository(plan, own, content, split=split),
        "gradle.txt": render("aar/gradle.txt", own=own, replaced=_replaced(split=split)).encode(),
        "symbols/native-debug-symbols.zip": packing.zip_bytes(for_play),
    }
    symbols = packing.symbols(built, binaries, JNI_LIBRARY)
    return [Package(f"{plan.name}-{plan.version}.aar", content, options.archs, symbols, extras)]


def _maven_repository(plan: Plan, own: Coordinates, aar: bytes, *, split: bool) -> dict[str, bytes]:
    folder = f"maven/{own.group.replace('.', '/')}/{own.artifact}"
    stem = f"{folder}/{own.version}/{own.artifact}-{own.version}"
    api = Coordinates(**android_pins()["api_artifact"]) if split else None
    files = {
        f"{stem}.aar": aar,
        f"{stem}.pom": render("aar/pom.xml", own=own, api=api, name=plan.name).encode(),
        f"{folder}/maven-metadata.xml": render("aar/maven-metadata.xml", own=own).encode(),
    }
    sums = {f"{name}.sha1": hashlib.sha1(data).hexdigest().encode() for name, data in files.items()}
    return files | sums


def _replaced(*, split: bool) -> list[tuple[str, str]]:
    """The Maven modules whose classes would clash with ours."""
    modules = [("org.tensorflow", "tensorflow-lite"), ("com.google.ai.edge.litert", "litert")]
    apis = [(group, f"{module}-api") for group, module in modules]
    return modules + (apis[1:] if split else apis)


def _android_libraries(_path: Path, members: Members) -> list[AndroidLibrary]:
    return [
        AndroidLibrary(platform, Path(name).name, members[name], aar_min_sdk(members))
        for name in runtime_libraries(read_libraries(members)[0])
        if (platform := aar_platform(name))
    ]


AAR = Kind(_binaries, _pack, audit_aar, android_libraries=_android_libraries)
