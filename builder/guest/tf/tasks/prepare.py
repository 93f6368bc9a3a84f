"""Makes all that a build needs of one model: its .tflite file, and XLA's code for each platform."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...tensorflow_messages import (
    CASES_FILE,
    TFLITE_FILE,
    PrepareFindings,
    PrepareJob,
    TransformStep,
    XlaFindings,
    constants_file,
    kernels_file,
)
from ..accuracy import largest_error
from ..answering import OUT, answer
from ..compiling import compile_for, require_compilable
from ..converting import NoBuiltInOpError, convert, run_converted
from ..frozen import FrozenModel, PortValues
from ..graphs import constant_bytes
from ..loading import default_signature, load, require_frozen
from ..refusal import RefusalError
from ..samples import SampleSet, samples_for
from ..transforming import apply_transforms
from ..weights import with_small_weights

_PROOF_CASES = 2


@dataclass(frozen=True)
class _ReadySignature:
    """A signature after its transforms, with what is needed to compare it with the original."""

    model: FrozenModel
    steps: list[TransformStep]
    samples: SampleSet
    original_outputs: list[PortValues]
    original_weights_bytes: int

    def error_of(self, outputs: Sequence[PortValues]) -> float | None:
        return None if self.model.is_random else largest_error(outputs, self.original_outputs)


def prepare(job: PrepareJob) -> PrepareFindings:
    # XLA needs a Keras model's batch fixed, but a .tflite file that ships keeps it free if it can.
    is_only_for_xla = bool(job.triples) and not job.needs_tflite
    signatures = _load_signatures(job, fixed_batch=is_only_for_xla)
    notes: list[str] = []

    xla = None
    if job.triples:
        if job.source.format == "keras" and not is_only_for_xla:
            xla = _compile(job, _load_signatures(job, fixed_batch=True), notes)
        else:
            xla = _compile(job, signatures, notes)

    tflite_error = None
    if job.needs_tflite or job.compare:
        try:
            tflite_error = _convert_with_any_ops(job, signatures, notes)
        except RefusalError as refusal:
            if job.needs_tflite:
                raise
            notes.append(f"there is no .tflite file to compare AOT with: {refusal}")

    steps = [step for signature in signatures for step in signature.steps]
    return PrepareFindings(steps, notes, tflite_error, xla)


def _load_signatures(job: PrepareJob, *, fixed_batch: bool) -> list[_ReadySignature]:
    models = load(job.source, fixed_batch=fixed_batch)
    # A Keras model with a free batch never reaches XLA, because it is loaded again for that.
    if job.triples and (fixed_batch or job.source.format != "keras"):
        require_compilable(default_signature(models))
    return [_make_ready(job, model) for model in models]


def _make_ready(job: PrepareJob, original: FrozenModel) -> _ReadySignature:
    require_frozen(original)
    samples = samples_for(original, job.source.calibration_path)
    untransformed = _ReadySignature(
        model=original,
        steps=[],
        samples=samples,
        original_outputs=original.run(samples.to_measure),
        original_weights_bytes=constant_bytes(original.graph),
    )
    if not job.transforms:
        return untransformed
    model, steps = apply_transforms(original, job.transforms, samples.to_measure)
    return replace(untransformed, model=model, steps=steps)


def _convert_with_any_ops(
    job: PrepareJob, signatures: Sequence[_ReadySignature], notes: list[str]
) -> float | None:
    """Built-in ops are faster, and run on any runtime, so Flex ops are the last resort."""
    try:
        return _convert_with_any_batch(job, signatures, notes)
    except NoBuiltInOpError as refusal:
        if not job.allows_flex_ops:
            raise
        if job.quantize == "int8":
            raise RefusalError(
                f"{refusal}, and the converter cannot calibrate a model with Flex ops",
                "Use `quantize: dynamic` or `float16`, or avoid that op.",
            ) from refusal
        notes.append(f"{refusal}, so it keeps Flex ops")
    return _convert(job, signatures, with_flex_ops=True)


def _convert_with_any_batch(
    job: PrepareJob, signatures: Sequence[_ReadySignature], notes: list[str]
) -> float | None:
    """Some Keras layers have built-in ops only when every size is known, so try that second."""
    try:
        return _convert(job, signatures)
    except RefusalError:
        is_already_fixed = all(port.is_fixed for port in signatures[0].model.inputs)
        if job.source.format != "keras" or is_already_fixed:
            raise
    error = _convert(job, _load_signatures(job, fixed_batch=True))
    notes.append("it converts to built-in ops only with a fixed batch, so that is 1")
    return error


def _convert(
    job: PrepareJob, signatures: Sequence[_ReadySignature], *, with_flex_ops: bool = False
) -> float | None:
    """Write the .tflite file, and return the largest error of any of its signatures."""
    models = [ready.model for ready in signatures]
    calibration = {ready.model.signature: ready.samples.to_calibrate for ready in signatures}
    content = convert(
        models,
        job.quantize,
        calibration,
        per_channel_dense=job.per_channel_dense,
        with_flex_ops=with_flex_ops,
    )
    errors = [
        ready.error_of(run_converted(content, ready.model, ready.samples.to_measure))
        for ready in signatures
    ]
    # The host takes the file as a sign of success, so it is written only once it has run.
    (OUT / TFLITE_FILE).write_bytes(content)
    return max((error for error in errors if error is not None), default=None)


def _compile(
    job: PrepareJob, signatures: Sequence[_ReadySignature], notes: list[str]
) -> XlaFindings:
    """Write the kernels and constants for each platform, and the cases that will prove them."""
    model = default_signature([ready.model for ready in signatures])
    ready = next(ready for ready in signatures if ready.model is model)
    # The two compute the same. TensorFlow runs the one, and XLA needs the other's barriers.
    without_barriers = with_small_weights(model, job.quantize, barrier=False)
    with_barriers = with_small_weights(model, job.quantize, barrier=True)
    outputs = without_barriers.run(ready.samples.to_measure)

    layouts = {}
    for platform, triple in job.triples.items():
        program = compile_for(with_barriers, job.cpp_class, triple)
        (OUT / kernels_file(platform)).write_bytes(program.kernels)
        (OUT / constants_file(platform)).write_bytes(program.constants)
        layouts[platform] = program.layout

    float_memory_bytes = None
    if with_barriers.graph != without_barriers.graph:
        # With no barrier XLA folds the weights back into floats, which shows what small ones cost.
        first_triple = next(iter(job.triples.values()))
        as_float = compile_for(without_barriers, job.cpp_class, first_triple)
        float_memory_bytes = as_float.layout.memory_bytes
    elif job.quantize != "none":
        notes.append("under AOT, none of its weights is large enough to be worth quantising")

    _write_cases(ready.samples.to_measure, outputs)
    # A graph need not state its outputs' shapes, so they are taken from a run.
    shaped_outputs = tuple(
        replace(port, shape=value.shape)
        for port, value in zip(model.outputs, outputs[0], strict=True)
    )
    return XlaFindings(
        inputs=model.inputs,
        outputs=shaped_outputs,
        layouts=layouts,
        error=ready.error_of(outputs),
        weights_bytes=ready.original_weights_bytes,
        float_memory_bytes=float_memory_bytes,
    )


def _write_cases(inputs: Sequence[PortValues], outputs: Sequence[PortValues]) -> None:
    """Use the layout of a recipe's `test_data`, which the proof already knows how to read."""
    arrays: dict[str, Any] = {}
    for role, runs in (("input", inputs), ("output", outputs)):
        for index, values_of_port in enumerate(zip(*runs[:_PROOF_CASES], strict=True)):
            arrays[f"{role}_{index}"] = np.stack(values_of_port)
    np.savez(OUT / CASES_FILE, **arrays)


if __name__ == "__main__":
    answer(PrepareJob, prepare)
