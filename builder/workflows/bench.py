"""Builds a recipe's runtime for a machine, and times every model there."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from builder.artifacts.c_library.options import CLibrary
from builder.containers.engine.client import connect
from builder.containers.images.toolchain import ensure_toolchain
from builder.models.model import Model
from builder.models.reader import read_model
from builder.planning.plan import Plan
from builder.publish.output_folder import OutputFolder
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import read_archive
from builder.verify.bench.machines import BenchMachine, Board, EngineMachine
from builder.verify.bench.processor import Processor, processor_of
from builder.verify.bench.quantization import QuantizationPair, compare_quantized
from builder.verify.bench.timing import Timing, link_program, time_model
from builder.workflows.build import Builder
from builder.workflows.build_options import BuildOptions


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
    twins: list[QuantizationPair]


def run_benchmark(
    plan: Plan, options: BuildOptions, settings: Settings, progress: Progress
) -> Benchmark:
    if plan.runtime.selection.flex_ops:
        raise InputError("`bench` uses the C library, which cannot hold Flex ops.")
    with connect() as engine, tempfile.TemporaryDirectory() as folder:
        machine: BenchMachine = settings.board or EngineMachine(
            engine, ensure_toolchain(engine, progress), progress
        )
        processor = processor_of(machine)
        platform = PLATFORMS[f"linux-{processor.arch}"]
        plan = replace(plan, artifacts={"c_library": CLibrary.model_construct(archs=(platform,))})
        builder = Builder(options, lambda: engine, progress)
        built = builder.build(builder.resolve(plan), OutputFolder(Path(folder, "out")))
        library = read_archive(built.folder / built.manifest.artifacts[0].path, "the C library")
        program = link_program(engine, built.manifest.image, library, platform)

        converted = (built.folder / str(record.path) for record in built.manifest.conversions)
        models = [*plan.runtime.models, *(Model(file.name, read_model(file)) for file in converted)]
        threads = settings.threads or sorted({1, processor.cores})
        timings = []
        with progress.step(f"Timing the models on {machine.name}") as step:
            for number, model in enumerate(models):
                step.update(model.name, number / len(models))
                timings += time_model(machine, program, model, threads, settings.seconds)
    twins = list(compare_quantized(models, timings, processor))
    return Benchmark(machine.name, processor, timings, twins)
