"""When the supervisor gives a build up as thrashing, on a clock and a memory of the test's own."""

from types import SimpleNamespace

import pytest

from builder.guest import cgroup, monitor
from builder.guest.supervise_messages import SupervisorJob

LIMIT = 1000
STALL_SECONDS = 10


@pytest.fixture
def first_thrashing_second(monkeypatch):
    """Poll once a second for a minute, and return when thrashing was first seen, if ever."""

    def simulate(*, used=lambda _: 900, refaults_per_second=600, actions_done=lambda _: 1):
        second = 0

        def memory_state():
            refaults = second * refaults_per_second
            return cgroup.MemoryState(LIMIT, used(second), oom_kills=0, refaults=refaults)

        monkeypatch.setattr(monitor, "time", SimpleNamespace(monotonic=lambda: second))
        monkeypatch.setattr(cgroup, "own_memory_state", memory_state)
        monkeypatch.setattr(monitor, "_other_processes", list)
        monkeypatch.setattr(monitor, "running_code", set)
        watcher = monitor.MemoryMonitor(SupervisorJob([], ["."], 0, "", STALL_SECONDS))
        while second < 60:
            watcher.note_output(f"[{actions_done(second)} / 1,000] Compiling a.cc; {second}s")
            watcher.poll()
            if watcher.is_thrashing():
                return second
            second += 1
        return None

    return simulate


def test_a_full_stalled_container_that_rereads_its_pages_is_thrashing(first_thrashing_second):
    assert first_thrashing_second() == STALL_SECONDS


def test_a_slow_compile_is_not_thrashing(first_thrashing_second):
    assert first_thrashing_second(refaults_per_second=400) is None


def test_a_build_that_finishes_actions_is_not_thrashing(first_thrashing_second):
    assert first_thrashing_second(actions_done=lambda second: second // 5) is None


def test_memory_must_have_been_full_for_the_whole_stall(first_thrashing_second):
    assert first_thrashing_second(used=lambda second: 900 if second >= 20 else 800) == 31
