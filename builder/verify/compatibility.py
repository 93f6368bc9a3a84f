"""Says from an artifact's list of ops, with no engine, whether a model will run on it."""

from collections.abc import Iterator

from builder.formats.op_list import OpList
from builder.models.summary import ModelSummary


def missing_for(model: ModelSummary, op_list: OpList) -> Iterator[str]:
    """Name each thing that the model needs and the runtime does not have."""
    listed = {(op.name, op.custom): op for op in op_list.ops}
    for op in model.ops:
        if (held := listed.get((op.name, op.custom))) is None:
            sort = "Flex op" if op.flex else "custom op" if op.custom else "op"
            yield f"the {sort} {op.name}"
        elif not held.min_version <= op.version <= held.max_version:
            yield (
                f"version {op.version} of {op.name} "
                f"(it has {held.min_version} to {held.max_version})"
            )
        elif held.types and (missing := [t for t in op.types if t not in held.types]):
            yield f"{', '.join(missing)} in {op.name} (it has {', '.join(held.types)})"
    yield from (f"the type {name}" for name in model.types if name not in op_list.types)
