"""Chooses a model's inputs and outputs, as a recipe or a tfcompile config states them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.compiler.tf2xla import tf2xla_pb2

from ..tensorflow_messages import GraphPort, GraphSource
from .frozen import FrozenModel
from .refusal import RefusalError, refusing

_NAMES_SUGGESTED = 10


def with_chosen_ports(model: FrozenModel, source: GraphSource) -> FrozenModel:
    if source.config_path:
        return _with_configured_ports(model, Path(source.config_path).read_bytes())
    inputs = _by_port_name(source.inputs)
    outputs = _by_port_name(source.outputs)
    return _with_ports(model, inputs, outputs, source.shapes)


def port_for(name: str, tensor: Any) -> GraphPort:
    shape = None
    if tensor.shape.rank is not None:
        shape = tuple(-1 if size is None else size for size in tensor.shape)
    return GraphPort(as_identifier(name), tensor.name, tensor.dtype.name, shape)


def as_identifier(name: str) -> str:
    """A port's name must do for a Python argument, and for a part of a C++ method's name."""
    return re.sub(r"^(?=\d)|\W", "_", name, flags=re.ASCII)


def _by_port_name(references: Sequence[str]) -> dict[str, str]:
    # `x` and `x:0` are one tensor.
    distinct = {reference.removesuffix(":0"): reference for reference in references}
    return _with_unique_names(distinct.items())


def _with_unique_names(named_tensors: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The names a/b and a_b make the same identifier, so the later one becomes a_b_2."""
    tensors: dict[str, str] = {}
    for wanted, tensor in named_tensors:
        name = as_identifier(wanted)
        number = 1
        while name in tensors:
            number += 1
            name = f"{as_identifier(wanted)}_{number}"
        tensors[name] = tensor
    return tensors


def _with_configured_ports(model: FrozenModel, text: bytes) -> FrozenModel:
    with refusing("`config` is not a tfcompile config.pbtxt", "Correct it.", native=True):
        config = text_format.Parse(text.decode("utf-8-sig"), tf2xla_pb2.Config())
    inputs = _configured_tensors(config.feed)
    outputs = _configured_tensors(config.fetch)
    shapes = {}
    for name, feed in zip(inputs, config.feed, strict=True):
        shapes[name] = [dim.size for dim in feed.shape.dim]
    return _with_ports(model, inputs, outputs, shapes)


def _configured_tensors(entries: Any) -> dict[str, str]:
    return _with_unique_names(
        (entry.name or entry.id.node_name, f"{entry.id.node_name}:{entry.id.output_index}")
        for entry in entries
    )


def _with_ports(
    model: FrozenModel,
    inputs: Mapping[str, str],
    outputs: Mapping[str, str],
    shapes: Mapping[str, Sequence[int]],
) -> FrozenModel:
    """`inputs` and `outputs` map each port's name to a name of the signature's, or to a tensor."""
    with (
        refusing("TensorFlow cannot load its graph", "It must use TensorFlow's own ops only."),
        tf.Graph().as_default() as graph,
    ):
        tf.graph_util.import_graph_def(model.graph, name="")
    input_ports = _find_ports(graph, inputs, model.inputs, "input")
    output_ports = _find_ports(graph, outputs, model.outputs, "output")
    return replace(model, inputs=_with_shapes(input_ports, shapes), outputs=output_ports)


def _find_ports(
    graph: Any, wanted: Mapping[str, str], defaults: Sequence[GraphPort], role: str
) -> tuple[GraphPort, ...]:
    default_tensors = _with_unique_names((port.name, port.tensor) for port in defaults)
    ports = []
    for name, reference in (wanted or default_tensors).items():
        as_tensor = reference if ":" in reference else f"{reference}:0"
        tensor = default_tensors.get(reference, as_tensor)
        try:
            ports.append(port_for(name, graph.get_tensor_by_name(tensor)))
        except (KeyError, ValueError):
            likely = ", ".join(list(default_tensors)[:_NAMES_SUGGESTED]) or "none"
            raise RefusalError(
                f"it has no {role} {reference!r}", f"The likely {role}s are: {likely}."
            ) from None
    if not ports:
        raise RefusalError(f"no {role} can be found in it", f"Name them under `{role}s`.")
    return tuple(ports)


def _with_shapes(
    inputs: Sequence[GraphPort], shapes: Mapping[str, Sequence[int]]
) -> tuple[GraphPort, ...]:
    stated = {as_identifier(name): tuple(shape) for name, shape in shapes.items()}
    names = [port.name for port in inputs]
    if unknown := stated.keys() - set(names):
        raise RefusalError(
            f"`shapes` names {min(unknown)!r}", f"Its inputs are: {', '.join(names)}."
        )
    return tuple(replace(port, shape=stated.get(port.name, port.shape)) for port in inputs)
