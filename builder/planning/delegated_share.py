"""Foretells how many of a model's nodes our delegate takes."""

from builder.models.summary import ModelSummary, OpUse
from builder.planning.delegate.arithmetic import arithmetic_of_node
from builder.planning.trimming.delegation import Delegation
from builder.toolchain.forms import NodeTraits

# The delegate computes only in these types. Any other is that of shapes, axes or biases.
_COMPUTED_TYPES = {"float32", "int8", "uint8"}


def count_delegated_nodes(model: ModelSummary, delegation: Delegation) -> int:
    """This goes by ops and types. At run time the delegate also looks at shapes and scales."""
    reads_shapes = any(op.name == "SHAPE" for op in model.ops)
    return sum(
        count
        for op in model.ops
        for node, count in zip(op.traits, op.nodes_with_traits, strict=True)
        if _is_delegated(op, node, delegation) or (reads_shapes and _computes_a_shape(op, node))
    )


def _is_delegated(op: OpUse, node: NodeTraits, delegation: Delegation) -> bool:
    if _unpacks_weights(op, node):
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


def _unpacks_weights(op: OpUse, node: NodeTraits) -> bool:
    """The delegate does this once, before the first run."""
    if op.name == "DEQUANTIZE":
        return any(each.type == "float16" or each.encoding == "channel" for each in node.operands)
    return op.name == "DENSIFY"


def _computes_a_shape(op: OpUse, node: NodeTraits) -> bool:
    """Such a node runs while the graph is prepared, and the delegate takes it as a constant."""
    return op.name == "SHAPE" or (node.types <= {"int32", "int64"} and node.rank <= 1)
