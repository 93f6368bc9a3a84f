"""Runs every model on the reference and on each runner: prove JOB.json.

It judges nothing. For model N and runner R it leaves one of results/R/N (outputs), N.error (the
runtime refused) and N.crash (anything else) for the host to read. The calls that it chose for the
model are in results/N.calls.
"""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from . import cgroup
from .blame import EXIT_BUG
from .messages import emit, read_job
from .once import once
from .prove_messages import RESULTS_FOLDER, ProofEnded, ProofJob, RunnerCommand, RunnerFinished

_RESULTS = Path(RESULTS_FOLDER)
_OUTPUT_TAIL_CHARACTERS = 1500


@dataclass(frozen=True)
class Trial:
    """One model, with the one CALLS file that a runner is to try on it."""

    name: str
    model: str
    calls: str


def choose_calls(job: ProofJob) -> list[Trial]:
    """Give each model the first of its candidate calls that the reference accepts, or the last."""
    folder = _RESULTS / job.reference.id
    chosen: dict[str, Trial] = {}
    untried = {name: list(files.candidate_calls) for name, files in job.models.items()}
    while untried:
        trials = []
        for name, candidates in untried.items():
            for earlier_failure in _failure_notes(folder, name):
                earlier_failure.unlink()
            chosen[name] = Trial(name, job.models[name].model, candidates[0])
            trials.append(chosen[name])
        run_trials(job.reference, trials, job.seconds_per_model)
        untried = {
            name: candidates[1:]
            for name, candidates in untried.items()
            if len(candidates) > 1 and not (folder / name).exists()
        }
    return list(chosen.values())


def run_trials(runner: RunnerCommand, trials: Sequence[Trial], seconds_each: float) -> None:
    """Run all the trials in one process, and carry on in a new one after a crash."""
    folder = _RESULTS / runner.id
    folder.mkdir(parents=True, exist_ok=True)
    setup_failure = _set_up(runner, seconds_each)
    pending = list(trials)
    while pending:
        argv = list(runner.argv)
        for trial in pending:
            argv += [trial.model, trial.calls, str(folder / trial.name)]
        failure = setup_failure or _execute(argv, runner.environment, seconds_each * len(pending))
        unanswered = [trial for trial in pending if not _has_answer(folder, trial.name)]
        if failure or unanswered:
            # A crash on the way out is the last model's, though its results are written.
            culprit = unanswered[0] if unanswered else pending[-1]
            (folder / f"{culprit.name}.crash").write_text(failure or "no result", encoding="utf-8")
        pending = unanswered[1:]


def _has_answer(folder: Path, name: str) -> bool:
    return (folder / name).exists() or bool(_failure_notes(folder, name))


def _failure_notes(folder: Path, name: str) -> list[Path]:
    return list(folder.glob(f"{name}.*"))


def _set_up(runner: RunnerCommand, seconds: float) -> str | None:
    """Run the setup commands until one fails, and return how it failed."""
    for argv in runner.setup:
        if failure := _execute_once(tuple(argv), seconds):
            return failure
    return None


@once
def _execute_once(argv: tuple[str, ...], seconds: float) -> str | None:
    """Runners may share a command, as those of one wheel share its installation."""
    return _execute(argv, {}, seconds)


def _execute(argv: Sequence[str], environment: Mapping[str, str], seconds: float) -> str | None:
    """Run a command, and return how it failed or None."""
    try:
        done = subprocess.run(
            argv,
            env={**os.environ, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return f"no result after {seconds:.0f} s"
    code = done.returncode
    if code == 0:
        return None
    ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    output = done.stdout.decode(errors="replace").strip()
    if code == EXIT_BUG and "Traceback" in output:
        # This ends the proof, because a bug in our runner says nothing about the artifact.
        raise RuntimeError(f"our runner failed:\n{output}")
    return f"{ending}: {output[-_OUTPUT_TAIL_CHARACTERS:]}"


def main(job_file: str) -> None:
    job = read_job(ProofJob, job_file)
    _RESULTS.mkdir()
    with ThreadPoolExecutor(job.runners_at_once) as pool:
        # These need no calls, so they go on while the reference chooses them.
        for runner in job.runners if job.runners_at_once > 1 else ():
            pool.submit(_set_up, runner, job.seconds_per_model)
        trials = choose_calls(job)
        for trial in trials:
            shutil.copyfile(trial.calls, _RESULTS / f"{trial.name}.calls")
        runs = [
            pool.submit(run_trials, runner, trials, job.seconds_per_model) for runner in job.runners
        ]
        for count, run in enumerate(as_completed(runs), 1):
            run.result()  # This raises whatever the thread raised.
            emit(RunnerFinished(count))
    emit(ProofEnded(cgroup.own_memory_state().oom_kills))


if __name__ == "__main__":
    main(*sys.argv[1:])
