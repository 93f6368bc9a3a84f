"""How an AAR is packed."""

from collections.abc import Sequence
from pathlib import Path

from builder.artifacts import packing
from builder.artifacts.aar.audit import aar_min_sdk, aar_platform, audit_aar
from builder.artifacts.aar.options import NAME_SUFFIXES, Aar, interfaces_for
from builder.artifacts.kind import Kind, Package
from builder.compile.job import HEADERS, Binary, classes_of
from builder.formats import op_list
from builder.formats.checks import Check
from builder.formats.maven import Coordinates, repository_files
from builder.planning.selection import Selection
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.toolchain.interfaces import JNI_LIBRARY
from builder.toolchain.pins import android_pins
from builder.verify.audit.archive import Members, read_archive
from builder.verify.audit.headers import runtime_libraries
from builder.verify.audit.java import is_api_class
from builder.verify.audit.libraries import read_libraries
from builder.verify.proof.on_device import AndroidLibrary

render = template_renderer("builder.artifacts.aar")


class AarKind(Kind[Aar]):
    suffix = ".aar"

    def binaries(self, build: PreparedBuild, options: Aar) -> list[Binary]:
        return [
            Binary(p, name, options.min_sdk)
            for name in interfaces_for(build.runtime.selection)
            for p in options.archs
        ]

    def pack(self, build: PreparedBuild, options: Aar, built: Path) -> list[Package]:
        """The runtime's AAR, then one for each delegate."""
        binaries, split = self.binaries(build, options), options.api == "split"
        product, selection = build.product, build.runtime.selection
        modules = options.maven_modules(product, selection)
        for_play = {
            f"{b.platform.arch}/{_library(b)}.dbg": (built / b.symbols).read_bytes()
            for b in binaries
        }
        shared = {
            "gradle.txt": render(
                "gradle.txt", modules=modules, replaced=_replaced(selection, split=split)
            ).encode(),
            "symbols/native-debug-symbols.zip": packing.zip_bytes(for_play),
        }
        packages = []
        for name in interfaces_for(selection):
            own = [binary for binary in binaries if binary.interface == name]
            content = _aar(build, options, own, built)
            api = (
                Coordinates(**android_pins().api_artifact.model_dump())
                if split and name == "jni"
                else None
            )
            extras = repository_files(
                product.name, options.maven_module(product, name), "aar", content, api
            )
            symbols = packing.symbols(built, own, _library(own[0]))
            packages.append(
                Package(
                    options.filename(product, name),
                    content,
                    options.archs,
                    symbols,
                    extras | shared,
                )
            )
        return packages

    def recognises(self, members: Members) -> bool:
        return "AndroidManifest.xml" in members

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_aar(filename, members)

    def android_libraries(self, path: Path, members: Members) -> list[AndroidLibrary]:
        return [
            AndroidLibrary(platform, Path(name).name, members[name], aar_min_sdk(members))
            for name in runtime_libraries(read_libraries(members)[0])
            if (platform := aar_platform(name))
        ]


def _aar(build: PreparedBuild, options: Aar, binaries: Sequence[Binary], built: Path) -> bytes:
    interface = binaries[0].interface
    is_runtime = interface == "jni"
    api = options.api if is_runtime else "split"  # a delegate uses the runtime's
    classes = read_archive(built / classes_of(interface), "the classes")
    kept = [name for name in sorted(classes) if api == "bundled" or not is_api_class(name)]
    manifest = render("AndroidManifest.xml", min_sdk=options.min_sdk, interface=interface)
    return packing.zip_bytes(
        {
            "AndroidManifest.xml": manifest.encode(),
            "classes.jar": packing.zip_bytes({name: classes[name] for name in kept}),
            "R.txt": b"",
            "proguard.txt": render("proguard.txt").encode(),
            **{
                f"jni/{b.platform.arch}/{_library(b)}": (built / b.path).read_bytes()
                for b in binaries
            },
            **(packing.files_in(built / HEADERS / "android", "headers/") if is_runtime else {}),
            **packing.licences(built, binaries[0], "licenses/"),
            op_list.FILENAME: packing.op_list_json(build, binaries, api),
        }
    )


def _library(binary: Binary) -> str:
    return (
        JNI_LIBRARY if binary.interface == "jni" else f"libtensorflowlite_{binary.interface}_jni.so"
    )


def _replaced(selection: Selection, *, split: bool) -> list[tuple[str, str]]:
    """The Maven modules whose classes would clash with ours."""
    modules = [("org.tensorflow", "tensorflow-lite"), ("com.google.ai.edge.litert", "litert")]
    apis = [(group, f"{module}-api") for group, module in modules]
    delegates = [
        ("org.tensorflow", f"tensorflow-lite{NAME_SUFFIXES[name]}{part}")
        for name in interfaces_for(selection)
        for part in {"jni": (), "flex": ("",), "gpu": ("", "-api")}[name]
    ]
    return modules + (apis[1:] if split else apis) + delegates


KIND = AarKind()
