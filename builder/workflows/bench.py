"""Builds a recipe's runtime for a machine, and times every model there."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from builder.artifacts.c_library.options import CLibrary
from builder.containers.engine.on_demand import lazy_connection
from builder.containers.images.toolchain import ensure_toolchain
from builder.models.model import Model
from builder.models.reader import read_model
from builder.planning.plan import Plan
from builder.publish.output_folder import OutputFolder
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.verify.audit.archive import read_archive
from builder.verify.bench.machines import BenchMachine, EngineMachine
from builder.verify.bench.processor import Processor, processor_of
from builder.verify.bench.quantization import QuantizationPair, compare_quantized
from builder.verify.bench.timing import Timing, link_program, time_model
from builder.verify.board.facts import describe_board
from builder.verify.board.ssh import Board
from builder.workflows.build import Builder, BuildResult
from builder.workflows.build_options import BuildOptions


@dataclass(frozen=True)
class Settings:
    board: Board | None
    threads: Sequence[int]  # If it is empty, the models run on one thread and then on all.
    seconds: float


@dataclass(frozen=True)
class Benchmark:
    machine: str
    processor: Processor
    timings: list[Timing]
    twins: list[QuantizationPair]


def run_benchmark(
    plan: Plan, options: BuildOptions, settings: Settings, progress: Progress
) -> Benchmark:
    if plan.runtime.selection.upstream_flex_ops:
        raise InputError("`bench` uses the C library, which cannot hold upstream's Flex library.")
    with lazy_connection() as connect, tempfile.TemporaryDirectory() as scratch:
        builder = Builder(options, connect, progress)
        builder.require_memory_limit(plan)
        engine = connect()
        machine: BenchMachine = settings.board or EngineMachine(
            engine, ensure_toolchain(engine, progress), progress
        )
        processor = processor_of(machine)
        platform = PLATFORMS[f"linux-{processor.arch}"]
        if settings.board:
            platform = describe_board(settings.board).platform
        platform = _tuned_as_in(plan, platform)

        built = _build_c_library(plan, platform, builder, Path(scratch, "out"))
        library = read_archive(built.folder / built.manifest.artifacts[0].path, "the C library")
        program = link_program(engine, built.manifest.image, library, platform)

        models = [*plan.runtime.models, *_converted_models(built)]
        threads = settings.threads or sorted({1, processor.cores})
        timings = []
        with progress.step(f"Timing the models on {machine.name}") as step:
            for number, model in enumerate(models):
                step.update(model.name, number / len(models))
                timings += time_model(machine, program, model, threads, settings.seconds)
    pairs = list(compare_quantized(models, timings, processor))
    return Benchmark(machine.name, processor, timings, pairs)


def _tuned_as_in(plan: Plan, platform: Platform) -> Platform:
    planned = (each for options in plan.artifacts.values() for each in options.archs)
    cpu = next((each.cpu for each in planned if each.name == platform.name and each.cpu), None)
    return platform.model_copy(update={"cpu": cpu})


def _build_c_library(plan: Plan, platform: Platform, builder: Builder, out: Path) -> BuildResult:
    """Whatever kinds the recipe names, they all hold the runtime that this library does."""
    only_c = replace(plan, artifacts={"c_library": CLibrary.model_construct(archs=(platform,))})
    return builder.build(builder.resolve(only_c), OutputFolder(out))


def _converted_models(built: BuildResult) -> Iterator[Model]:
    for record in built.manifest.conversions:
        path = built.folder / str(record.path)
        yield Model(path.name, read_model(path))
