"""Writes what the slim workspace must know of each platform, as the recipe has fitted it."""

from collections.abc import Iterable
from dataclasses import dataclass

from builder.containers.engine.archives import Files
from builder.guest.messages import encode
from builder.guest.parts.messages import Part
from builder.prepare.sysroot_files import sysroot_stamp
from builder.support.digests import data_digest
from builder.support.templates import template_renderer
from builder.toolchain.cpus import Feature
from builder.toolchain.linux_targets import root_of
from builder.toolchain.parts.from_source import needs_math_part
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.toolchain.roots.root import CompilerFlags

render = template_renderer("builder.compile.workspaces")

# A root has the same files on any engine, so its identity is taken as for this one.
_ANY_ENGINE = "x86_64"


@dataclass(frozen=True)
class _Row:
    platform: Platform

    @property
    def tuning_flags(self) -> list[str]:
        """Only the hot loops get these, since code that is unrolled for a small core is larger."""
        cpu = self.platform.cpu
        # For 32-bit Arm, clang takes that flag and ignores it.
        return [f"-mtune={cpu.name}"] if cpu and not self.platform.linux_machine.is_32_bit else []

    @property
    def has_fixed_hardware(self) -> bool:
        """On RISC-V, XNNPACK must still ask how long the processor's vectors are."""
        return self.platform.fixed_cpu is not None and self.platform.processor != "riscv64"

    @property
    def xnnpack_features(self) -> list[str]:
        features = self.platform.needed_features.values() if self.platform.fixed_cpu else ()
        return [name for feature in features for name in feature.xnnpack]

    @property
    def loops(self) -> str:
        allowed = [each.loops for each in self.platform.needed_features.values() if each.loops]
        return allowed[-1] if allowed else "kBaseline"

    @property
    def has_math_library(self) -> bool:
        return needs_math_part(self.platform)

    @property
    def needs(self) -> dict[str, Feature]:
        features = self.platform.needed_features
        return {f"{name} ({feature.meaning})": feature for name, feature in features.items()}

    @property
    def refusal(self) -> tuple[str, str]:
        """A processor that lacks some features is told their names between these two texts."""
        cpu = self.platform.cpu
        built_for = cpu.name if cpu else self.platform.name
        start = f"This TensorFlow Lite runtime was built for {built_for}, and this processor lacks "
        return start, ". Build it again with another `runtime.cpu`, or none." if cpu else "."

    @property
    def root_flags(self) -> CompilerFlags:
        return root_of(self.platform).flags()

    @property
    def root_parts(self) -> list[Part]:
        return root_of(self.platform).parts(_ANY_ENGINE)

    def identity(self) -> str:
        """This changes whenever the root could, other than by what was downloaded for it."""
        sysroot = self.platform.sysroot
        return sysroot_stamp(sysroot) if sysroot else data_digest(encode(self.root_parts))


def platform_files(fitted: Iterable[Platform] = ()) -> Files:
    """Each of the `fitted` platforms takes the place of the table's row of the same name."""
    platforms = PLATFORMS | {platform.name: platform for platform in fitted}
    rows = [_Row(platform) for platform in platforms.values()]
    texts = {"platforms/table.bzl": render("slim/platform_table.bzl", rows=rows)}
    for row in rows:
        folder = f"platforms/generated/{row.platform.name}"
        texts[f"{folder}/target_processor.h"] = render("slim/target_processor.h", row=row)
        if not row.platform.is_android:
            texts[f"{folder}/identity"] = row.identity()
    return {name: text.encode() for name, text in texts.items()}
