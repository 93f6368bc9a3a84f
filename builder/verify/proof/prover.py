"""Runs every model on every runner, in one container with no network."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from builder.containers.capacity.admission import admitted
from builder.containers.capacity.measuring import Capacity
from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command, guest_files
from builder.formats.checks import Check
from builder.guest.wire import encode_calls
from builder.models.model import Model
from builder.models.test_data import Case
from builder.support.errors import NotEnoughMemoryError, SetupError
from builder.support.progress import Progress
from builder.support.units import MIB, format_memory
from builder.verify.proof.cases import as_call, candidate_cases
from builder.verify.proof.judge import ModelRun, judge, read_model_run
from builder.verify.proof.runners import Runner, reference_runner

SECONDS_PER_MODEL = 1200  # qemu can be a hundred times slower than a board
_RUNNER_MEMORY = 384 * MIB
_COPIES_OF_A_MODEL = 4  # its weights, unpacked and repacked, and its activations


@dataclass(frozen=True)
class Runs:
    """What happened to each model: on the reference, and on each runner."""

    cases: list[list[Case]]
    reference: list[ModelRun]
    outcomes: list[list[ModelRun]]

    def checks(
        self, models: Sequence[Model], outcomes: Sequence[ModelRun], where: str
    ) -> list[Check]:
        rows = zip(models, self.cases, outcomes, self.reference, strict=True)
        return [
            check
            for model, cases, outcome, reference in rows
            for check in judge(model, cases, where, outcome, reference)
        ]


@dataclass(frozen=True)
class Prover:
    engine: Engine
    image: str
    progress: Progress
    memory: int | None = None

    def run(self, models: Sequence[Model], runners: Sequence[Runner]) -> Runs:
        candidates = [candidate_cases(model) for model in models]
        encoded = [[encode_calls(list(map(as_call, c))) for c in each] for each in candidates]
        files: dict[str, Path | bytes] = {}
        job_models = {}
        for number, model in enumerate(models):
            calls = {f"models/{number}.calls{i}": data for i, data in enumerate(encoded[number])}
            files |= {f"models/{number}.tflite": model.summary.path, **calls}
            job_models[str(number)] = {"path": f"models/{number}.tflite", "calls": list(calls)}
        for runner in runners:
            files |= runner.files
        job = {
            "models": job_models,
            "reference": _as_job("reference", reference_runner()),
            "runners": [_as_job(str(number), runner) for number, runner in enumerate(runners)],
            "seconds": SECONDS_PER_MODEL,
        }
        each_needs = _RUNNER_MEMORY + _COPIES_OF_A_MODEL * max(m.summary.size for m in models)

        with tempfile.TemporaryDirectory() as name:
            self._in_container(job, files, each_needs, results := Path(name))

            def outcomes(runner_id: object) -> list[ModelRun]:
                return [read_model_run(results / f"{runner_id}/{n}") for n in range(len(models))]

            return Runs(
                cases=[
                    candidates[n][encoded[n].index((results / f"{n}.calls").read_bytes())]
                    for n in range(len(models))
                ],
                reference=outcomes("reference"),
                outcomes=[outcomes(number) for number in range(len(runners))],
            )

    def _in_container(self, job: dict[str, Any], files: Files, each: int, results: Path) -> None:
        def limit_for(capacity: Capacity) -> int:
            # What a model's activations take is unknown, so be generous where that is free.
            return min(self.memory or 4 * each * capacity.cpus, capacity.free) // MIB * MIB

        with admitted(
            self.engine,
            self.image,
            self.progress,
            needed=min(each, self.memory or each),
            limit=self.memory,
            spec_for=lambda room: ContainerSpec(
                self.image, guest_command("prove"), limit_for(room)
            ),
        ) as (container, capacity):
            limit, total = limit_for(capacity), len(job["runners"])
            jobs = max(1, min(capacity.cpus, limit // each))
            container.send({**files, **guest_files({**job, "jobs": jobs})})
            oom_kills, other_lines = 0, []
            with self.progress.step("Running the models") as step:
                for line in container.run():
                    event = json.loads(line) if line.startswith('{"') else {}
                    if done := event.get("finished"):
                        step.update(f"{done} of {total} runtimes", done / total)
                    oom_kills = event.get("oom_kills") or oom_kills
                    other_lines.append(line)
                ended = container.wait()
                if oom_kills or ended.oom_killed:
                    raise NotEnoughMemoryError(
                        f"Out of memory: running the models took more than {format_memory(limit)}.",
                        "Give the build a larger --memory. The compile is in the cache.",
                    )
                if ended.code:
                    raise SetupError(
                        f"The container that runs the models ended with exit code {ended.code}: "
                        + " ".join(other_lines[-3:]),
                        "Build again. If it recurs, run `tflite-builder doctor`.",
                    )
                container.fetch("results", results)


def _as_job(runner_id: str, runner: Runner) -> dict[str, Any]:
    return {
        "id": runner_id,
        "argv": runner.argv,
        "setup": runner.setup,
        "environment": runner.environment,
    }
