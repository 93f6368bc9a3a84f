"""The C library: a shared library and its headers, for CMake or pkg-config."""

from pathlib import Path

from builder import op_list
from builder.artifacts import packing
from builder.artifacts.kind import Kind, Package
from builder.audit.archive import Members
from builder.audit.headers import header_root, runtime_libraries
from builder.audit.libraries import read_libraries
from builder.audit.packages import audit_c_library, c_library_platform
from builder.plan import Plan
from builder.proof.native_runners import c_runner
from builder.proof.on_device import AndroidLibrary
from builder.proof.runners import Runner
from builder.recipe.schema import CLibrary
from builder.rendering import render
from builder.workspaces.job import HEADERS, Binary

_NAME = "tensorflowlite_c"
_LIBRARY = f"lib{_NAME}.so"


def _binaries(_plan: Plan, options: CLibrary) -> list[Binary]:
    return [Binary(p, "c", options.min_sdk if p.is_android else None) for p in options.archs]


def _pack(plan: Plan, options: CLibrary, built: Path) -> list[Package]:
    return [_pack_one(plan, binary, built) for binary in _binaries(plan, options)]


def _pack_one(plan: Plan, binary: Binary, built: Path) -> Package:
    pkg_config = render("c_library/pkg-config.pc", plan=plan, runtime=plan.tree.version)
    files = {
        **packing.files_in(built / HEADERS / binary.platform.system, "include/"),
        f"lib/{_LIBRARY}": (built / binary.path).read_bytes(),
        f"lib/cmake/{_NAME}/{_NAME}-config.cmake": render("c_library/config.cmake").encode(),
        f"lib/pkgconfig/{_NAME}.pc": pkg_config.encode(),
        f"share/{_NAME}/{op_list.FILENAME}": packing.op_list(plan, [binary]),
        **packing.licences(built, binary, f"share/{_NAME}/licenses/"),
    }
    return Package(
        name=f"{plan.name}-{plan.version}-c-{binary.platform.name}.tar.gz",
        content=packing.tar_gz_bytes(files),
        platforms=(binary.platform,),
        symbols=packing.symbols(built, [binary], _LIBRARY),
    )


def _runners(path: Path, members: Members, engine_arch: str) -> list[Runner]:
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


def _android_libraries(path: Path, members: Members) -> list[AndroidLibrary]:
    libraries, listed = read_libraries(members)[0], op_list.find_op_list(members)
    platform = c_library_platform(path.name, members, libraries)
    return [
        AndroidLibrary(platform, Path(name).name, members[name], listed.min_sdk if listed else None)
        for name in runtime_libraries(libraries)[:1]
        if platform and platform.is_android
    ]


C_LIBRARY = Kind(_binaries, _pack, audit_c_library, _runners, _android_libraries)
