"""Names the ways in which a delegated node can compute.

native/slim/delegate/selected.h has a constant for each.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from builder.models.summary import OpUse
from builder.toolchain.forms import NodeTraits

# Each needs tensors of these types.
ARITHMETIC = {
    "float32": {"float32"},
    "int8": {"int8"},
    "uint8": {"uint8"},
    "dynamic_int8": {"float32", "int8"},
    "dynamic_int4": {"float32", "int4"},
    "blockwise_int4": {"float32", "int4"},
    "weight_only_int8": {"float32", "int8"},
    "weight_only_int4": {"float32", "int4"},
}

# These ops have their weights as their second input, and their values at this position.
_INPUT_OF_PRODUCT = {"BATCH_MATMUL": 0, "CONV_2D": 0, "FULLY_CONNECTED": 0, "TRANSPOSE_CONV": 2}


def possible_arithmetic(types: Collection[str]) -> set[str]:
    """Return every way to compute with tensors of these types."""
    return {name for name, needed in ARITHMETIC.items() if needed <= set(types)}


def arithmetic_of_node(op: str, node: NodeTraits) -> set[str]:
    """An op without weights computes in each of its tensors' types."""
    position = _INPUT_OF_PRODUCT.get(op)
    if position is None or len(node.inputs) <= max(position, 1):
        return node.types & ARITHMETIC.keys()
    values, weights = node.inputs[position], node.inputs[1]
    if not values or not weights:
        return set()
    if values.type != "float32" or weights.type == "float32":
        return {values.type}
    return {f"{'blockwise' if weights.encoding == 'block' else 'dynamic'}_{weights.type}"}


def arithmetic_of_products(used: Iterable[OpUse]) -> dict[str, tuple[str, ...]]:
    """Say how each op with weights computes, which the types of its tensors alone leave open."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    weight_only = set()
    for op in used:
        for node in op.traits:
            if op.name in _INPUT_OF_PRODUCT:
                found[op.name] |= arithmetic_of_node(op.name, node)
            elif op.name == "DEQUANTIZE" and _reads_dense_weights(node):
                weight_only.add(f"weight_only_{node.operands[0].type}")
    if "float32" in found.get("FULLY_CONNECTED", ()):
        found["FULLY_CONNECTED"] |= weight_only
    return {op: tuple(sorted(names)) for op, names in found.items()}


def _reads_dense_weights(node: NodeTraits) -> bool:
    return any(operand.encoding == "channel" and operand.rank == 2 for operand in node.operands)
