"""What the user is told about a graph's transforms."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from builder.formats.manifest import StepRecord
from builder.guest.tensorflow_messages import TransformStep
from builder.recipe.transforms import order_warnings


def step_records(steps: Sequence[TransformStep]) -> list[StepRecord]:
    return [StepRecord(**asdict(step)) for step in steps]


def transform_warnings(transforms: Sequence[str], steps: Sequence[TransformStep]) -> Iterator[str]:
    """TensorFlow says nothing when a transform misses, so the signs of that are sought here."""
    yield from order_warnings(transforms)
    for step in steps:
        if not step.changed:
            yield f"{step.transform} changed nothing"
    tried_to_fold = any("batch_norms" in step.transform for step in steps)
    if tried_to_fold and steps[-1].batch_norms:
        yield (
            f"{steps[-1].batch_norms} batch norms were not folded. Folding takes "
            "remove_nodes(op=Identity), fold_constants, and then both folds"
        )
