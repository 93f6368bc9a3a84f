"""Decides how each Select TF (Flex) node is served: by a kernel of ours, by XLA, or by neither."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from builder.models.flex_nodes import FlexNode
from builder.models.summary import ModelSummary
from builder.toolchain.forms import any_fits
from builder.toolchain.runtime_tables import slim_kernels, xla_ops

# XLA itself has more, but compiles ahead of time only for the types that C++ has.
_TYPES_THAT_XLA_TAKES = frozenset(
    {
        *("bool", "float32", "float64"),
        *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    }
)


@dataclass(frozen=True)
class FlexServing:
    """`plan --json` prints these fields, so their names must stay."""

    op: str
    by: Literal["kernel", "xla", "upstream"]
    inputs: str | None = None  # XLA's code takes only these.
    is_resizable: bool = False  # The model would allow others too.

    def explain(self) -> str:
        if self.by == "kernel":
            return f"{self.op}: a kernel of ours"
        if self.by == "upstream":
            return f"{self.op}: TensorFlow's own Flex library"
        warning = ". Resizing the model's inputs will give an error" if self.is_resizable else ""
        return f"{self.op}: compiled by XLA, for {self.inputs} and no other shapes{warning}"


def flex_servings(models: Iterable[ModelSummary], *, by_upstream: bool) -> list[FlexServing]:
    def serving(node: FlexNode) -> FlexServing:
        if by_upstream:
            return FlexServing(node.op, "upstream")
        if has_our_kernel(node):
            return FlexServing(node.op, "kernel")
        return FlexServing(node.op, "xla", node.inputs_in_words, node.is_resizable)

    servings = dict.fromkeys(map(serving, _nodes_of(models)))
    return sorted(servings, key=lambda each: each.op)


def has_our_kernel(node: FlexNode) -> bool:
    kernels = slim_kernels().get(node.op, ()) if node.attributes is not None else ()
    return any(any_fits(kernel.forms, node.traits) for kernel in kernels)


def nodes_to_compile(models: Iterable[ModelSummary]) -> tuple[FlexNode, ...]:
    """List the nodes for XLA, each once, in an order that does not depend on that of the models."""
    wanted = (node for node in _nodes_of(models) if not has_our_kernel(node))
    by_digest = {node.digest(): node for node in wanted if not why_xla_cannot(node)}
    return tuple(by_digest[digest] for digest in sorted(by_digest))


def beyond_slim(model: ModelSummary) -> dict[str, str]:
    """Name each op that only upstream's library can serve in this model, and say why."""
    return {
        node.op: reason
        for node in model.flex_nodes
        if not has_our_kernel(node) and (reason := why_xla_cannot(node))
    }


def why_xla_cannot(node: FlexNode) -> str | None:
    if node.attributes is None:
        return "its options are damaged"
    if node.tensorflow_op not in xla_ops():
        return "we have no kernel for this node, and XLA cannot compile the op"
    if "variant" in node.traits.types:
        return "we have no kernel for this node, and XLA cannot pass a tensor list on"
    if other_types := sorted(node.traits.types - _TYPES_THAT_XLA_TAKES):
        return f"XLA cannot compile it for {', '.join(other_types)}"
    if not node.is_resizable and any(operand.is_resizable for operand in node.outputs):
        return "the size of its output depends on values, and XLA needs it fixed"
    return None


def _nodes_of(models: Iterable[ModelSummary]) -> Iterator[FlexNode]:
    for model in models:
        yield from model.flex_nodes
