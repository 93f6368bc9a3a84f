"""Runs every model on every runner, in one container with no network."""

import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from builder.containers.capacity.admission import admitted
from builder.containers.capacity.measuring import Capacity
from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.container import Container, ContainerSpec
from builder.containers.guest_programs import guest_command, guest_files, raise_for_traceback
from builder.containers.images.parts import ensure_parts
from builder.formats.checks import Check
from builder.guest.messages import decode_event
from builder.guest.prove_messages import (
    RESULTS_FOLDER,
    ModelFiles,
    ProofEnded,
    ProofEvent,
    ProofJob,
    RunnerCommand,
    RunnerFinished,
)
from builder.guest.wire import encode_calls
from builder.models.model import Model
from builder.models.test_data import Case
from builder.planning.apis import C_API, Api
from builder.support.errors import NotEnoughMemoryError, SetupError
from builder.support.progress import Progress, Update
from builder.support.units import MIB, format_memory
from builder.verify.proof.cases import as_call, candidate_cases
from builder.verify.proof.judge import ModelRun, judge, read_model_run
from builder.verify.proof.runners import Runner, reference_runner

SECONDS_PER_MODEL = 1200  # qemu can be a hundred times slower than a board.
_RUNNER_MEMORY = 384 * MIB
# A runner holds a model's weights, those weights unpacked and repacked, and its activations.
_COPIES_OF_A_MODEL = 4
# What the activations really take is unknown, so the limit is generous where memory is free.
_HEADROOM = 4

_REFERENCE_ID = "reference"


@dataclass(frozen=True)
class ProofRuns:
    """What happened to each model, on the reference and on each runner."""

    cases: list[list[Case]]  # Each model has the cases that it was run on.
    reference: list[ModelRun]
    outcomes: list[list[ModelRun]]  # Each runner has one run for each model.

    def checks(
        self, models: Sequence[Model], outcomes: Sequence[ModelRun], where: str, api: Api = C_API
    ) -> list[Check]:
        """Judge one runner's outcomes against the reference."""
        checks = []
        rows = zip(models, self.cases, outcomes, self.reference, strict=True)
        for model, cases, outcome, reference in rows:
            checks += judge(model, cases, where, outcome, reference, api)
        return checks


class _ModelUnderProof:
    """A model with its candidate cases, and the files that stand for them in the container."""

    def __init__(self, name: str, model: Model) -> None:
        self.name = name
        self._answers = model.answers
        self._candidates = candidate_cases(model)
        if model.answers:
            self._candidates = [self._candidates[model.answers.calls]]
        self._encoded_candidates = [
            encode_calls([as_call(case) for case in cases]) for cases in self._candidates
        ]
        calls_files = {
            f"models/{name}.calls{number}": encoded
            for number, encoded in enumerate(self._encoded_candidates)
        }
        self.paths = ModelFiles(f"models/{name}.tflite", list(calls_files))
        self.files: Files = {self.paths.model: model.content(), **calls_files}

    def chosen_cases(self, results: Path) -> list[Case]:
        chosen = (results / f"{self.name}.calls").read_bytes()
        return self._candidates[self._encoded_candidates.index(chosen)]

    def reference_run(self, results: Path) -> ModelRun:
        if not self._answers:
            return read_model_run(results / _REFERENCE_ID / self.name)
        if self._answers.results:
            return read_model_run(self._answers.results)
        return ModelRun(failure=f"in TensorFlow, {self._answers.failure}")


@dataclass(frozen=True)
class Prover:
    engine: Engine
    image: str
    progress: Progress
    memory: int | None = None  # This is the user's limit, if there is one.

    def run(self, models: Sequence[Model], runners: Sequence[Runner]) -> ProofRuns:
        parts = [part for runner in runners for part in runner.parts]
        ensure_parts(self.engine, self.image, parts, self.progress)
        subjects = [_ModelUnderProof(str(number), model) for number, model in enumerate(models)]
        commands = [_as_command(str(number), runner) for number, runner in enumerate(runners)]
        files: dict[str, Path | bytes] = {}
        for subject in subjects:
            files |= subject.files
        for runner in runners:
            files |= runner.files

        largest_model = max(model.summary.size for model in models)
        runner_memory = _RUNNER_MEMORY + _COPIES_OF_A_MODEL * largest_model
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder)
            with self._admitted(runner_memory) as (container, capacity):
                limit = self._memory_limit(runner_memory, capacity)
                job = ProofJob(
                    models={subject.name: subject.paths for subject in subjects},
                    reference=_as_command(_REFERENCE_ID, reference_runner()),
                    runners=commands,
                    seconds_per_model=SECONDS_PER_MODEL,
                    # With one more than there are processors, the last runner is seldom alone.
                    runners_at_once=max(1, min(capacity.cpus + 1, limit // runner_memory)),
                )
                container.send({**files, **guest_files(job)})
                with self.progress.step("Running the models") as step:
                    _run_to_the_end(container, len(runners), limit, step.update)
                    container.fetch(RESULTS_FOLDER, results)
            return _read_runs(results, subjects, commands)

    def _admitted(self, runner_memory: int) -> AbstractContextManager[tuple[Container, Capacity]]:
        def spec_for(capacity: Capacity) -> ContainerSpec:
            limit = self._memory_limit(runner_memory, capacity)
            return ContainerSpec(self.image, guest_command("prove"), limit)

        return admitted(
            self.engine,
            self.image,
            self.progress,
            # A runner's need is only a guess, so it does not overrule a smaller limit.
            needed=min(runner_memory, self.memory or runner_memory),
            limit=self.memory,
            spec_for=spec_for,
        )

    def _memory_limit(self, runner_memory: int, capacity: Capacity) -> int:
        wanted = self.memory or _HEADROOM * runner_memory * capacity.cpus
        return min(wanted, capacity.free) // MIB * MIB


def _as_command(runner_id: str, runner: Runner) -> RunnerCommand:
    return RunnerCommand(runner_id, runner.argv, runner.setup, runner.environment)


def _run_to_the_end(container: Container, runner_count: int, limit: int, update: Update) -> None:
    """Show the container's progress, and raise an error if its results cannot be trusted."""
    oom_kills = None
    other_lines = []
    for line in container.run():
        match decode_event(get_args(ProofEvent), line):
            case RunnerFinished(finished_so_far=finished):
                update(f"{finished} of {runner_count} runtimes", finished / runner_count)
            case ProofEnded() as end:
                oom_kills = end.oom_kills
            case None:
                other_lines.append(line)
    ended = container.wait()
    if oom_kills or ended.oom_killed:
        raise NotEnoughMemoryError(
            f"Out of memory: running the models took more than {format_memory(limit)}.",
            "Give the build a larger --memory. The compile is in the cache.",
        )
    raise_for_traceback("prove", ended.code, "\n".join(other_lines))
    if ended.code != 0:
        raise SetupError(
            f"The container that runs the models ended with exit code {ended.code}: "
            + " ".join(other_lines[-3:]),
            "Build again. If it recurs, run `tflite-builder doctor`.",
        )


def _read_runs(
    results: Path, subjects: Sequence[_ModelUnderProof], runners: Sequence[RunnerCommand]
) -> ProofRuns:
    def runs_on(runner_id: str) -> list[ModelRun]:
        return [read_model_run(results / runner_id / subject.name) for subject in subjects]

    return ProofRuns(
        cases=[subject.chosen_cases(results) for subject in subjects],
        reference=[subject.reference_run(results) for subject in subjects],
        outcomes=[runs_on(runner.id) for runner in runners],
    )
