"""What the parts that are compiled in the image share. Their scripts are in guest/roots/."""

import shlex
from collections.abc import Sequence

from builder.guest.parts.messages import DebianPackage, Part, Placement, PoolFile
from builder.support.folders import PACKAGE
from builder.toolchain import image_paths
from builder.toolchain.parts.core import debian_package
from builder.toolchain.pins import SourcePackage, root_pins
from builder.toolchain.platforms import Platform, linux_machines

Command = tuple[str, ...]


def building_folder(part: str) -> str:
    return f"{image_paths.BUILDING}/{part}"


def script(name: str, *arguments: str) -> Command:
    """The command holds the script's text, so a part is made again if its script changes."""
    text = (PACKAGE / "guest/roots" / name).read_text("utf-8")
    return ("sh", "-c", text, name, *arguments)


def in_turn(*commands: Sequence[str]) -> Command:
    return ("sh", "-c", " && ".join(map(shlex.join, commands)))


def make_package(part: str, engine_arch: str) -> DebianPackage:
    placement = Placement(building_folder(part), keep=("usr/bin/make",))
    arch = linux_machines()[engine_arch].debian_arch
    return debian_package("make", root_pins().make, arch, placement)


def source_files(part: str, source: SourcePackage, drop: tuple[str, ...] = ()) -> PoolFile:
    placement = Placement(f"{building_folder(part)}/source", drop=drop, strip=source.strip)
    return PoolFile(source.file, source.sha256, placement)


def cross_compiler(platform: Platform) -> str:
    return " ".join(["clang", f"--target={platform.triple}", *platform.flags])


def math_folder(platform: Platform) -> str:
    return f"{image_paths.MATH_LIBRARIES}/{platform.name}"


def needs_math_part(platform: Platform) -> bool:
    """glibc alone keeps its mathematics in a library that a program must ask for."""
    return platform.system == "linux"


def math_part(platform: Platform, engine_arch: str) -> Part:
    """A static library holds musl's functions of libm, so that glibc's need not be linked."""
    name = f"math-{platform.name}"
    arguments = (building_folder(name), platform.triple, cross_compiler(platform))
    return Part(
        name,
        debian=(make_package(name, engine_arch),),
        pool=(source_files(name, root_pins().musl),),
        finish=(script("build_musl.sh", *arguments, "math", math_folder(platform)),),
    )
