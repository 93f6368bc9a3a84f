"""The quick run of the fuzzer, and the proof that it notices each kind of fault."""

import sys
from collections import Counter

import pytest

from fuzz.readers import READERS, Input, make_input
from fuzz.running import Worker, save_failure

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")

INPUTS_PER_SHARE = 8

FAULTY_COMMAND = """
import os, time

def run(arguments):
    if arguments == ["swallow"]:
        try:
            bytearray(1 << 30)
        except MemoryError:
            pass
    while arguments == ["spin"]:
        pass
    if arguments == ["block"]:
        time.sleep(600)
    if arguments == ["die"]:
        os._exit(9)
    return 70 if arguments == ["bug"] else 2
"""


@pytest.fixture(scope="module")
def worker():
    with Worker() as started:
        yield started


@pytest.mark.parametrize("reader", READERS)
def test_no_mutation_crashes_hangs_or_exhausts_memory(worker, reader, tmp_path):
    exit_codes = Counter()
    for seed in range(INPUTS_PER_SHARE * READERS[reader][1]):
        given = make_input(reader, seed)
        outcome = worker.run(given)
        assert not outcome.fault, save_failure(reader, seed, given, outcome.fault, tmp_path)
        exit_codes[outcome.exit_code] += 1
    assert len(exit_codes) > 1, "if every input meets one fate, none is reaching the parser"


@pytest.mark.parametrize("reader", READERS)
def test_a_seed_always_gives_the_same_input(reader):
    assert make_input(reader, 1) == make_input(reader, 1) != make_input(reader, 2)


@pytest.mark.parametrize(
    ("behaviour", "fault"),
    [
        ("bug", "exit 70"),
        ("swallow", "MemoryError at"),
        ("spin", "s of processor time"),
        ("block", "no answer in"),
        ("die", "the worker died"),
    ],
)
def test_each_kind_of_fault_is_noticed(tmp_path, behaviour, fault):
    (tmp_path / "builder/cli").mkdir(parents=True)
    (tmp_path / "builder/__init__.py").touch()
    (tmp_path / "builder/cli/main.py").write_text(FAULTY_COMMAND)
    with Worker(cpu_seconds=0.5) as worker:
        worker.environment["PYTHONPATH"] = str(tmp_path)
        usual_wait = worker.wall_seconds
        worker.wall_seconds = 0.5 if behaviour == "block" else usual_wait
        assert fault in worker.run(Input({}, [behaviour])).fault
        worker.wall_seconds = usual_wait
        assert worker.run(Input({}, ["refuse"])).fault is None
