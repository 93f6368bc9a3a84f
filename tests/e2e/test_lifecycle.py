"""Builds that are interrupted, killed or run side by side."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from builder.containers.capacity.measuring import measure_capacity, probe_machine
from builder.support.units import GIB, MIB
from helpers import COMMAND, build, run, write_recipe

pytestmark = pytest.mark.usefixtures("project", "image")


@pytest.fixture
def start(containers_of):
    """Start a build and, unless told not to wait, return once its container is running."""
    processes = []

    def started(*arguments, wait=True):
        command = [*COMMAND, "build", *map(str, arguments)]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        processes.append(process)
        while wait and not containers_of(process.pid):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        return process

    yield started
    for process in processes:
        process.terminate()
        process.wait()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda s: s.name)
def test_an_interrupt_leaves_nothing_behind(start, containers_of, client, number):
    process = start(write_recipe(), "--no-cache")
    (container,) = containers_of(process.pid)
    limits = container.attrs["HostConfig"]
    assert limits["MemorySwap"] == limits["Memory"] > 0
    assert limits["NetworkMode"] == "none"

    process.send_signal(number)
    assert process.wait() == 130
    assert containers_of(process.pid, all=True) == []
    mounted = {mount["Name"] for mount in container.attrs["Mounts"]}
    assert mounted
    assert not mounted & {volume.name for volume in client.volumes.list()}
    assert not Path("dist").exists()


def test_after_kill_9_the_next_run_cleans_up_and_uses_the_cache(start, containers_of, monkeypatch):
    monkeypatch.setenv("TFLITE_BUILDER_STATE", "state")
    build(write_recipe(name="warm"))
    process = start(write_recipe())
    process.kill()
    process.wait()
    assert containers_of(process.pid, all=True)

    assert "Removed 1 container" in run("build", "demo.yaml").stderr
    assert containers_of(process.pid, all=True) == []
    assert "disk cache hit" in max(Path("state/logs").glob("*-demo.log")).read_text()


def test_two_builds_that_do_not_fit_together_queue(start, engine, image):
    over_half = f"{int(0.6 * measure_capacity(engine, image).free) // MIB}m"
    first = start(write_recipe(name="first"), "--memory", over_half)
    second = start(write_recipe(name="second"), "--memory", over_half, wait=False)
    messages = [process.communicate()[1] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), messages
    assert "Waiting for memory" in messages[1]


def test_a_probe_sees_the_engines_machine(engine, image):
    machine = probe_machine(engine, image)
    assert GIB < machine.available < engine.facts.memory
    assert machine.free_disk > 0
