"""What progress and messages show of sizes, and of other tools' output."""

import re
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from builder.compile.status_line import StatusLine
from builder.containers.images.building import ensure_image
from builder.support.folders import state_folder
from builder.support.progress import Progress, RunningStep, showing_bytes
from builder.support.time_left import TimeLeft
from builder.support.units import GIB, MIB
from helpers import write_recipe
from mock_engine import USUAL_FACTS


def test_the_time_left_follows_the_recent_pace():
    time_left = TimeLeft()
    assert time_left.estimate(0, 0.0) is None
    assert time_left.estimate(10, 0.5) == 10
    # The work has slowed down, and its fast start no longer counts.
    time_left.estimate(50, 0.6)
    assert time_left.estimate(100, 0.7) == pytest.approx(150)
    # Bazel has begun the next platform.
    assert time_left.estimate(101, 0.1) is None


def test_a_transfer_shows_its_bytes_and_the_time_left(monkeypatch, capsys):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("builder.support.progress.time", clock)
    with Progress().step("Pulling") as step:
        show = showing_bytes(step.update)
        show(0, 400_000_000)
        clock.now = 40
        show(100_000_000, 400_000_000)
    assert "about 2 min left | 100 of 400 MB" in capsys.readouterr().err


def test_the_status_line_has_one_unit_and_no_clipped_tag():
    shown = []
    status = StatusLine(lambda detail, _: shown.append(detail))
    status.start_command("linux-aarch64")
    status.note_output("[44 / 425] [Scann] Compiling op[1].cc [for tool]; 2s local")
    status.show(SimpleNamespace(used=299 * MIB, limit=4 * GIB))
    assert shown == ["299 MiB of 4,096 MiB | linux-aarch64 | 44/425 Compiling op[1].cc [for tool]"]


@pytest.mark.parametrize("is_terminal", ["0", "1"])
def test_square_brackets_are_not_markup(monkeypatch, capsys, is_terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", is_terminal)
    progress = Progress()
    with progress.step("Reading [red]a[/b].pb") as step:
        step.update("[/detail]", 0.5)
    progress.warn("[bold]b.pb")
    shown = capsys.readouterr().err
    assert "Reading [red]a[/b].pb: done" in shown
    assert "warning: [bold]b.pb" in shown


def test_the_engines_chatter_reaches_the_log_but_not_the_progress():
    output = [
        "Step 1/2 : RUN make",
        " ---> Running in 2c6efac91b91",
        "compiling",
        "Removing intermediate container 2c6efac91b91",
        " ---> 6240c870b84d",
        "--> 6240c870b84d",
        "Successfully built 6240c870b84d",
    ]
    built, shown = set(), set()
    images = SimpleNamespace(
        has=built.__contains__, build=lambda _, tag, *__: built.add(tag) or output
    )
    engine = SimpleNamespace(images=images, facts=USUAL_FACTS)
    step = RunningStep(lambda detail, _: shown.add(detail))
    progress = SimpleNamespace(step=lambda _: nullcontext(step), note=print)
    ensure_image(engine, "tag", "toolchain", lambda *_: ("base", {}), progress)
    assert shown == {"step 1 of 2: RUN make", "step 1 of 2: compiling"}
    (log,) = state_folder("logs").glob("*.log")
    assert log.read_text().splitlines() == [line.strip() for line in output]


@pytest.mark.parametrize("memory", ["lots", "4", "512", "0"])
def test_each_size_that_the_hint_offers_would_do(cli, memory):
    recipe = write_recipe()
    offered = re.findall(
        r"\b\d+[mg]\b|[\d.]+ ?[kMG]i?B", cli("plan", recipe, "--memory", memory).err
    )
    assert offered
    assert {cli("plan", recipe, "--memory", size).code for size in offered} == {0}
