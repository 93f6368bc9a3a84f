"""Foretells how many of a model's nodes our delegate takes."""

from builder.models.summary import ModelSummary, OpUse
from builder.planning.delegate.arithmetic import arithmetic_of_node
from builder.planning.trimming.delegation import Delegation
from builder.toolchain.forms import NodeTraits

# The delegate computes only in these types. Any other is that of shapes, axes or biases.
_COMPUTED_TYPES = {"float32", "int8", "uint8"}


def count_delegated_nodes(model: ModelSummary, delegation: Delegation) -> int:
    """This goes by ops and types. At run time the delegate also looks at shapes and scales."""
    return sum(
        count
        for op in model.ops
        for node, count in zip(op.traits, op.nodes_with_traits, strict=True)
        if _is_delegated(op, node, delegation)
    )


def _is_delegated(op: OpUse, node: NodeTraits, delegation: Delegation) -> bool:
    if _needs_no_run(op, node):
        return True
    translation = delegation.translations.get(op.key)
    if not translation or not translation.op.arithmetic:
        return translation is not None
    arithmetic = arithmetic_of_node(op.name, node)
    if op.name == "DEPTHWISE_CONV_2D" and "float32" in arithmetic:
        # The delegate turns its int8 weights into floats.
        arithmetic.discard("int8")
    has_other_output = any(each and each.type not in _COMPUTED_TYPES for each in node.outputs)
    return bool(arithmetic) and arithmetic <= set(translation.arithmetic) and not has_other_output


def _needs_no_run(op: OpUse, node: NodeTraits) -> bool:
    """Shapes are known, and weights are unpacked, before the first run."""
    if op.name == "DEQUANTIZE":
        return any(each.type == "float16" or each.encoding == "channel" for each in node.operands)
    computes_a_shape = node.types <= {"int32", "int64"} and node.rank <= 1
    return computes_a_shape or op.name in ("DENSIFY", "SHAPE")
