"""Says from an artifact's list of ops, with no engine, whether a model will run on it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from builder.formats.op_list import ListedOp, OpList, unreadable_list
from builder.models.flex_nodes import FlexNode
from builder.models.summary import ModelSummary, OpUse
from builder.toolchain.form_text import misfits, parse_form
from builder.toolchain.forms import ON_TRUST, Form, any_fits
from builder.toolchain.runtime_tables import OpKey, tree_forms
from builder.verify.audit.findings import some_of

# Many models are often held to one list.
_parse_form = lru_cache(maxsize=4096)(parse_form)


def missing_for(model: ModelSummary, op_list: OpList) -> Iterator[str]:
    """Name each thing that the model needs and the runtime does not have."""
    listed_ops = {OpKey(listed.name, listed.custom): listed for listed in op_list.ops}
    unknown_types = [name for name in model.types if name not in op_list.types]
    damaged_ops = {node.op for node in model.flex_nodes if node.attributes is None}
    for op in model.ops:
        if op.key not in listed_ops:
            yield _describe(op)
        elif op.name in damaged_ops:
            yield f"a way to read the damaged options of {op.name}"
        elif listed_ops[op.key].compiled:
            yield from _missing_compiled_nodes(model, listed_ops[op.key], op_list)
        else:
            yield from _missing_in_op(op, listed_ops[op.key], op_list)
    for type_name in unknown_types:
        yield f"the type {type_name}"


def fixed_shape_notes(model: ModelSummary, op_list: OpList) -> Iterator[str]:
    """Warn of each node that runs as the model stands, and would not after a resize."""
    for listed in (op for op in op_list.ops if op.compiled):
        for node in _nodes_without_kernel(model, listed, op_list):
            if node.is_resizable and _was_compiled(node, listed):
                yield (
                    f"{node.op} was compiled for {node.inputs_in_words}, so resizing the model's "
                    "inputs will give an error."
                )


def _missing_compiled_nodes(
    model: ModelSummary, listed: ListedOp, op_list: OpList
) -> Iterator[str]:
    held = some_of(dict.fromkeys(f"({node.inputs})" for node in listed.compiled or ()))
    for node in _nodes_without_kernel(model, listed, op_list):
        if not _was_compiled(node, listed):
            yield (
                f"{node.op} for ({node.inputs_in_words}) with its attributes "
                f"(it has code for {held})"
            )


def _nodes_without_kernel(model: ModelSummary, listed: ListedOp, op_list: OpList) -> list[FlexNode]:
    nodes = [node for node in model.flex_nodes if node.op == listed.name]
    forms = _forms_of(listed, op_list.runtime)
    return [node for node in nodes if not any_fits(forms, node.traits)]


def _was_compiled(node: FlexNode, listed: ListedOp) -> bool:
    return node.digest() in {each.digest for each in listed.compiled or ()}


def _missing_in_op(op: OpUse, listed: ListedOp, op_list: OpList) -> Sequence[str]:
    if not listed.min_version <= op.version <= listed.max_version:
        versions = f"{listed.min_version} to {listed.max_version}"
        return [f"version {op.version} of {op.name} (it has {versions})"]
    # An op lists its types only if its kernels were trimmed to them.
    if listed.types:
        missing_types = [name for name in op.types if name not in listed.types]
        if missing_types:
            return [f"{', '.join(missing_types)} in {op.name} (it has {', '.join(listed.types)})"]
    # A type that the runtime does not know at all is named once, for the whole model.
    nodes = [node for node in op.traits if node.types.issubset(op_list.types)]
    return misfits(op.name, nodes, _forms_of(listed, op_list.runtime))


def _forms_of(listed: ListedOp, release: str) -> Sequence[Form]:
    if listed.forms is None:
        # An artifact that lists no forms holds only the kernels of its release's own tree.
        return tree_forms(release).get(listed.name, ON_TRUST)
    try:
        return [_parse_form(text) for text in listed.forms]
    except ValueError as error:
        raise unreadable_list() from error


def _describe(op: OpUse) -> str:
    if op.flex:
        return f"the Flex op {op.name}"
    if op.custom:
        return f"the custom op {op.name}"
    return f"the op {op.name}"
