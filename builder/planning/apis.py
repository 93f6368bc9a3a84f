"""Says which types of input and output each language's API can carry."""

from collections.abc import Iterator
from dataclasses import dataclass

from builder.models.port_values import HANDLE_TYPES
from builder.models.summary import ModelSummary, Port


@dataclass(frozen=True)
class Api:
    name: str
    only_types: tuple[str, ...] | None = None
    """With None it carries every type that holds values."""
    refusal: str | None = None
    """The API's own error has this text when it meets any other type."""

    def carries(self, type_name: str) -> bool:
        if self.only_types is None:
            return type_name not in HANDLE_TYPES
        return type_name in self.only_types


# C sees a tensor as bytes, and Python has a NumPy type that stands in for each one that it lacks.
C_API = Api("C")
PYTHON_API = Api("Python")
JAVA_API = Api(
    "Java",
    only_types=("float32", "int8", "uint8", "int16", "int32", "int64", "bool", "string"),
    refusal="is not recognized in Java",
)


@dataclass(frozen=True)
class UncarriedPort:
    signature: str | None
    role: str  # It is "input" or "output".
    name: str
    type: str

    def __str__(self) -> str:
        signature = f" of {self.signature}" if self.signature else ""
        return f"the {self.type} {self.role} {self.name!r}{signature}"


def uncarried_ports(model: ModelSummary, api: Api) -> list[UncarriedPort]:
    """List the inputs and outputs that a program could not set or read through this API."""
    found: list[UncarriedPort] = []
    for entry in (*model.signatures, model.main):
        # The first subgraph's ports are nearly always a signature's too, under other names.
        named = {(port.role, port.type) for port in found} if entry is model.main else set()
        found += [
            UncarriedPort(entry.key, role, port.name, port.type)
            for role, port in _with_roles(entry.inputs, entry.outputs)
            if not api.carries(port.type) and (role, port.type) not in named
        ]
    return found


def cannot_carry(api: Api, ports: list[UncarriedPort]) -> str:
    """Name a few of the ports. A language model can have hundreds."""
    shown, others = ports[:3], len(ports[3:])
    rest = f", and {others} more" if others else ""
    return f"the {api.name} API cannot carry {', '.join(map(str, shown))}{rest}"


def _with_roles(inputs: tuple[Port, ...], outputs: tuple[Port, ...]) -> Iterator[tuple[str, Port]]:
    yield from (("input", port) for port in inputs)
    yield from (("output", port) for port in outputs)
