"""Asks a board for its processor, its C library and its Python."""

import re
from dataclasses import dataclass

from builder.support.errors import SetupError
from builder.toolchain.cpus import Cpu, cpus_of
from builder.toolchain.platforms import PLATFORMS, Platform, linux_machines
from builder.verify.board.ssh import Board

# Each answer is a `name: value` line, as those of /proc/cpuinfo are. BusyBox has these commands.
_QUESTIONS = r"""
echo "system: $(uname -s)"
echo "machine: $(uname -m)"
echo "elf class: $(od -An -tu1 -j4 -N1 /bin/sh)"
echo "musl: $(ldd /bin/sh 2>&1 | grep -c musl)"
echo "glibc: $(getconf GNU_LIBC_VERSION 2>/dev/null || /lib/libc.so.6 2>/dev/null | head -n 1)"
echo "python: $(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)"
cat /proc/cpuinfo
"""
_32_BIT_CLASS = "1"
# A 64-bit Arm kernel gives one of these names even if all its programs are 32-bit.
_64_BIT_ARM = ("aarch64", "armv8l")
# Such a kernel may also list its features as a 64-bit program would see them.
_FEATURES_FOR_32_BITS = {"asimd": ("neon", "vfpv4")}


@dataclass(frozen=True)
class BoardFacts:
    name: str
    platform: Platform
    cpu: Cpu | None  # It is None if cpus.yaml has no row for the board's processor.
    lacking: tuple[
        str, ...
    ]  # The platform needs these features, and the processor has not got them.
    glibc: int | None  # This is the N of glibc 2.N.
    python: str | None  # This is a series, such as 3.11.


def describe_board(board: Board) -> BoardFacts:
    return read_facts(board.name, board.run(_QUESTIONS, {}))


def read_facts(name: str, answers: str) -> BoardFacts:
    """Read what `_QUESTIONS` printed on the board called `name`."""
    pairs = re.findall(r"(?m)^(\w[\w ]*?)[ \t]*:[ \t]*(.*?)\s*?$", answers)
    fields = dict(pairs)
    platform = _platform(name, fields)
    glibc = re.search(r"\b2\.([0-9]{1,3})\b", fields.get("glibc", ""))
    python = re.fullmatch(r"3\.[0-9]{1,3}", fields.get("python", ""))
    cores = {value for key, value in pairs if key in ("CPU part", "uarch")}
    features = _features(fields.get(platform.linux_machine.features_field, ""))
    return BoardFacts(
        name,
        platform,
        _fastest_core(platform, cores, features),
        lacking=tuple(each for each in platform.needs if features and each not in features),
        glibc=int(glibc[1]) if glibc and platform.system == "linux" else None,
        python=python[0] if python else None,
    )


def _platform(name: str, fields: dict[str, str]) -> Platform:
    machine = fields.get("machine", "")
    if fields.get("elf class") == _32_BIT_CLASS:
        machine = "armv7l" if machine in _64_BIT_ARM else machine.replace("x86_64", "i686")
    has_musl = fields.get("musl", "0") != "0"
    platform = PLATFORMS.get(f"{'musl' if has_musl else 'linux'}-{machine}")
    if fields.get("system") != "Linux" or platform is None:
        found = f"{fields.get('system', 'an unknown system')[:40]} on {machine[:40] or 'it'}"
        on_musl = [row.arch for row in PLATFORMS.values() if row.system == "musl"]
        raise SetupError(
            f"{name} has {found}{' with musl' if has_musl else ''}, which is no platform of ours.",
            f"Linux is supported on {', '.join(linux_machines())}, and with musl on "
            f"{' and '.join(on_musl)}.",
        )
    return platform


def _features(listed: str) -> set[str]:
    # RISC-V has a letter for each feature, in a word such as rv64imafdcv_zicsr.
    letters = re.match(r"rv64([a-z]+)", listed)
    present = set(letters[1] if letters else listed.split())
    return present.union(*(_FEATURES_FOR_32_BITS.get(name, ()) for name in present))


def _fastest_core(platform: Platform, reported: set[str], present: set[str]) -> Cpu | None:
    """cpus.yaml lists slower cores first. A kernel may hide a feature that a core has."""
    known = cpus_of(platform.linux_machine.machine).values()
    usable = [cpu for cpu in known if cpu.reported_as in reported and present >= set(cpu.needs)]
    return usable[-1] if usable else None
