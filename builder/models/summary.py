"""A summary says what a model needs from a runtime, and how it is called."""

import math
from dataclasses import dataclass
from pathlib import Path

from builder.models.bundle import BundleMember
from builder.models.flex_nodes import FLEX_PREFIX, FlexNode
from builder.toolchain.forms import NodeTraits
from builder.toolchain.runtime_tables import OpKey


@dataclass(frozen=True)
class OpUse:
    """A model uses this version of an op in this many nodes."""

    name: str
    version: int
    custom: bool
    nodes: int
    types: tuple[str, ...]
    """Its nodes read and write tensors of these types."""
    traits: tuple[NodeTraits, ...] = ()
    """Nodes that are alike to a kernel have one entry between them."""
    nodes_with_traits: tuple[int, ...] = ()
    """This counts the nodes behind each of those entries."""

    @property
    def key(self) -> OpKey:
        return OpKey(self.name, self.custom)

    @property
    def flex(self) -> bool:
        """Tell whether it is a Select TF op, which a model stores as a custom op."""
        return self.custom and self.name.startswith(FLEX_PREFIX)


@dataclass(frozen=True)
class Port:
    """A port is an input or an output of a model."""

    name: str
    type: str
    shape: tuple[int, ...]
    declared_shape: tuple[int, ...]
    """This has -1 wherever a caller may choose the size."""
    step: float = 0.0
    """One integer step is worth this much, if the port is quantised or was just dequantised."""
    zero_point: int = 0

    @property
    def elements(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class EntryPoint:
    """This is a signature or, with no key, the first subgraph as the index-based API calls it."""

    key: str | None
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]


@dataclass(frozen=True)
class ModelSummary:
    path: Path
    size: int
    nodes: tuple[tuple[str, ...], ...]
    """For each subgraph, this names the op of each node."""
    ops: tuple[OpUse, ...]
    main: EntryPoint
    signatures: tuple[EntryPoint, ...]
    quantized: bool
    metadata: tuple[str, ...]
    """These are only the names of the model's metadata entries."""
    flex_nodes: tuple[FlexNode, ...] = ()
    """Nodes that are equal have one entry between them."""
    member: BundleMember | None = None
    """A model from a bundle has this. Its path leads into the bundle, and cannot be opened."""

    @property
    def subgraphs(self) -> int:
        return len(self.nodes)

    @property
    def types(self) -> tuple[str, ...]:
        names: set[str] = set()
        for op in self.ops:
            names.update(op.types)
        return tuple(sorted(names))
