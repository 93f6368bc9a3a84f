"""What the host can ask for. Each task returns its findings, and leaves its files in out/."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from .compiling import compile_for, require_compilable
from .converting import convert, run_converted
from .frozen import Frozen, Sample, all_nodes, constant_bytes, elements_of, largest_error
from .loading import DEFAULT_SIGNATURE, VARIABLE_OPS, load, require_frozen
from .refusal import RefusalError, refusing
from .samples import calibration_samples, seeded_samples
from .transforming import count_batch_norms, transform
from .weights import with_small_weights

OUT = Path("out")
Job = Mapping[str, Any]
Findings = dict[str, Any]

_MEASURED_SAMPLES = 32


def inspect(job: Job) -> Findings:
    def summary(model: Frozen) -> Findings:
        nodes = all_nodes(model.graph)
        ops = Counter(node.op for node in nodes)
        return {
            "key": model.signature,
            "inputs": list(map(asdict, model.inputs)),
            "outputs": list(map(asdict, model.outputs)),
            "nodes": len(nodes),
            "ops": dict(ops.most_common()),
            "parameters": sum(elements_of(node) for node in nodes if node.op == "Const"),
            "variables": model.frozen_variables + sum(ops[op] for op in VARIABLE_OPS),
            "control_edges": sum(name.startswith("^") for node in nodes for name in node.input),
            "batch_norms": count_batch_norms(model.graph),
        }

    return {"signatures": list(map(summary, load(job)))}


def bench(job: Job) -> Findings:
    with refusing("TensorFlow cannot run it", "Check `inputs`, `outputs` and `shapes`."):
        return {"timings": [m.benchmark(seeded_samples(m)[0], job["seconds"]) for m in load(job)]}


def transform_graph(job: Job) -> Findings:
    model, notes = _only_one(load(job)), []
    try:
        samples = _samples(model, job)[0]
    except RefusalError as refusal:  # the old tool transformed graphs that it could not run
        samples, notes = None, [f"error and latency are not measured: {refusal}"]
    model, steps = transform(model, job["transforms"], samples)
    content = str(model.graph).encode() if job["as_text"] else _serialized(model)
    (OUT / "graph").write_bytes(content)
    return {"steps": steps, "notes": notes}


def prepare(job: Job) -> Findings:
    """All that a build needs of one model: its .tflite file, and its AOT programs."""
    findings: Findings = {"steps": [], "notes": []}
    fixed_batch = bool(job["triples"]) and not job["needs_tflite"]
    subjects = _subjects(job, findings, fixed_batch=fixed_batch)
    if job["triples"]:
        needs_batch = job["format"] == "keras" and not fixed_batch
        fixed = _subjects(job, {}, fixed_batch=True) if needs_batch else subjects
        findings["aot"] = _compile(job, fixed, findings["notes"])
    try:
        if job["needs_tflite"] or job["compare"]:
            findings |= _convert_with_any_batch(job, subjects, findings["notes"])
    except RefusalError as refusal:
        if job["needs_tflite"]:
            raise
        findings["notes"].append(f"there is no .tflite file to compare AOT with: {refusal}")
    return findings


class _Subject:
    """A signature after its transforms, and what the original makes of the samples."""

    def __init__(self, original: Frozen, job: Job, findings: Findings) -> None:
        require_frozen(original)
        self.samples, self.calibration = _samples(original, job)
        self.expected = original.run(self.samples)
        self.weights_bytes = constant_bytes(original.graph)
        self.model = original
        if job["transforms"]:
            self.model, steps = transform(original, job["transforms"], self.samples)
            findings.setdefault("steps", []).extend(steps)

    def error_of(self, outputs: Sequence[Sample]) -> float | None:
        return None if self.model.is_random else largest_error(outputs, self.expected)


def _subjects(job: Job, findings: Findings, *, fixed_batch: bool) -> list[_Subject]:
    models = load(job, fixed_batch=fixed_batch)
    if job["triples"] and (fixed_batch or job["format"] != "keras"):
        require_compilable(_only_one(models))
    return [_Subject(model, job, findings) for model in models]


def _samples(model: Frozen, job: Job) -> tuple[list[Sample], list[Sample]]:
    """Those to measure on, which the model is known to accept, and those to calibrate on."""
    given = []
    if job["calibration"]:
        given = calibration_samples(model, np.load(job["calibration"]))
    samples = given[:_MEASURED_SAMPLES] or seeded_samples(model)
    with refusing(
        f"TensorFlow cannot run it on {'its calibration data' if given else 'made-up inputs'}",
        "Check `inputs`, `outputs` and `shapes`, or give it real inputs as `calibration`.",
    ):
        model.run(samples[:1])
    return samples, given


def _only_one(models: Sequence[Frozen]) -> Frozen:
    chosen = [m for m in models if len(models) == 1 or m.signature == DEFAULT_SIGNATURE]
    if not chosen:
        keys = ", ".join(model.signature for model in models)
        raise RefusalError(
            f"it has no default signature, only {keys}", "Choose one as `signature`."
        )
    return chosen[0]


def _convert_with_any_batch(job: Job, subjects: Sequence[_Subject], notes: list[str]) -> Findings:
    try:
        return _convert(job, subjects)
    except RefusalError:
        if job["format"] != "keras" or all(port.is_fixed for port in subjects[0].model.inputs):
            raise
    findings = _convert(job, _subjects(job, {}, fixed_batch=True))
    notes.append("it converts only with a fixed batch, so that is 1")
    return findings


def _convert(job: Job, subjects: Sequence[_Subject]) -> Findings:
    calibration = {subject.model.signature: subject.calibration for subject in subjects}
    content = convert([subject.model for subject in subjects], job["quantize"], calibration)
    errors = [s.error_of(run_converted(content, s.model, s.samples)) for s in subjects]
    (OUT / "model.tflite").write_bytes(content)
    return {"error": max((error for error in errors if error is not None), default=None)}


def _compile(job: Job, subjects: Sequence[_Subject], notes: list[str]) -> Findings:
    chosen = _only_one([subject.model for subject in subjects])
    subject = next(subject for subject in subjects if subject.model is chosen)
    runnable, guarded = (
        with_small_weights(chosen, job["quantize"], barrier=barrier) for barrier in (False, True)
    )
    outputs = runnable.run(subject.samples)
    programs = {name: compile_for(guarded, job["class"], t) for name, t in job["triples"].items()}
    for name, program in programs.items():
        (OUT / f"{name}.o").write_bytes(program.kernels)
        (OUT / f"{name}.constants").write_bytes(program.constants)

    # With no barrier XLA folds the weights back into floats, which shows what small ones cost.
    float_memory = None
    if guarded.graph != runnable.graph:
        triple = next(iter(job["triples"].values()))
        float_memory = compile_for(runnable, job["class"], triple).layout.memory_bytes
    elif job["quantize"] != "none":
        notes.append("under AOT, none of its weights is large enough to be worth quantising")

    cases: dict[str, Any] = {
        f"{role}_{index}": np.stack(arrays[:2])
        for role, samples in (("input", subject.samples), ("output", outputs))
        for index, arrays in enumerate(zip(*samples, strict=True))
    }
    np.savez(OUT / "cases.npz", **cases)
    results = zip(chosen.outputs, outputs[0], strict=True)
    return {
        "inputs": list(map(asdict, chosen.inputs)),
        "outputs": [asdict(replace(port, shape=value.shape)) for port, value in results],
        "layouts": {name: asdict(program.layout) for name, program in programs.items()},
        "error": subject.error_of(outputs),
        "weights_bytes": subject.weights_bytes,
        "float_memory_bytes": float_memory,
    }


def _serialized(model: Frozen) -> bytes:
    return bytes(model.graph.SerializeToString(deterministic=True))
