"""Hands cases to a worker, and reads its answers. The reference's answers are kept."""

import hashlib
import os
import pickle
import resource
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from builder.toolchain.pins import pins
from tensor_data import from_bytes, to_bytes, type_of

WORKER = Path(__file__).with_name("worker.py")
CACHE = Path(__file__).parents[2] / ".pytest_cache" / "conformance.sqlite"
OUR_MODULE = "tflite_runtime.interpreter"
REFERENCE_MODULE = "ai_edge_litert.interpreter"
MOST_MEMORY = 2**30
MOST_WORKERS = min(os.cpu_count() or 1, 4)

# New memory is filled with one of these bytes, so that what a kernel leaves unwritten shows.
FILLS = (0x45, 0xC3)
WORKER_ENVIRONMENT = {
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",  # glibc does not fill what it has cached.
    "OPENBLAS_NUM_THREADS": "1",
}


class Answer(NamedTuple):
    state: str
    """It is ran, refused or crashed. The reference's may also be undefined or wrong."""
    message: str = ""
    calls: list[list[np.ndarray]] | None = None


class LocalPython:
    """A Python of this machine, which imports `module` from its own packages or from `folder`."""

    def __init__(self, python, module, folder=""):
        self.module = module
        self._python = python
        self._folder = folder

    def work(self, scratch, shares, *flags):
        """Answer each share of `scratch`/jobs in a file of the same name in `scratch`."""
        environment = os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": str(self._folder)}

        def start(share):
            files = [scratch / "jobs" / share, scratch / share]
            command = [self._python, WORKER, self.module, *files, *flags]
            return subprocess.Popen(command, env=environment, preexec_fn=_limit_memory)

        workers = [start(share) for share in shares]
        codes = [worker.wait() for worker in workers]
        if any(codes):
            raise RuntimeError(f"The workers of {self._python} ended with exit codes {codes}.")


def _limit_memory():
    """A kernel that takes garbage for a size must not fill the machine's memory."""
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))


def our_answers(runtime, cases, modes):
    """Return a mapping for each case, from each setting of XNNPACK to its answer."""
    jobs = [_job(case, xnnpack, FILLS[0]) for case in cases for xnnpack in modes]
    answers = iter(_run(runtime, jobs))
    return [{xnnpack: _decode(*next(answers)) for xnnpack in modes} for _ in cases]


def reference_answers(reference, cases, cache=CACHE):
    """Run each case twice, on differently filled memory, on the reference's built-in kernels."""
    jobs = [_job(case, False, fill) for case in cases for fill in FILLS]
    stamp = repr(pins().pypi.reference).encode() + WORKER.read_bytes()
    keys = [hashlib.sha256(stamp + repr(job).encode()).digest() for job in jobs]
    cache.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(cache, timeout=60)) as database, database:
        database.execute("create table if not exists answers (key primary key, answer)")
        known = dict(database.execute("select key, answer from answers"))
        new = {key: job for key, job in zip(keys, jobs, strict=True) if key not in known}
        # A case that damages the reference's heap must not spoil the answer to another.
        answers = _run(reference, list(new.values()), "--alone")
        fresh = dict(zip(new, map(pickle.dumps, answers), strict=True))
        database.executemany("replace into answers values (?, ?)", fresh.items())
    known |= fresh
    decoded = [_decode(*pickle.loads(known[key])) for key in keys]
    return [_agreed(*pair) for pair in zip(decoded[::2], decoded[1::2], strict=True)]


def _agreed(first, second):
    if crashed := [answer for answer in (first, second) if answer.state == "crashed"]:
        return crashed[0]
    if _content(first) != _content(second):
        return Answer("undefined", "its answer depends on memory that it never wrote")
    return first


def _content(answer):
    return answer.state, [[_encode(output) for output in call] for call in answer.calls or []]


def _job(case, xnnpack, fill):
    return {
        "model": case.model,
        "calls": [[_encode(values) for values in call] for call in case.calls],
        "output_types": [tensor.type for tensor in case.outputs],
        "xnnpack": xnnpack,
        "fill": fill,
    }


def _run(runtime, jobs, *flags):
    """Deal the jobs out to workers that run side by side, and return the answers in order."""
    if not jobs:
        return []
    shares = [f"share{number}" for number in range(min(MOST_WORKERS, len(jobs)))]
    with tempfile.TemporaryDirectory(prefix="conformance-") as folder, ExitStack() as stack:
        scratch = Path(folder)
        (scratch / "jobs").mkdir()
        for number, share in enumerate(shares):
            dealt = jobs[number :: len(shares)]
            (scratch / "jobs" / share).write_bytes(pickle.dumps(dealt, protocol=4))
        runtime.work(scratch, shares, *flags)
        answers = [stack.enter_context((scratch / share).open("rb")) for share in shares]
        return [pickle.load(answers[index % len(shares)]) for index in range(len(jobs))]


def _encode(values):
    type_name = type_of(values)
    data = values.reshape(-1).tolist() if type_name == "string" else to_bytes(values)
    return type_name, values.shape, data


def _decode(state, content):
    if state != "ran":
        return Answer(state, content.strip())
    try:
        return Answer(state, calls=[[_array(*output) for output in call] for call in content])
    except ValueError:
        return Answer("undefined", "an output's size does not fit its type and shape")


def _array(type_name, shape, data):
    if type_name == "string":
        return np.array(data, object).reshape(shape)
    return from_bytes(data, type_name, shape)
