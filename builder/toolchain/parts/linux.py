"""The parts that compile for one Linux machine, and that run its code."""

from builder.guest.parts.messages import CondaPackages, Part, Placement
from builder.toolchain import image_paths
from builder.toolchain.linux_targets import foreign_debian, is_emulated, runs_on_the_sysroot
from builder.toolchain.parts.core import debian_package
from builder.toolchain.pins import Versions, pins
from builder.toolchain.platforms import Platform, linux_machines

_UNUSED_SYSROOT_FILES = (
    *("*/sysroot/usr/share", "*/sysroot/usr/lib64/locale", "*/sysroot/usr/lib64/gconv"),
    *("*/sysroot/usr/bin", "*/sysroot/usr/sbin", "*/sysroot/usr/libexec", "*/sysroot/sbin"),
    *("*/sysroot/usr/lib64/libc.a", "lib/gcc/*/*/libstdc++?*.a"),
)
_UNUSED_DEBIAN_FILES = ("usr/share", "usr/lib/*/gconv", "*/lib/server/*.jsa", "usr/lib/jvm/*/man")


def sysroot_part(platform: Platform) -> Part:
    """This is glibc and libstdc++ to compile against. toolchain/linux.bzl knows it by its name."""
    targets, machine = pins().targets, platform.linux_machine
    subdir = machine.conda_subdir
    specs = (
        f"sysroot_{subdir}={targets.glibc}",
        f"libgcc-devel_{subdir}={targets.gcc}",
        f"libstdcxx-devel_{subdir}={targets.gcc}",
    )
    placement = Placement(image_paths.SYSROOTS, drop=_UNUSED_SYSROOT_FILES)
    packages = CondaPackages(
        specs, subdir, targets.published_before, placement, without=("tzdata",)
    )
    return Part(f"sysroot-{machine.machine}", conda=(packages,))


def parts_to_run(platform: Platform, engine_arch: str, *, glibc: int = 0) -> list[Part]:
    """List what `on_target` needs for a program that needs glibc 2.`glibc`."""
    parts = [sysroot_part(platform)]
    if is_emulated(platform, engine_arch):
        parts.append(_emulator(platform, engine_arch))
        if not runs_on_the_sysroot(glibc):
            parts.append(_foreign_libraries(platform))
    return parts


def jvm_parts(platform: Platform, engine_arch: str) -> list[Part]:
    """The engine's own machine needs none, because Bazel's JDK serves it."""
    if not is_emulated(platform, engine_arch):
        return []
    link = ("sh", "guest/parts/link_foreign_jvm.sh", foreign_debian(platform))
    jvm = _from_foreign_debian("jvm", pins().foreign_jvm, platform, finish=(link,))
    return [jvm, _emulator(platform, engine_arch), _foreign_libraries(platform)]


def _emulator(platform: Platform, engine_arch: str) -> Part:
    """Debian's package has some thirty emulators, and takes 450 MB whole."""
    program = platform.linux_machine.emulator
    arch = linux_machines()[engine_arch].debian_arch
    placement = Placement("/", keep=(f"usr/bin/{program}",))
    return Part(program, debian=(debian_package("qemu-user", pins().debian.qemu, arch, placement),))


def _foreign_libraries(platform: Platform) -> Part:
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
