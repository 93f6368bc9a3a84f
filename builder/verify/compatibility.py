"""Says from an artifact's list of ops, with no engine, whether a model will run on it."""

from collections.abc import Iterator

from builder.formats.op_list import ListedOp, OpList
from builder.models.summary import ModelSummary, OpUse


def missing_for(model: ModelSummary, op_list: OpList) -> Iterator[str]:
    """Name each thing that the model needs and the runtime does not have."""
    # A custom op may have the same name as a built-in one.
    listed_ops = {(listed.name, listed.custom): listed for listed in op_list.ops}
    for op in model.ops:
        if missing := _missing_for_op(op, listed_ops.get((op.name, op.custom))):
            yield missing
    for type_name in model.types:
        if type_name not in op_list.types:
            yield f"the type {type_name}"


def _missing_for_op(op: OpUse, listed: ListedOp | None) -> str | None:
    if listed is None:
        return _describe(op)
    if not listed.min_version <= op.version <= listed.max_version:
        versions = f"{listed.min_version} to {listed.max_version}"
        return f"version {op.version} of {op.name} (it has {versions})"
    # An op lists its types only if its kernel was trimmed to them.
    if listed.types:
        missing_types = [name for name in op.types if name not in listed.types]
        if missing_types:
            return f"{', '.join(missing_types)} in {op.name} (it has {', '.join(listed.types)})"
    return None


def _describe(op: OpUse) -> str:
    if op.flex:
        return f"the Flex op {op.name}"
    if op.custom:
        return f"the custom op {op.name}"
    return f"the op {op.name}"
