"""What `init --host` makes of a board's answers. tests/e2e/test_host.py uses a real ssh server."""

from pathlib import Path

import pytest

from builder.verify.board.ssh import Board
from builder.workflows.plan import plan_recipe

V8 = "fp asimd evtstrm crc32 cpuid"
V8_2 = f"{V8} atomics fphp asimdhp asimddp"


def answers(machine, cpuinfo, *, bits=64, libc="glibc 2.36", python="3.11", system="Linux"):
    return (
        f"Welcome to the board!\nsystem: {system}\nmachine: {machine}\n"
        f"elf class:    {bits // 32}\nmusl: {int(libc == 'musl')}\n"
        f"glibc: {libc.removeprefix('musl')}\npython: {python}\n{cpuinfo}"
    )


def arm(features, *parts):
    return "".join(f"Features\t: {features}\nCPU part\t: {part}\n\n" for part in parts)


def riscv(isa, uarch):
    return f"isa\t\t: {isa}\nuarch\t\t: {uarch}\n"


@pytest.fixture
def init(cli, monkeypatch):
    def run(said):
        monkeypatch.setattr(Board, "run", lambda *_: said)
        return cli("init", "chime.tflite", "--host", "pi@board")

    return run


BOARDS = {
    "Pi 4": (answers("aarch64", arm(V8, "0xd08")), "linux-aarch64", "cortex-a72"),
    "32-bit Pi 4": (answers("aarch64", arm(V8, "0xd08"), bits=32), "linux-armv7l", "cortex-a72"),
    "Pi 2": (
        answers("armv7l", arm("vfp neon vfpv4", "0xc07"), bits=32),
        "linux-armv7l",
        "cortex-a7",
    ),
    "Pi Zero": (answers("armv6l", arm("half vfp", "0xb76"), bits=32), "linux-armv6l", "arm1176"),
    "two cores": (answers("aarch64", arm(V8_2, "0xd0b", "0xd05")), "linux-aarch64", "cortex-a76"),
    "hidden features": (answers("aarch64", arm(V8, "0xd0b")), "linux-aarch64", None),
    "unknown core": (answers("aarch64", arm(V8_2, "0x022")), "linux-aarch64", None),
    "Alpine": (answers("aarch64", arm(V8, "0xd03"), libc="musl"), "musl-aarch64", "cortex-a53"),
    "x86": (answers("x86_64", "flags\t: sse4_2 avx2"), "linux-x86_64", None),
    "vectors": (
        answers("riscv64", riscv("rv64imafdcv_zicsr", "spacemit,x60"), libc="glibc 2.41"),
        "linux-riscv64",
        "spacemit-x60",
    ),
    "no vectors": (
        answers("riscv64", riscv("rv64imafdc_svinval", "spacemit,x60"), libc="glibc 2.41"),
        "linux-riscv64",
        None,
    ),
}


@pytest.mark.parametrize(("said", "platform", "cpu"), BOARDS.values(), ids=BOARDS)
def test_the_recipe_fits_the_board(init, said, platform, cpu):
    done = init(said)
    assert done.code == 0
    assert "warning" not in done.err
    (planned,) = plan_recipe(Path("recipe.yaml")).artifacts["wheel"].archs
    assert (planned.name, planned.cpu and planned.cpu.name) == (platform, cpu)


@pytest.mark.parametrize("python", ["", "3.9"])
def test_a_board_with_no_python_for_a_wheel_gets_a_c_library(init, python):
    init(answers("aarch64", arm(V8, "0xd03"), python=python))
    assert list(plan_recipe(Path("recipe.yaml")).artifacts) == ["c_library"]


def test_a_board_with_an_older_glibc_is_told_of_sysroot(init):
    assert "`sysroot`" in init(answers("armv7l", "", bits=32, libc="glibc 2.31")).err


@pytest.mark.parametrize(
    "said",
    [
        answers("mips", ""),
        answers("x86_64", "", bits=32),
        answers("armv7l", "", bits=32, libc="musl"),
        answers("x86_64", "", system="FreeBSD"),
        "",
    ],
)
def test_a_board_that_is_no_platform_is_refused(init, said):
    refused = init(said)
    assert refused.code == 3
    assert "no platform of ours" in refused.err
    assert not Path("recipe.yaml").exists()


def test_a_board_without_neon_is_warned(init):
    assert "needs neon" in init(answers("armv7l", arm("vfp vfpv3", "0xc09"), bits=32)).err


@pytest.mark.parametrize("host", ["board:2222", "pi@", "-oProxyCommand=x", ""])
def test_what_ssh_would_misread_is_refused(cli, host):
    refused = cli("init", "chime.tflite", f"--host={host}")
    assert refused.code == 2
    assert "~/.ssh/config" in refused.err
