"""Turns one TensorFlow model into a .tflite model, into XLA's code, or into both."""

from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version

from builder.formats.checks import Check
from builder.formats.manifest import ConversionRecord
from builder.guest.tensorflow_messages import TFLITE_FILE, PrepareFindings, PrepareJob, XlaFindings
from builder.models.model import FLOAT_TOLERANCE, QUANTIZED_TOLERANCE, Model
from builder.models.reader import read_model
from builder.models.summary import ModelSummary
from builder.models.test_data import read_test_data
from builder.planning.artifact_options import XlaRequest
from builder.planning.plan import Plan
from builder.planning.tensorflow_model import TensorFlowModel
from builder.planning.unsupported import unsupported
from builder.prepare.conversion.accuracy import check_accuracy
from builder.prepare.conversion.job_files import graph_source, job_input
from builder.prepare.conversion.transform_steps import step_records, transform_warnings
from builder.prepare.conversion.worker import TensorFlowWorker
from builder.prepare.conversion.xla_model import XlaModel, read_xla_model
from builder.prepare.sources.tree import Tree
from builder.support.errors import InputError, raise_together

# From this release on, FULLY_CONNECTED has version 12, whose weights have a scale per channel.
_FIRST_WITH_PER_CHANNEL_DENSE = Version("2.17")


@dataclass(frozen=True)
class Conversion:
    """All that was made from one TensorFlow model."""

    record: ConversionRecord
    model: Model | None  # It has a `record.path` if it ships, and else serves a comparison.
    accuracy: Check | None  # This check is on the .tflite file, if that ships.
    xla_model: XlaModel | None


def convert_model(
    source: TensorFlowModel,
    plan: Plan,
    tree: Tree,
    xla: XlaRequest | None,
    worker: TensorFlowWorker,
    out: Path,
    *,
    reuse: bool,
) -> Conversion:
    ships_tflite = any(options.has_interpreter for options in plan.artifacts.values())
    title = "Converting and compiling" if xla else "Converting"
    job = _job_for(
        source,
        xla,
        needs_tflite=ships_tflite,
        per_channel_dense=_runs_per_channel_dense(plan, tree),
        allows_flex_ops=ships_tflite and _serves_flex_ops_itself(plan),
    )
    findings = worker.run_cached(title, job_input(source), job, out, reuse=reuse)

    record = _record(source, findings)
    try:
        model = _read_converted(source, out / TFLITE_FILE, plan)
    except InputError as error:
        if ships_tflite:
            raise
        model = None
        record.notes.append(f"there is no .tflite file to compare AOT with: {error.message}")
    for note in record.notes:
        worker.progress.warn(f"{source.path.name}: {note}")

    accuracy = None
    if model and ships_tflite:
        record.path = f"models/{model.name}"
        record.bytes = model.summary.size
        record.error = findings.tflite_error
        accuracy = check_accuracy(source, model.name, findings.tflite_error)
    xla_model = _checked_xla_model(source, findings.xla, out) if findings.xla else None
    return Conversion(record, model, accuracy, xla_model)


def _runs_per_channel_dense(plan: Plan, tree: Tree) -> bool:
    """The slim workspace adds our own kernels, but TensorFlow's rules build only the tree's."""
    if not plan.runtime.workspace.is_upstream:
        return True
    return Version(tree.release) >= _FIRST_WITH_PER_CHANNEL_DENSE


def _serves_flex_ops_itself(plan: Plan) -> bool:
    """Upstream's library must be planned for before any conversion, so it cannot serve one."""
    return not plan.runtime.workspace.is_upstream and not plan.recipe.runtime.flex


def _job_for(
    source: TensorFlowModel,
    xla: XlaRequest | None,
    *,
    needs_tflite: bool,
    per_channel_dense: bool,
    allows_flex_ops: bool,
) -> PrepareJob:
    platforms = xla.platforms if xla else ()
    return PrepareJob(
        source=graph_source(source),
        transforms=source.options.transforms,
        quantize=source.options.quantize,
        per_channel_dense=per_channel_dense,
        needs_tflite=needs_tflite,
        allows_flex_ops=allows_flex_ops,
        compare=xla is not None and xla.compare,
        cpp_class=source.cpp_class,
        triples={platform.name: platform.llvm_triple for platform in platforms},
    )


def _record(source: TensorFlowModel, findings: PrepareFindings) -> ConversionRecord:
    return ConversionRecord(
        name=source.path.name,
        sha256=source.sha256,
        format=source.format,
        source_bytes=source.size,
        quantize=source.options.quantize,
        steps=step_records(findings.steps),
        notes=[*transform_warnings(source.options.transforms, findings.steps), *findings.notes],
    )


def _read_converted(source: TensorFlowModel, path: Path, plan: Plan) -> Model | None:
    if not path.exists():
        return None
    summary = read_model(path)
    # The converter is newer than the runtime, and can write what that lacks. The error must name
    # the user's file, and not our temporary one.
    as_named = replace(summary, path=Path(f"{source.path}, once converted,"))
    raise_together(unsupported(as_named, plan.recipe.runtime, plan.source))

    options = source.options
    test_data = read_test_data(options.test_data, summary) if options.test_data else None
    tolerance = _proof_tolerance(options.tolerance, summary)
    return Model(source.tflite_name, summary, test_data, tolerance)


def _proof_tolerance(stated: float | None, summary: ModelSummary) -> float | None:
    """A tight bound on the conversion is no reason to expect less rounding between two runtimes."""
    usual = QUANTIZED_TOLERANCE if summary.quantized else FLOAT_TOLERANCE
    return stated if stated is not None and stated > usual else None


def _checked_xla_model(source: TensorFlowModel, findings: XlaFindings, out: Path) -> XlaModel:
    # A model that reaches XLA unchanged needs no check here: the proof compares it with TensorFlow.
    was_changed = source.options.quantize != "none" or source.options.transforms
    accuracy = check_accuracy(source, source.cpp_class, findings.error) if was_changed else None
    return read_xla_model(source, findings, out, accuracy)
