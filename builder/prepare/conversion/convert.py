"""Turns one TensorFlow model into a .tflite model, into XLA's code, or into both."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from builder.formats.checks import Check, skipped, verdict
from builder.formats.manifest import ConversionRecord, StepRecord
from builder.models.model import FLOAT_TOLERANCE, QUANTIZED_TOLERANCE, Model
from builder.models.reader import read_model
from builder.models.test_data import read_test_data
from builder.planning.artifact_options import XlaRequest
from builder.planning.plan import Plan
from builder.planning.selection import unsupported
from builder.planning.tensorflow_model import TensorFlowModel
from builder.prepare.conversion.steps import step_warnings
from builder.prepare.conversion.worker import TensorFlowWorker
from builder.prepare.conversion.xla_model import XlaModel, read_xla_model
from builder.recipe.transforms import order_warnings
from builder.support.errors import CheckError, InputError, raise_together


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
    xla: XlaRequest | None,
    worker: TensorFlowWorker,
    out: Path,
    *,
    reuse: bool,
) -> Conversion:
    ships_tflite = any(options.has_interpreter for options in plan.artifacts.values())
    platforms = xla.platforms if xla else ()
    findings = worker.cached(
        "Converting and compiling" if xla else "Converting",
        source,
        out,
        reuse=reuse,
        task="prepare",
        needs_tflite=ships_tflite,
        compare=bool(xla and xla.compare),
        triples={platform.name: platform.llvm_triple for platform in platforms},
    )
    record = _record(source, findings)
    try:
        model = _read_converted(source, out, plan)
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
        record.error = findings["error"]
        accuracy = _accuracy(source, model.name, findings["error"])
    xla_model = _read_xla_output(source, findings["aot"], out) if xla else None
    return Conversion(record, model, accuracy, xla_model)


def _read_xla_output(source: TensorFlowModel, findings: Any, out: Path) -> XlaModel:
    # A model that reaches XLA unchanged needs no check here: the proof compares it with TensorFlow.
    was_changed = source.options.quantize != "none" or source.options.transforms
    accuracy = _accuracy(source, source.cpp_class, findings["error"]) if was_changed else None
    return read_xla_model(source, findings, out, accuracy)


def _record(source: TensorFlowModel, findings: Any) -> ConversionRecord:
    steps = [StepRecord(**step) for step in findings["steps"]]
    return ConversionRecord(
        name=source.path.name,
        sha256=source.sha256,
        format=source.format,
        source_bytes=source.size,
        quantize=source.options.quantize,
        steps=steps,
        notes=[
            *order_warnings(source.options.transforms),
            *step_warnings(steps),
            *findings["notes"],
        ],
    )


def _read_converted(source: TensorFlowModel, out: Path, plan: Plan) -> Model | None:
    path = out / "model.tflite"
    if not path.exists():
        return None
    summary, options = read_model(path), source.options
    # The converter is newer than the runtime, and can write what that lacks.
    named = replace(summary, path=Path(f"{source.path}, once converted,"))
    raise_together(unsupported(named, plan.recipe.runtime, own_tree=plan.source.is_own))
    test_data = read_test_data(options.test_data, summary) if options.test_data else None
    # A tight bound on the conversion is no reason to expect less rounding between two runtimes.
    usual = QUANTIZED_TOLERANCE if summary.quantized else FLOAT_TOLERANCE
    tolerance = options.tolerance if (options.tolerance or 0) > usual else None
    return Model(f"{source.stem}.tflite", summary, test_data, tolerance)


def _accuracy(source: TensorFlowModel, made: str, error: float | None) -> Check:
    """Raises at once if it fails: there is no point in compiling for such a model."""
    name, options = f"accuracy of {made}", source.options
    if error is None:
        return skipped(name, "the model draws random numbers")
    inputs = "its calibration data" if options.calibration else "seeded inputs"
    found = (
        f"its outputs are off from {source.path.name}'s by {error:.3g} of their peak, on {inputs}"
    )
    lossy = options.quantize != "none" or any(
        step.startswith(("quantize", "round")) for step in options.transforms
    )
    if options.tolerance is None and lossy:
        return skipped(name, f"{found}, and the recipe sets no tolerance")
    allowed = FLOAT_TOLERANCE if options.tolerance is None else options.tolerance
    if error > allowed:
        raise CheckError(
            f"{made} is over its tolerance of {allowed:g}: {found}.",
            "Raise `tolerance`, quantise less, or calibrate on more typical inputs.",
        )
    return verdict(name, [], f"{found}; {allowed:g} is allowed")
