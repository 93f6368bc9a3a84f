"""Packs one C library for each platform, and says how to run models on it."""

from dataclasses import replace
from pathlib import Path

from builder.artifacts.c_library.audit import audit_c_library, c_library_min_sdk, c_library_platform
from builder.artifacts.c_library.options import CLibrary
from builder.artifacts.c_library.static_audit import own_static_library
from builder.artifacts.components.inventory import components_of_static_library
from builder.artifacts.kind import Kind, PackedArtifact
from builder.artifacts.packing import files_in, tar_gz_bytes, unpacking_line
from builder.artifacts.runtime_files import licence_files, op_list_json, symbol_files
from builder.artifacts.stock import stock_c_library
from builder.compile.job import HEADERS, Binary
from builder.formats import op_list
from builder.formats.checks import Check
from builder.guest.parts.messages import Part
from builder.planning.runtime_plan import RuntimePlan
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.toolchain.parts.from_source import math_part, needs_math_part
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import find_headers, runtime_libraries
from builder.verify.audit.libraries import readable_libraries
from builder.verify.board.facts import BoardFacts
from builder.verify.proof.native_runners import Linkable, c_runner_for_board, c_runners
from builder.verify.proof.on_device import AndroidLibrary
from builder.verify.proof.runners import ProofSite, Runner

render = template_renderer("builder.artifacts.c_library")

_NAME = "tensorflowlite_c"
_LIBRARY = f"lib{_NAME}.so"
_ARCHIVE = f"lib{_NAME}.a"


class CLibraryKind(Kind[CLibrary]):
    def image_parts(self, options: CLibrary, runtime: RuntimePlan, engine_arch: str) -> list[Part]:
        static = filter(needs_math_part, options.archs) if options.is_static else ()
        math = [math_part(platform, engine_arch) for platform in static]
        return [*super().image_parts(options, runtime, engine_arch), *math]

    def binaries(self, build: PreparedBuild, options: CLibrary) -> list[Binary]:
        return [
            Binary(
                platform,
                "cpp" if options.cpp else "c",
                min_sdk=options.min_sdk if platform.is_android else None,
                is_static=options.is_static,
            )
            for platform in options.archs
        ]

    def pack(self, build: PreparedBuild, options: CLibrary, built: Path) -> list[PackedArtifact]:
        return [_pack_library(build, binary, built) for binary in self.binaries(build, options)]

    def recognises(self, members: Members) -> bool:
        return bool(find_headers(members))

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_c_library(filename, members)

    def runners(self, path: Path, members: Members, site: ProofSite) -> list[Runner]:
        found = _linux_library(path, members)
        if found is None:
            return []
        library, platform = found
        return c_runners(library, site.fit(platform, members), site.engine_arch)

    def board_runner(
        self, path: Path, members: Members, site: ProofSite, board: BoardFacts
    ) -> Runner | str:
        found = _linux_library(path, members)
        if found is None:
            return "it has no library with the C API for Linux"
        library, platform = found
        own = board.platform
        if (platform.system, platform.elf_machine) != (own.system, own.elf_machine):
            return f"it is for {platform.name}, and the board is {own.name}"
        return c_runner_for_board(library, platform, site.engine_arch)

    def android_libraries(self, path: Path, members: Members) -> list[AndroidLibrary]:
        libraries = readable_libraries(members)
        platform = c_library_platform(path.name, members, libraries)
        runtimes = runtime_libraries(libraries)
        if not runtimes or platform is None or not platform.is_android:
            return []
        name = runtimes[0]
        min_sdk = c_library_min_sdk(members)
        return [AndroidLibrary(platform, Path(name).name, members[name], min_sdk)]


def _linux_library(path: Path, members: Members) -> tuple[Linkable, Platform] | None:
    libraries, headers = readable_libraries(members), find_headers(members)
    platform = c_library_platform(path.name, members, libraries)
    if platform is None or platform.is_android:
        return None
    if archive := own_static_library(members):
        return Linkable.static(archive, members[archive], headers), platform
    # Links make one library appear under several names, so the first stands for them all.
    for name in runtime_libraries(libraries):
        return Linkable.shared(members[name], libraries[name], headers), platform
    return None


def _pack_library(build: PreparedBuild, binary: Binary, built: Path) -> PackedArtifact:
    """Lay the files out as an installation prefix, where CMake and pkg-config look for them."""
    platform = binary.platform
    library, content = (_ARCHIVE, binary.archive) if binary.is_static else (_LIBRARY, binary.path)
    values = {"product": build.product, "runtime": build.tree.version, "binary": binary}
    members = {
        **files_in(built / HEADERS / platform.kernel, "include/"),
        f"lib/{library}": (built / content).read_bytes(),
        f"lib/cmake/{_NAME}/{_NAME}-config.cmake": render("config.cmake", **values).encode(),
        f"lib/pkgconfig/{_NAME}.pc": render("pkg-config.pc", **values).encode(),
        f"share/{_NAME}/{op_list.FILENAME}": op_list_json(build, [binary]),
        **licence_files(built, binary, f"share/{_NAME}/licenses/"),
    }
    filename = f"{build.product.file_stem}-c-{platform.name}.tar.gz"
    packed = PackedArtifact(
        name=filename,
        content=tar_gz_bytes(members),
        platforms=(platform,),
        install=unpacking_line(filename),
        stock=stock_c_library(platform),
    )
    if not binary.is_static:
        return replace(packed, symbols=symbol_files(built, [binary], _LIBRARY))
    with_symbols = (built / binary.archive_symbols).read_bytes()
    return replace(
        packed,
        extras={f"symbols/{platform.name}/{_ARCHIVE}.debug": with_symbols},
        components=components_of_static_library(built / binary.symbols, build, platform),
    )


KIND = CLibraryKind()
