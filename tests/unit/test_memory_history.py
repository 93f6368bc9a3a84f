"""A kill teaches the plan about one build, and the lesson fades."""

from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from builder.compile.diagnosis import Cause
from builder.compile.evidence import Evidence
from builder.compile.memory_history import MemoryHistory
from builder.compile.recovery import revised_profile
from builder.planning.memory.budget import Budget, memory_needed
from builder.planning.memory.profile import shipped_profile
from builder.support.units import GIB, MIB
from builder.workflows.plan import plan_recipe
from helpers import write_recipe

SHIPPED = shipped_profile("slim")
MINIMUM = memory_needed(SHIPPED)

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture
def history():
    """The history of demo.yaml, after the kernel has killed one of its two compilers in 8 GiB."""
    history = MemoryHistory(plan_recipe(write_recipe()))
    killed = Budget(SHIPPED, 8 * GIB, jobs=2)
    history.remember_shortage(revised_profile(killed, Evidence(), Cause.COMPILER_KILLED))
    return history


@pytest.fixture
def minimum(cli):
    def planned_for(recipe="demo.yaml"):
        return cli("plan", recipe, "--json", "--memory", "16g").json["memory"]["minimum_bytes"]

    return planned_for


def set_clock(monkeypatch, days):
    then = datetime.now(timezone.utc) + timedelta(days=days)
    monkeypatch.setattr("builder.compile.memory_history._now", lambda: then)


def test_the_lesson_holds_for_that_build_with_any_version_and_weights(history, minimum):
    assert minimum() == 8 * GIB
    with Path("chime.tflite").open("ab") as model:
        model.write(bytes(4))
    assert minimum(write_recipe("version: 2.0")) == 8 * GIB


@pytest.mark.parametrize(
    "other",
    [
        {"name": "other"},
        {"models": "person_int8.tflite"},
        {"extra": "runtime: {xnnpack: false}"},
        {"artifacts": "jar"},
    ],
    ids=str,
)
def test_no_other_build_is_touched(history, minimum, other):
    assert minimum(write_recipe(**other)) == MINIMUM


@pytest.mark.parametrize(("days", "share"), [(7, 0.5), (14, 0), (400, 0), (-400, 0)])
def test_the_lesson_fades_with_time(history, minimum, monkeypatch, days, share):
    set_clock(monkeypatch, days)
    assert minimum() == MINIMUM + (8 * GIB - MINIMUM) * share


def test_each_success_halves_the_lesson_until_it_is_gone(history, minimum):
    history.remember_success(SHIPPED)
    assert minimum() == (8 * GIB + MINIMUM) // 2
    for _ in range(8):
        history.remember_success(SHIPPED)
    assert (minimum(), history.figures, history.path.exists()) == (MINIMUM, "shipped", False)


def test_a_peak_that_keeps_being_measured_stays(history, cli):
    for _ in range(10):
        history.remember_success(SHIPPED.raised(compile=900 * MIB))
    memory = cli("plan", "demo.yaml", "--json", "--memory", "4g", "--cpus", "16").json["memory"]
    assert (memory["compile_bytes"], memory["jobs"], memory["figures"]) == (900 * MIB, 3, "learned")


@pytest.mark.parametrize("command", ["plan", "build"])
def test_a_refusal_says_how_to_forget_the_lesson(history, cli, command):
    refused = cli(command, "demo.yaml", "--memory", "2g")
    assert refused.code == 4
    assert str(history.path) in refused.err


@pytest.mark.parametrize("content", ["[not JSON", "[1]", '{"unknown": 1}', '{"profile": "large"}'])
def test_a_damaged_history_is_ignored(history, minimum, content):
    history.path.write_text(content)
    assert (minimum(), history.figures) == (MINIMUM, "shipped")
