"""What a graph's transforms did."""

from collections.abc import Iterator, Sequence

from builder.formats.manifest import StepRecord


def step_warnings(steps: Sequence[StepRecord]) -> Iterator[str]:
    for step in steps:
        if not step.changed:
            yield f"{step.transform} changed nothing"
    if steps and steps[-1].batch_norms and any("batch_norms" in s.transform for s in steps):
        yield (
            f"{steps[-1].batch_norms} batch norms were not folded. Folding takes "
            "remove_nodes(op=Identity), fold_constants, and then both folds"
        )
