"""How a C library is packed and run."""

from pathlib import Path

from builder.artifacts import packing
from builder.artifacts.c_library.audit import audit_c_library, c_library_platform
from builder.artifacts.c_library.options import CLibrary
from builder.artifacts.kind import Kind, Package
from builder.compile.job import HEADERS, Binary
from builder.formats import op_list
from builder.formats.checks import Check
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.verify.audit.archive import Members
from builder.verify.audit.headers import header_root, runtime_libraries
from builder.verify.audit.libraries import read_libraries
from builder.verify.proof.native_runners import c_runner
from builder.verify.proof.on_device import AndroidLibrary
from builder.verify.proof.runners import Runner

render = template_renderer("builder.artifacts.c_library")

_NAME = "tensorflowlite_c"
_LIBRARY = f"lib{_NAME}.so"


class CLibraryKind(Kind[CLibrary]):
    def binaries(self, build: PreparedBuild, options: CLibrary) -> list[Binary]:
        return [Binary(p, "c", options.min_sdk if p.is_android else None) for p in options.archs]

    def pack(self, build: PreparedBuild, options: CLibrary, built: Path) -> list[Package]:
        return [_pack_one(build, binary, built) for binary in self.binaries(build, options)]

    def recognises(self, members: Members) -> bool:
        return header_root(members) is not None

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_c_library(filename, members)

    def runners(self, path: Path, members: Members, engine_arch: str) -> list[Runner]:
        libraries = read_libraries(members)[0]
        platform = c_library_platform(path.name, members, libraries)
        if platform is None or platform.is_android:
            return []
        root = header_root(members)
        headers = {
            name.removeprefix(root): content
            for name, content in members.items()
            if root is not None and name.startswith(root) and name.endswith(".h")
        }
        return [
            c_runner(members[name], libraries[name], headers, platform, engine_arch)
            for name in runtime_libraries(libraries)[:1]
        ]

    def android_libraries(self, path: Path, members: Members) -> list[AndroidLibrary]:
        libraries, listed = read_libraries(members)[0], op_list.find_op_list(members)
        platform = c_library_platform(path.name, members, libraries)
        return [
            AndroidLibrary(
                platform, Path(name).name, members[name], listed.min_sdk if listed else None
            )
            for name in runtime_libraries(libraries)[:1]
            if platform and platform.is_android
        ]


def _pack_one(build: PreparedBuild, binary: Binary, built: Path) -> Package:
    pkg_config = render("pkg-config.pc", product=build.product, runtime=build.tree.version)
    files = {
        **packing.files_in(built / HEADERS / binary.platform.system, "include/"),
        f"lib/{_LIBRARY}": (built / binary.path).read_bytes(),
        f"lib/cmake/{_NAME}/{_NAME}-config.cmake": render("config.cmake").encode(),
        f"lib/pkgconfig/{_NAME}.pc": pkg_config.encode(),
        f"share/{_NAME}/{op_list.FILENAME}": packing.op_list_json(build, [binary]),
        **packing.licences(built, binary, f"share/{_NAME}/licenses/"),
    }
    return Package(
        name=f"{build.product.file_stem}-c-{binary.platform.name}.tar.gz",
        content=packing.tar_gz_bytes(files),
        platforms=(binary.platform,),
        symbols=packing.symbols(built, [binary], _LIBRARY),
    )


KIND = CLibraryKind()
