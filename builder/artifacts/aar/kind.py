"""Packs the runtime, and each delegate, into an AAR that holds every ABI."""

from collections.abc import Sequence
from pathlib import Path

from builder.artifacts.aar.audit import aar_min_sdk, aar_platform, audit_aar
from builder.artifacts.aar.gradle import api_dependency, gradle_snippet, maven_files
from builder.artifacts.aar.options import RUNTIME_INTERFACE, Aar, interfaces_for
from builder.artifacts.kind import Kind, PackedArtifact
from builder.artifacts.packing import files_in, zip_bytes
from builder.artifacts.runtime_files import licence_files, op_list_json, symbol_files
from builder.compile.job import HEADERS, Binary, classes_of
from builder.formats import op_list
from builder.formats.checks import Check
from builder.formats.manifest import RequirementRecord
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.toolchain.interfaces import JNI_LIBRARY
from builder.verify.audit.archive import Members, read_archive
from builder.verify.audit.c_api import runtime_libraries
from builder.verify.audit.java import holds_a_delegate, is_api_class
from builder.verify.audit.libraries import readable_libraries
from builder.verify.proof.on_device import AndroidLibrary

render = template_renderer("builder.artifacts.aar")


class AarKind(Kind[Aar]):
    suffix = ".aar"

    def binaries(self, build: PreparedBuild, options: Aar) -> list[Binary]:
        # A release that has no API module is refused here, before anything is compiled.
        api_dependency(build, options, RUNTIME_INTERFACE)
        binaries = []
        for interface in interfaces_for(build.runtime.selection):
            binaries += _binaries_with(interface, options)
        return binaries

    def pack(self, build: PreparedBuild, options: Aar, built: Path) -> list[PackedArtifact]:
        # These files describe all the AARs together, so each of them lists the same two.
        shared_files = {
            "gradle.txt": gradle_snippet(build, options),
            "symbols/native-debug-symbols.zip": _play_symbols(self.binaries(build, options), built),
        }
        artifacts = []
        for interface in interfaces_for(build.runtime.selection):
            content = zip_bytes(_aar_members(build, options, interface, built))
            binaries = _binaries_with(interface, options)
            module = options.maven_module(build.product, interface)
            artifacts.append(
                PackedArtifact(
                    name=options.filename(build.product, interface),
                    content=content,
                    platforms=options.archs,
                    symbols=symbol_files(built, binaries, _library_name(interface)),
                    extras=maven_files(build, options, interface, content) | shared_files,
                    purl=module.purl("aar"),
                    install=module.gradle_line,
                    requires=_requirements(build, options, interface),
                )
            )
        return artifacts

    def recognises(self, members: Members) -> bool:
        return "AndroidManifest.xml" in members

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_aar(filename, members)

    def why_it_cannot_run(self, members: Members) -> str | None:
        return "a delegate runs only inside an app" if holds_a_delegate(members) else None

    def android_libraries(self, path: Path, members: Members) -> list[AndroidLibrary]:
        min_sdk = aar_min_sdk(members)
        libraries = []
        for name in runtime_libraries(readable_libraries(members)):
            if platform := aar_platform(name):
                libraries.append(AndroidLibrary(platform, Path(name).name, members[name], min_sdk))
        return libraries


def _binaries_with(interface: str, options: Aar) -> list[Binary]:
    min_sdk = options.min_sdk_of(interface)
    return [Binary(platform, interface, min_sdk) for platform in options.archs]


def _requirements(build: PreparedBuild, options: Aar, interface: str) -> list[RequirementRecord]:
    api = api_dependency(build, options, interface)
    if api is None:
        return []
    return [RequirementRecord(name=api.artifact, versions=f"=={api.version}", purl=api.purl("aar"))]


def _library_name(interface: str) -> str:
    """Return the name under which the stock Java classes load this library."""
    if interface == RUNTIME_INTERFACE:
        return JNI_LIBRARY
    return f"libtensorflowlite_{interface}_jni.so"


def _aar_members(build: PreparedBuild, options: Aar, interface: str, built: Path) -> Members:
    binaries = _binaries_with(interface, options)
    is_runtime = interface == RUNTIME_INTERFACE
    # A delegate never holds the API classes, because it uses those that come with the runtime.
    api = options.api if is_runtime else "split"
    manifest = render("AndroidManifest.xml", min_sdk=binaries[0].min_sdk, interface=interface)
    members = {
        "AndroidManifest.xml": manifest.encode(),
        "classes.jar": _classes_jar(interface, built, with_api=api == "bundled"),
        "R.txt": b"",
        "proguard.txt": render("proguard.txt").encode(),
    }
    for binary in binaries:
        name = f"jni/{binary.platform.arch}/{_library_name(interface)}"
        members[name] = (built / binary.path).read_bytes()
    if is_runtime:
        members |= files_in(built / HEADERS / "android", "headers/")
    members |= licence_files(built, binaries[0], "licenses/")
    members[op_list.FILENAME] = op_list_json(build, binaries, api)
    return members


def _classes_jar(interface: str, built: Path, *, with_api: bool) -> bytes:
    classes = read_archive(built / classes_of(interface), "the classes")
    kept = [name for name in sorted(classes) if with_api or not is_api_class(name)]
    return zip_bytes({name: classes[name] for name in kept})


def _play_symbols(binaries: Sequence[Binary], built: Path) -> bytes:
    """Pack the debug symbols in the layout that Google Play takes for crash reports."""
    files = {}
    for binary in binaries:
        name = f"{binary.platform.arch}/{_library_name(binary.interface)}.dbg"
        files[name] = (built / binary.symbols).read_bytes()
    return zip_bytes(files)


KIND = AarKind()
