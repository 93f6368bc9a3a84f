"""What a model needs from a runtime, and how it is called."""

import math
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class OpUse:
    name: str
    version: int
    custom: bool
    nodes: int
    types: tuple[str, ...]  # of the tensors that its nodes read and write

    @property
    def flex(self) -> bool:
        return self.custom and self.name.startswith("Flex")


@dataclass(frozen=True)
class Port:
    """An input or output."""

    name: str
    type: str
    shape: tuple[int, ...]
    declared_shape: tuple[int, ...]  # -1 where the size may change
    step: float = 0.0  # the value of one unit, if it is quantised or was just dequantised
    zero_point: int = 0

    @property
    def elements(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class EntryPoint:
    """A signature or, with no key, the first subgraph as the index-based API calls it."""

    key: str | None
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]


@dataclass(frozen=True)
class ModelSummary:
    path: Path
    size: int
    nodes: tuple[tuple[str, ...], ...]  # each node's op, per subgraph
    ops: tuple[OpUse, ...]
    main: EntryPoint
    signatures: tuple[EntryPoint, ...]
    quantized: bool
    metadata: tuple[str, ...]

    @property
    def subgraphs(self) -> int:
        return len(self.nodes)

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(sorted({name for op in self.ops for name in op.types}))
