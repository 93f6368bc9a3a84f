"""Says on which processor a platform's code runs in the container: the engine's, or qemu's."""

from dataclasses import dataclass

from builder.toolchain.platforms import Platform


@dataclass(frozen=True)
class Target:
    platform: Platform
    engine_arch: str
    # Without a model, it is the engine's own processor, or else qemu's with every extension.
    qemu_model: str | None = None

    @property
    def is_foreign(self) -> bool:
        return self.platform.linux_machine.machine != self.engine_arch

    @property
    def is_emulated(self) -> bool:
        return self.is_foreign or self.qemu_model is not None

    @property
    def emulator(self) -> list[str]:
        """This is the start of a command, and is empty if the engine runs the code itself."""
        model = ["-cpu", self.qemu_model] if self.qemu_model else []
        return [self.platform.linux_machine.emulator, *model] if self.is_emulated else []

    def __str__(self) -> str:
        name = self.platform.short_name
        if self.platform.sysroot:
            name += " in the sysroot"
        if self.qemu_model:
            return f"{name} under qemu's {self.qemu_model}"
        return f"{name} under qemu" if self.is_emulated else name


def targets_to_prove(platform: Platform, engine_arch: str) -> list[Target]:
    """Give the recipe's processor, or else the newest and then each of the oldest."""
    if platform.cpu:
        return [Target(platform, engine_arch, platform.cpu.qemu_model)]
    # The C library of a user's root may itself need a later processor than the oldest.
    may_need_more = platform.sysroot is not None and platform.kernels_of is None
    oldest = () if may_need_more else platform.oldest_processors
    return [Target(platform, engine_arch, model) for model in (None, *oldest)]
