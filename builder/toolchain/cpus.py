"""The processors that a runtime can be tuned for: configs/toolchain/cpus.yaml, as typed values."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from builder.toolchain.pins import Pin, read_config


class Feature(Pin):
    """This is an extension of the instruction set."""

    meaning: str
    # A processor that has it sets this bit of this word. platforms/feature_words.h reads them.
    word: Literal["hwcap", "hwcap2", "cpuid1", "cpuid7"]
    bit: int
    xnnpack: tuple[str, ...]  # It turns on these use_ fields of XNNPACK's hardware config.
    loops: str | None = None  # It allows this set of vector/instruction_sets.h.


class _CpuRow(Pin):
    needs: tuple[str, ...]
    reported_as: str | None = None  # /proc/cpuinfo gives this as its part or its uarch.
    # Each of these tools has another name for it, if one is given.
    qemu: str | None = None
    cpuinfo: str | None = None


class _MachineRow(Pin):
    features: dict[str, Feature]
    cpus: dict[str, _CpuRow]


class _Table(Pin):
    machines: dict[str, _MachineRow]
    boards: dict[str, str]


@dataclass(frozen=True)
class Cpu:
    """One processor, as the programs of one machine see it."""

    name: str
    needs: tuple[str, ...]
    reported_as: str | None
    qemu_model: str
    cpuinfo_name: str


def cpus_of(machine: str) -> dict[str, Cpu]:
    rows = _table().machines[machine].cpus if machine in _table().machines else {}
    return {
        name: Cpu(
            name,
            row.needs,
            row.reported_as,
            qemu_model=row.qemu or name,
            cpuinfo_name=row.cpuinfo or name.replace("-", "_"),
        )
        for name, row in rows.items()
    }


def features_of(machine: str, names: Iterable[str]) -> dict[str, Feature]:
    return {name: _table().machines[machine].features[name] for name in names}


def machines_with(cpu: str) -> list[str]:
    return [machine for machine, row in _table().machines.items() if cpu in row.cpus]


def boards() -> dict[str, str]:
    """Give the processor of each board."""
    return _table().boards


def find_cpu(text: str) -> str:
    """Give the table's name for a board or a processor that is written in any usual way."""
    processors = dict.fromkeys(name for row in _table().machines.values() for name in row.cpus)
    wanted = "-".join(text.lower().replace("_", " ").split())
    if wanted in processors or wanted in boards():
        return wanted
    raise ValueError(
        f"{text[:80]!r} is no known processor or board.\n"
        "Leave it out, for a runtime that runs on any, or write one of these.\n"
        f"Processors: {', '.join(processors)}.\nBoards: {', '.join(boards())}."
    )


@cache
def _table() -> _Table:
    return _Table.model_validate(read_config("cpus.yaml"))
