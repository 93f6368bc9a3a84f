"""The AAR: a replacement for org.tensorflow:tensorflow-lite."""

from collections.abc import Sequence
from pathlib import Path

from builder import op_list
from builder.artifacts import packing
from builder.artifacts.kind import Kind, Package
from builder.artifacts.maven import Coordinates, modules_of, repository_files
from builder.audit.archive import Members, read_archive
from builder.audit.headers import runtime_libraries
from builder.audit.java import is_api_class
from builder.audit.libraries import read_libraries
from builder.audit.packages import aar_min_sdk, aar_platform, audit_aar
from builder.pins import android_pins
from builder.plan import AAR_SUFFIXES, Plan
from builder.proof.on_device import AndroidLibrary
from builder.recipe.schema import Aar
from builder.rendering import render
from builder.workspaces.job import HEADERS, JNI_LIBRARY, Binary, classes_of


def _binaries(plan: Plan, options: Aar) -> list[Binary]:
    return [Binary(p, name, options.min_sdk) for name in plan.aar_files() for p in options.archs]


def _pack(plan: Plan, options: Aar, built: Path) -> list[Package]:
    """The runtime's AAR, then one for each delegate."""
    binaries, split = _binaries(plan, options), options.api == "split"
    modules = {name: module for name, module in modules_of(plan).items() if name != "jar"}
    for_play = {
        f"{b.platform.arch}/{_library(b)}.dbg": (built / b.symbols).read_bytes() for b in binaries
    }
    shared = {
        "gradle.txt": render(
            "aar/gradle.txt", modules=modules.values(), replaced=_replaced(plan, split=split)
        ).encode(),
        "symbols/native-debug-symbols.zip": packing.zip_bytes(for_play),
    }
    packages = []
    for name, filename in plan.aar_files().items():
        own = [binary for binary in binaries if binary.interface == name]
        content = _aar(plan, options, own, built)
        api = Coordinates(**android_pins()["api_artifact"]) if split and name == "jni" else None
        extras = repository_files(plan, modules[name], "aar", content, api)
        symbols = packing.symbols(built, own, _library(own[0]))
        packages.append(Package(filename, content, options.archs, symbols, extras | shared))
    return packages


def _aar(plan: Plan, options: Aar, binaries: Sequence[Binary], built: Path) -> bytes:
    interface = binaries[0].interface
    is_runtime = interface == "jni"
    api = options.api if is_runtime else "split"  # a delegate uses the runtime's
    classes = read_archive(built / classes_of(interface), "the classes")
    kept = [name for name in sorted(classes) if api == "bundled" or not is_api_class(name)]
    manifest = render("aar/AndroidManifest.xml", min_sdk=options.min_sdk, interface=interface)
    return packing.zip_bytes(
        {
            "AndroidManifest.xml": manifest.encode(),
            "classes.jar": packing.zip_bytes({name: classes[name] for name in kept}),
            "R.txt": b"",
            "proguard.txt": render("aar/proguard.txt").encode(),
            **{
                f"jni/{b.platform.arch}/{_library(b)}": (built / b.path).read_bytes()
                for b in binaries
            },
            **(packing.files_in(built / HEADERS / "android", "headers/") if is_runtime else {}),
            **packing.licences(built, binaries[0], "licenses/"),
            op_list.FILENAME: packing.op_list(plan, binaries, api),
        }
    )


def _library(binary: Binary) -> str:
    return (
        JNI_LIBRARY if binary.interface == "jni" else f"libtensorflowlite_{binary.interface}_jni.so"
    )


def _replaced(plan: Plan, *, split: bool) -> list[tuple[str, str]]:
    """The Maven modules whose classes would clash with ours."""
    modules = [("org.tensorflow", "tensorflow-lite"), ("com.google.ai.edge.litert", "litert")]
    apis = [(group, f"{module}-api") for group, module in modules]
    delegates = [
        ("org.tensorflow", f"tensorflow-lite{AAR_SUFFIXES[name]}{part}")
        for name in plan.aar_files()
        for part in {"jni": (), "flex": ("",), "gpu": ("", "-api")}[name]
    ]
    return modules + (apis[1:] if split else apis) + delegates


def _android_libraries(_path: Path, members: Members) -> list[AndroidLibrary]:
    return [
        AndroidLibrary(platform, Path(name).name, members[name], aar_min_sdk(members))
        for name in runtime_libraries(read_libraries(members)[0])
        if (platform := aar_platform(name))
    ]


AAR = Kind(_binaries, _pack, audit_aar, android_libraries=_android_libraries)
