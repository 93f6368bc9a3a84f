"""Runs every model on the reference and on each runner: prove JOB.json.

It judges nothing. For model N and runner R it leaves one of results/R/N (outputs), N.error (the
runtime refused) and N.crash (anything else) for the host to read.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from . import cgroup

RESULTS = Path("results")
RunnerJob = dict[str, Any]


def execute(argv: list[str], environment: dict[str, str], seconds: float) -> str | None:
    """Run a command. Returns how it failed, or None."""
    try:
        done = subprocess.run(
            argv,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return f"no result after {seconds:.0f} s"
    if done.returncode == 0:
        return None
    code = done.returncode
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return f"{how}: {done.stdout.decode(errors='replace').strip()[-1500:]}"


def run_on_runner(runner: RunnerJob, cases: dict[str, tuple[str, str]], seconds: float) -> None:
    """Run (model, calls) pairs in one process, and carry on in a new one after a crash."""
    folder = RESULTS / runner["id"]
    folder.mkdir(parents=True, exist_ok=True)
    setup_failure = next(filter(None, (execute(a, {}, seconds) for a in runner["setup"])), None)
    pending = list(cases)
    while pending:
        paths = [path for name in pending for path in (*cases[name], str(folder / name))]
        failure = setup_failure or execute(
            runner["argv"] + paths, runner["environment"], seconds * len(pending)
        )
        unanswered = [
            n for n in pending if not any(folder.glob(n)) and not any(folder.glob(f"{n}.*"))
        ]
        if failure or unanswered:
            # A crash on the way out is the last model's, though its results are written.
            culprit = unanswered[0] if unanswered else pending[-1]
            (folder / f"{culprit}.crash").write_text(failure or "no result", encoding="utf-8")
        pending = unanswered[1:]


def choose_inputs(job: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """For each model, the first of its candidate inputs that the reference accepts."""
    chosen, folder = {}, RESULTS / job["reference"]["id"]
    models = dict(job["models"])
    while models:
        cases = {name: (model["path"], model["calls"].pop(0)) for name, model in models.items()}
        for stale in [path for name in cases for path in folder.glob(f"{name}.*")]:
            stale.unlink()
        run_on_runner(job["reference"], cases, job["seconds"])
        chosen.update(cases)
        models = {n: m for n, m in models.items() if m["calls"] and not (folder / n).exists()}
    for name, (_, calls) in chosen.items():
        shutil.copyfile(calls, RESULTS / f"{name}.calls")
    return chosen


def main(job_file: str) -> None:
    job = json.loads(Path(job_file).read_text())
    RESULTS.mkdir()
    cases = choose_inputs(job)
    with ThreadPoolExecutor(job["jobs"]) as pool:
        runs = [
            pool.submit(run_on_runner, runner, cases, job["seconds"]) for runner in job["runners"]
        ]
        for count, run in enumerate(as_completed(runs), 1):
            run.result()
            print(json.dumps({"finished": count}), flush=True)
    print(json.dumps({"oom_kills": cgroup.own_memory_state().oom_kills}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
