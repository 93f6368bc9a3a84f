"""The parts that run the code of a machine other than the engine's."""

from builder.guest.parts.messages import Part, Placement
from builder.toolchain import image_paths
from builder.toolchain.emulation import Target
from builder.toolchain.parts.core import debian_package
from builder.toolchain.pins import Versions, pins
from builder.toolchain.platforms import Platform, linux_machines

_UNUSED_DEBIAN_FILES = ("usr/share", "usr/lib/*/gconv", "*/lib/server/*.jsa", "usr/lib/jvm/*/man")


def foreign_debian(platform: Platform) -> str:
    """The root of Debian's C library and JVM, for a platform that the engine must emulate."""
    return f"{image_paths.FOREIGN_DEBIAN}/{platform.linux_machine.debian_arch}"


def emulator_parts(target: Target) -> list[Part]:
    """Debian's package has some thirty emulators, and takes 450 MB whole."""
    if not target.is_emulated:
        return []
    program = target.platform.linux_machine.emulator
    arch = linux_machines()[target.engine_arch].debian_arch
    placement = Placement("/", keep=(f"usr/bin/{program}",))
    package = debian_package("qemu-user", pins().debian.qemu, arch, placement)
    return [Part(program, debian=(package,))]


def jvm_parts(target: Target) -> list[Part]:
    """For the engine's own machine, Bazel's JDK serves."""
    platform = target.platform
    if not target.is_foreign:
        return emulator_parts(target)
    link = ("sh", "guest/parts/link_foreign_jvm.sh", foreign_debian(platform))
    jvm = _from_foreign_debian("jvm", pins().foreign_jvm, platform, finish=(link,))
    return [jvm, *emulator_parts(target), foreign_libraries(platform)]


def foreign_libraries(platform: Platform) -> Part:
    return _from_foreign_debian("debian-libraries", pins().foreign_libraries, platform)


def _from_foreign_debian(
    name: str, versions: Versions, platform: Platform, finish: tuple[tuple[str, ...], ...] = ()
) -> Part:
    machine = platform.linux_machine
    placement = Placement(foreign_debian(platform), drop=_UNUSED_DEBIAN_FILES)
    packages = tuple(
        debian_package(package, version, machine.debian_arch, placement)
        for package, version in versions.items()
    )
    return Part(f"{name}-{machine.machine}", debian=packages, finish=finish)
