"""Transforms a graph and writes the result, as TensorFlow's transform_graph did."""

from ...tensorflow_messages import GRAPH_FILE, TransformFindings, TransformJob
from ..answering import OUT, answer
from ..loading import default_signature, load
from ..refusal import RefusalError
from ..samples import samples_for
from ..transforming import apply_transforms


def transform(job: TransformJob) -> TransformFindings:
    original = default_signature(load(job.source))
    notes = []
    try:
        samples = samples_for(original, job.source.calibration_path).to_measure
    except RefusalError as refusal:
        # transform_graph took graphs that it could not run, so this takes them too.
        samples = []
        notes.append(f"error and latency are not measured: {refusal}")

    result, steps = apply_transforms(original, job.transforms, samples)
    if job.as_text:
        content = str(result.graph).encode()
    else:
        content = result.graph.SerializeToString(deterministic=True)
    (OUT / GRAPH_FILE).write_bytes(content)
    return TransformFindings(steps, notes)


if __name__ == "__main__":
    answer(TransformJob, transform)
