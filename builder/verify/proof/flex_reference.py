"""TensorFlow stands in for the reference runtime, which cannot run a model that has Flex ops."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from builder.guest.tensorflow_messages import (
    RESULTS_FILE,
    RunFlexJob,
    node_data_file,
    node_model_file,
)
from builder.guest.wire import encode_calls
from builder.models.model import Model, TensorFlowAnswers
from builder.models.reader import read_model
from builder.models.test_data import read_test_data
from builder.prepare.conversion.worker import JobInput, TensorFlowWorker
from builder.verify.proof.cases import as_call, candidate_cases

_MODEL_FILE = "model.tflite"


def with_flex_references(
    models: Sequence[Model], worker: TensorFlowWorker, scratch: Path
) -> Iterator[Model]:
    """Give each model. One with Flex ops gets TensorFlow's answers, and its nodes follow it."""
    for number, model in enumerate(models):
        if model.summary.flex_nodes:
            yield from _answered_by_tensorflow(model, worker, scratch / str(number))
        else:
            yield model


def _answered_by_tensorflow(model: Model, worker: TensorFlowWorker, out: Path) -> Iterator[Model]:
    calls = {
        f"calls{number}": encode_calls([as_call(case) for case in cases])
        for number, cases in enumerate(candidate_cases(model))
    }
    files = {_MODEL_FILE: model.content(), **calls}
    given = JobInput(Path(model.name), model.summary.size, files)
    job = RunFlexJob(_MODEL_FILE, tuple(calls))
    findings = worker.run_cached("TensorFlow is running", given, job, out, reuse=True)

    results = None if findings.failure else out / RESULTS_FILE
    yield replace(model, answers=TensorFlowAnswers(findings.calls, results, findings.failure))
    seen: Counter[str] = Counter()
    for index, op in enumerate(findings.node_ops):
        seen[op] += 1
        label = f"Flex{op}" if seen[op] == 1 else f"Flex{op} number {seen[op]}"
        summary = read_model(out / node_model_file(index))
        test_data = read_test_data(out / node_data_file(index), summary)
        yield Model(f"{label} of {model.name}", summary, replace(test_data, origin="TensorFlow"))
