"""What a machine's processor can do, from /proc/cpuinfo."""

import re
from dataclasses import dataclass

from builder.support.errors import SetupError
from builder.toolchain.platforms import linux_machines
from builder.verify.bench.machines import BenchMachine

_SCRIPT = "uname -m; nproc; systemd-detect-virt 2> /dev/null; cat /proc/cpuinfo"
_DOT_PRODUCTS = {"asimddp", "avx_vnni", "avx512_vnni"}
_FEATURES = _DOT_PRODUCTS | {
    *("asimd", "asimdhp", "i8mm"),
    *("neon", "vfpv4"),
    *("sse4_1", "avx", "f16c", "fma", "avx2", "avx512f"),
}


@dataclass(frozen=True)
class Processor:
    arch: str
    model: str
    cores: int
    features: tuple[str, ...]  # Only those that choose XNNPACK's kernels are kept.

    @property
    def has_dot_product(self) -> bool:
        return not _DOT_PRODUCTS.isdisjoint(self.features)


def processor_of(machine: BenchMachine) -> Processor:
    return read_processor(machine.name, machine.run(_SCRIPT, {}))


def read_processor(name: str, output: str) -> Processor:
    """Read what `_SCRIPT` printed on the machine called `name`."""
    # The padding lets output that is too short reach the error below.
    arch, cores, *lines = [*output.strip().splitlines(), "", ""]
    machines = linux_machines()
    if arch not in machines:
        supported = " or ".join(machines)
        raise SetupError(f"{name} is {arch[:80]}.", f"Benchmarks run on {supported} Linux.")
    fields = dict(re.findall(r"(?m)^(\w[\w ]*?)\s*: *(.*)", "\n".join(lines)))
    flags = fields.get(machines[arch].features_field)
    # systemd prints "qemu" for an emulated machine, and "kvm" where the processor is real.
    # qemu-user may show its host's processor, which lacks the field. TCG is qemu's translator.
    if "qemu" in lines or flags is None or "TCG" in fields.get("model name", ""):
        raise SetupError(
            f"{name} is emulated, so its times would say nothing about a real processor.",
            "Pass --host with a real machine.",
        )
    return Processor(
        arch=arch,
        model=fields.get("Model") or fields.get("model name") or f"part {fields.get('CPU part')}",
        cores=int(cores) if cores.isdigit() else 1,
        features=tuple(sorted(_FEATURES.intersection(flags.split()))),
    )
