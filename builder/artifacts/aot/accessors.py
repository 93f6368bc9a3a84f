"""Names the methods by which an AOT class's arguments and results are reached."""

from collections.abc import Sequence
from itertools import chain, count

from builder.models.summary import Port


def accessor_names(role: str, ports: Sequence[Port], cpp_class: str) -> list[str]:
    """Return the name that each port's methods start with, such as arg_image.

    The role is "arg" or "result". The ports `x` and `x_size` can both want arg_x_size(), and the
    later one then becomes arg_x_size_2. Methods that differ in their parameters do not clash.
    """
    own_name = cpp_class.rpartition("::")[2]
    declared = {(f"{role}_data", 1)}
    names = []
    for port in ports:
        wanted = f"{role}_{port.name}"
        for name in chain([wanted], (f"{wanted}_{number}" for number in count(2))):
            methods = _methods(name, port)
            if not methods & declared and all(method != own_name for method, _ in methods):
                break
        declared |= methods
        names.append(name)
    return names


def _methods(name: str, port: Port) -> set[tuple[str, int]]:
    """List what library.h.jinja declares for a port, each with its number of parameters."""
    return {
        (name, len(port.shape)),
        (f"{name}_data", 0),
        (f"{name}_count", 0),
        (f"{name}_size", 0),
        (f"set_{name}_data", 1),
    }
