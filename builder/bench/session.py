"""Builds a recipe's runtime for a machine, and times every model there."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from builder.audit.archive import read_archive
from builder.bench.machines import Board, EngineMachine, Machine
from builder.bench.processor import Processor, processor_of
from builder.bench.timing import Timing, link_program, time_model
from builder.bench.twins import Twins, compare_twins
from builder.engine.client import connect
from builder.errors import InputError
from builder.flags import Flags
from builder.image.toolchain import ensure_toolchain
from builder.models.model import Model
from builder.models.reader import read_model
from builder.orders import make_order
from builder.pipeline import build
from builder.plan import Plan
from builder.platforms import PLATFORMS
from builder.progress import Progress
from builder.recipe.schema import CLibrary, Recipe


@dataclass(frozen=True)
class Settings:
    board: Board | None
    threads: Sequence[int]  # empty for one thread and for all
    seconds: float


@dataclass(frozen=True)
class Benchmark:
    machine: str
    processor: Processor
    timings: list[Timing]
    twins: list[Twins]


def run_benchmark(
    path: Path, recipe: Recipe, plan: Plan, flags: Flags, settings: Settings, progress: Progress
) -> Benchmark:
    if plan.selection.flex_ops:
        raise InputError("`bench` uses the C library, which cannot hold Flex ops.")
    with connect() as engine, tempfile.TemporaryDirectory() as folder:
        machine: Machine = settings.board or EngineMachine(
            engine, ensure_toolchain(engine, progress), progress
        )
        processor = processor_of(machine)
        platform = PLATFORMS[f"linux-{processor.arch}"]
        plan = replace(plan, artifacts={"c_library": CLibrary.model_construct(archs=(platform,))})
        order = make_order(path, recipe, plan, Path(folder, "out"), flags, progress)
        built = build(order, lambda: engine, progress)
        library = read_archive(built.folder / built.manifest.artifacts[0].path, "the C library")
        program = link_program(engine, built.manifest.image, library, platform)

        converted = (built.folder / str(record.path) for record in built.manifest.conversions)
        models = [*plan.models, *(Model(file.name, read_model(file)) for file in converted)]
        threads = settings.threads or sorted({1, processor.cores})
        timings = []
        with progress.step(f"Timing the models on {machine.name}") as step:
            for number, model in enumerate(models):
                step.update(model.name, number / len(models))
                timings += time_model(machine, program, model, threads, settings.seconds)
    twins = list(compare_twins(models, timings, processor))
    return Benchmark(machine.name, processor, timings, twins)
