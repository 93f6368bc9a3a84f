"""Turns a plan's TensorFlow models into .tflite models and AOT programs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from builder.aot.compiled import read_compiled
from builder.checks import Check, skipped, verdict
from builder.conversion.source_model import SourceModel
from builder.conversion.steps import step_warnings
from builder.conversion.transforms import order_warnings
from builder.conversion.worker import Worker
from builder.errors import CheckError, InputError, raise_together
from builder.manifest import ConversionRecord, StepRecord
from builder.models.model import Model
from builder.models.reader import read_model
from builder.plan import Plan, with_models
from builder.proof.compare import FLOAT_TOLERANCE, QUANTIZED_TOLERANCE
from builder.proof.test_data import read_test_data
from builder.selection import unsupported


@dataclass
class Prepared:
    plan: Plan  # with the converted models among its own
    records: list[ConversionRecord] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # to ship beside each runtime
    checks: list[Check] = field(default_factory=list)  # of each runtime


def prepare(
    plan: Plan, kinds: Sequence[str], worker: Worker, scratch: Path, *, reuse: bool
) -> Prepared:
    prepared, models, compiled = Prepared(plan), [], []
    aot = plan.recipe.artifacts.aot if "aot" in kinds else None
    platforms = aot.archs if aot else ()
    needs_tflite = bool(plan.artifacts.keys() - {"aot"})
    for source in plan.source_models:
        out = scratch / "converted" / source.stem
        findings = worker.cached(
            "Converting and compiling" if platforms else "Converting",
            source,
            out,
            reuse=reuse,
            task="prepare",
            needs_tflite=needs_tflite,
            compare=bool(aot and aot.compare),
            triples={platform.name: platform.llvm_triple for platform in platforms},
        )
        record = _record(source, findings)
        try:
            models += list(_converted(source, out, plan))
        except InputError as error:
            if needs_tflite:
                raise
            record.notes.append(f"there is no .tflite file to compare AOT with: {error.message}")
        for note in record.notes:
            worker.progress.warn(f"{source.path.name}: {note}")
        if needs_tflite:
            record.path = f"models/{models[-1].name}"
            record.bytes, record.error = models[-1].summary.size, findings["error"]
            prepared.files[record.path] = models[-1].summary.path.read_bytes()
            prepared.checks.append(_accuracy(source, models[-1].name, findings["error"]))
        if platforms:
            # XLA gets any other model as it is, and the proof compares its code with TensorFlow.
            accuracy = None
            if source.options.quantize != "none" or source.options.transforms:
                accuracy = _accuracy(source, source.cpp_class, findings["aot"]["error"])
            compiled.append(read_compiled(source, findings["aot"], out, accuracy))
        prepared.records.append(record)
    if plan.source_models:
        prepared.plan = replace(with_models(plan, models), compiled=tuple(compiled))
    return prepared


def _record(source: SourceModel, findings: Any) -> ConversionRecord:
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


def _converted(source: SourceModel, out: Path, plan: Plan) -> Iterator[Model]:
    if not (path := out / "model.tflite").exists():
        return
    summary, options = read_model(path), source.options
    # The converter is newer than the runtime, and can write what that lacks.
    named = replace(summary, path=Path(f"{source.path}, once converted,"))
    raise_together(unsupported(named, plan.recipe.runtime, own_tree=plan.source.is_own))
    test_data = read_test_data(options.test_data, summary) if options.test_data else None
    # A tight bound on the conversion is no reason to expect less rounding between two runtimes.
    usual = QUANTIZED_TOLERANCE if summary.quantized else FLOAT_TOLERANCE
    tolerance = options.tolerance if (options.tolerance or 0) > usual else None
    yield Model(f"{source.stem}.tflite", summary, test_data, tolerance)


def _accuracy(source: SourceModel, made: str, error: float | None) -> Check:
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
