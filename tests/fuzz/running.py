"""Hands inputs to a worker process, and judges what becomes of each."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from fuzz.readers import Link

CPU_SECONDS = 10
# Only a worker that is blocked, and so uses no processor, waits for this long.
WALL_SECONDS = 120
EXIT_BUG = 70


class Outcome(NamedTuple):
    fault: str | None
    exit_code: int | None = None
    seconds: float = 0.0
    output: str = ""


class Worker:
    """A context manager for one process, which is started again whenever an input ends it."""

    def __init__(self, python=sys.executable, cpu_seconds=CPU_SECONDS):
        self.command = [python, str(Path(__file__).with_name("worker.py"))]
        self.environment = {}
        self._cpu_seconds = cpu_seconds
        self.wall_seconds = WALL_SECONDS
        self._scratch = Path(tempfile.mkdtemp(prefix="fuzz-"))
        self._process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop()
        shutil.rmtree(self._scratch)

    def run(self, given):
        outcome = self._run(given, watch_memory=True)
        if outcome.fault == self._too_slow:
            # The watch for MemoryError slows Python down, so only a run without it can tell.
            return self._run(given, watch_memory=False)
        return outcome

    @property
    def _too_slow(self):
        return f"more than {self._cpu_seconds} s of processor time"

    def _run(self, given, watch_memory):
        folder = self._scratch / "input"
        shutil.rmtree(folder, ignore_errors=True)
        write_files(given.files, folder)
        process = self._process = self._process or self._start()
        request = {"folder": str(folder), "arguments": given.arguments}
        request |= {"seconds": self._cpu_seconds, "watch_memory": watch_memory}
        print(json.dumps(request), file=process.stdin, flush=True)

        if not select.select([process.stdout], [], [], self.wall_seconds)[0]:
            self._stop()
            return Outcome(f"no answer in {self.wall_seconds} s")
        if line := process.stdout.readline():
            return self._judge(**json.loads(line))
        status = process.wait()
        self._stop()
        return Outcome(
            self._too_slow if status == -signal.SIGXCPU else f"the worker died: {status}"
        )

    def _judge(self, exit_code, memory_error, seconds, output):
        fault = None
        if memory_error:
            fault = f"MemoryError at {memory_error}"
        elif exit_code in (None, EXIT_BUG):
            fault = f"exit {exit_code}: {output.strip()}"
        elif seconds > self._cpu_seconds:
            fault = self._too_slow
        return Outcome(fault, exit_code, seconds, output)

    def _start(self):
        environment = {
            "TFLITE_BUILDER_STATE": str(self._scratch / "state"),
            "DOCKER_HOST": f"unix://{self._scratch}/no-engine.sock",
            # Each of NumPy's threads reserves address space, which would tie the cap to the cores.
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONPATH": "",
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        variables = os.environ | environment | self.environment
        return subprocess.Popen(self.command, env=variables, text=True, **pipes)

    def _stop(self):
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None


def write_files(files, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content.target)
        else:
            path.write_bytes(content)


def save_failure(reader, seed, given, fault, folder):
    """Keep the input, and return a report that says how to meet the fault again."""
    saved = folder / f"{reader}-{seed}"
    shutil.rmtree(saved, ignore_errors=True)
    write_files(given.files, saved)
    command = shlex.join(["tflite-builder", *given.arguments])
    report = f"{reader}, seed {seed}: {fault}\n  cd {shlex.quote(str(saved))} && {command}"
    return report.encode(errors="backslashreplace").decode()
