"""Inspects, times or transforms a TensorFlow model outside any build."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from builder.containers.engine.on_demand import lazy_connection
from builder.formats.manifest import StepRecord
from builder.guest.tensorflow_messages import (
    GRAPH_FILE,
    BenchJob,
    InspectJob,
    SignatureSummary,
    SignatureTiming,
    TransformJob,
)
from builder.planning.tensorflow_model import TensorFlowModel
from builder.prepare.conversion.job_files import graph_source, job_input
from builder.prepare.conversion.transform_steps import step_records, transform_warnings
from builder.prepare.conversion.worker import TensorFlowWorker
from builder.support.atomic_files import write_file
from builder.support.progress import Progress


@dataclass(frozen=True)
class TensorFlowTiming:
    model_name: str
    timing: SignatureTiming


@dataclass(frozen=True)
class TransformResult:
    steps: list[StepRecord]
    warnings: list[str]


def summarise_graph(model: TensorFlowModel, progress: Progress) -> list[SignatureSummary]:
    with _worker_and_folder(progress, memory=None) as (worker, out):
        job = InspectJob(graph_source(model))
        return worker.run("Reading", job_input(model), job, out).signatures


def time_in_tensorflow(
    models: Iterable[TensorFlowModel], seconds: float, memory: int | None, progress: Progress
) -> list[TensorFlowTiming]:
    # A recipe can list a file twice, to quantise it in two ways. TensorFlow runs only the original.
    one_for_each_file = {model.path: model for model in models}
    timings = []
    for model in one_for_each_file.values():
        with _worker_and_folder(progress, memory) as (worker, out):
            job = BenchJob(graph_source(model), seconds)
            findings = worker.run("Timing", job_input(model), job, out)
        timings += [TensorFlowTiming(model.path.name, timing) for timing in findings.timings]
    return timings


def transform_graph(
    model: TensorFlowModel,
    destination: Path,
    memory: int | None,
    progress: Progress,
    *,
    as_text: bool,
) -> TransformResult:
    """Write the graph after the model's transforms. A .pbtxt file is always written as text."""
    transforms = model.options.transforms
    job = TransformJob(graph_source(model), transforms, as_text or destination.suffix == ".pbtxt")
    with _worker_and_folder(progress, memory) as (worker, out):
        findings = worker.run("Transforming", job_input(model), job, out)
        graph = (out / GRAPH_FILE).read_bytes()
    write_file(destination, graph)

    warnings = [*transform_warnings(transforms, findings.steps), *findings.notes]
    for warning in warnings:
        progress.warn(warning)
    return TransformResult(step_records(findings.steps), warnings)


@contextmanager
def _worker_and_folder(
    progress: Progress, memory: int | None
) -> Iterator[tuple[TensorFlowWorker, Path]]:
    with lazy_connection() as engine, tempfile.TemporaryDirectory() as folder:
        yield TensorFlowWorker(engine, progress, memory), Path(folder)
