"""Packs one C library for each platform, and says how to run models on it."""

from pathlib import Path

from builder.artifacts.c_library.audit import audit_c_library, c_library_min_sdk, c_library_platform
from builder.artifacts.c_library.options import CLibrary
from builder.artifacts.kind import Kind, PackedArtifact
from builder.artifacts.packing import files_in, tar_gz_bytes, unpacking_line
from builder.artifacts.runtime_files import licence_files, op_list_json, symbol_files
from builder.artifacts.stock import stock_c_library
from builder.compile.job import HEADERS, Binary
from builder.formats import op_list
from builder.formats.checks import Check
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import find_headers, runtime_libraries
from builder.verify.audit.libraries import readable_libraries
from builder.verify.proof.native_runners import c_runner
from builder.verify.proof.on_device import AndroidLibrary
from builder.verify.proof.runners import Runner

render = template_renderer("builder.artifacts.c_library")

_NAME = "tensorflowlite_c"
_LIBRARY = f"lib{_NAME}.so"


class CLibraryKind(Kind[CLibrary]):
    def binaries(self, build: PreparedBuild, options: CLibrary) -> list[Binary]:
        return [
            Binary(platform, "c", min_sdk=options.min_sdk if platform.is_android else None)
            for platform in options.archs
        ]

    def pack(self, build: PreparedBuild, options: CLibrary, built: Path) -> list[PackedArtifact]:
        return [_pack_library(build, binary, built) for binary in self.binaries(build, options)]

    def recognises(self, members: Members) -> bool:
        return bool(find_headers(members))

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_c_library(filename, members)

    def runners(self, path: Path, members: Members, engine_arch: str) -> list[Runner]:
        libraries = readable_libraries(members)
        platform = c_library_platform(path.name, members, libraries)
        runtimes = runtime_libraries(libraries)
        if not runtimes or platform is None or platform.is_android:
            return []
        # Links make one library appear under several names, so the first stands for them all.
        name = runtimes[0]
        headers = find_headers(members)
        return [c_runner(members[name], libraries[name], headers, platform, engine_arch)]

    def android_libraries(self, path: Path, members: Members) -> list[AndroidLibrary]:
        libraries = readable_libraries(members)
        platform = c_library_platform(path.name, members, libraries)
        runtimes = runtime_libraries(libraries)
        if not runtimes or platform is None or not platform.is_android:
            return []
        name = runtimes[0]
        min_sdk = c_library_min_sdk(members)
        return [AndroidLibrary(platform, Path(name).name, members[name], min_sdk)]


def _pack_library(build: PreparedBuild, binary: Binary, built: Path) -> PackedArtifact:
    """Lay the files out as an installation prefix, where CMake and pkg-config look for them."""
    pkg_config = render("pkg-config.pc", product=build.product, runtime=build.tree.version)
    members = {
        **files_in(built / HEADERS / binary.platform.system, "include/"),
        f"lib/{_LIBRARY}": (built / binary.path).read_bytes(),
        f"lib/cmake/{_NAME}/{_NAME}-config.cmake": render("config.cmake").encode(),
        f"lib/pkgconfig/{_NAME}.pc": pkg_config.encode(),
        f"share/{_NAME}/{op_list.FILENAME}": op_list_json(build, [binary]),
        **licence_files(built, binary, f"share/{_NAME}/licenses/"),
    }
    filename = f"{build.product.file_stem}-c-{binary.platform.name}.tar.gz"
    return PackedArtifact(
        name=filename,
        content=tar_gz_bytes(members),
        platforms=(binary.platform,),
        symbols=symbol_files(built, [binary], _LIBRARY),
        install=unpacking_line(filename),
        stock=stock_c_library(binary.platform),
    )


KIND = CLibraryKind()
