"""From a Keras file, a SavedModel or a GraphDef to frozen graphs, one per signature."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.compiler.tf2xla import tf2xla_pb2
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from .frozen import Frozen, GraphPort, all_nodes
from .refusal import RefusalError, refusing

DEFAULT_SIGNATURE = "serving_default"
VARIABLE_OPS = ("Variable", "VariableV2", "VarHandleOp")
_EXPORT_AGAIN = "Export or copy the model again."
_NEVER_OUTPUTS = ("Const", "Placeholder", "NoOp", "Assert", "Assign", "SaveV2")


def load(job: Mapping[str, Any], *, fixed_batch: bool = False) -> list[Frozen]:
    """`fixed_batch` gives a Keras model, which has no way to state one, a batch of 1."""
    if job["format"] == "graph":
        models = [_from_graph(_read_graph(Path(job["path"])))]
    elif job["format"] == "keras":
        models = [_from_keras(job["path"], job["shapes"], fixed_batch)]
    else:
        models = _from_saved_model(job["path"], job["signature"])
    inputs, outputs, shapes = job["inputs"], job["outputs"], job["shapes"]
    if job["config"]:
        return [_as_configured(model, Path(job["config"]).read_bytes()) for model in models]
    return [_with_ports(model, _named(inputs), _named(outputs), shapes) for model in models]


def _read_graph(path: Path) -> Any:
    graph, content = tf.compat.v1.GraphDef(), path.read_bytes()
    with refusing("it is corrupt, or not a GraphDef", _EXPORT_AGAIN):
        if path.suffix == ".pbtxt":
            text_format.Parse(content.decode("utf-8-sig"), graph)
        else:
            graph.ParseFromString(content)
    if not graph.node or not all(node.op for node in graph.node):
        raise RefusalError("it is corrupt, or not a GraphDef: it has no nodes", _EXPORT_AGAIN)
    return graph


def _from_graph(graph: Any) -> Frozen:
    """Until the recipe says otherwise: every placeholder in, and all that nothing uses out."""
    used = {re.sub(r"^\^|:\d+$", "", name) for node in graph.node for name in node.input}
    sources = [node.name for node in graph.node if node.op == "Placeholder"]
    sinks = [n.name for n in graph.node if n.name not in used and n.op not in _NEVER_OUTPUTS]
    inputs, outputs = (
        tuple(GraphPort(_plain(name), f"{name}:0", "", None) for name in names)
        for names in (sources, sinks)
    )
    return Frozen(DEFAULT_SIGNATURE, graph, inputs, outputs)


def _from_keras(path: str, shapes: Mapping[str, Sequence[int]], fixed_batch: bool) -> Frozen:
    with refusing("Keras cannot load it", f"{_EXPORT_AGAIN} Custom layers need a SavedModel."):
        model = keras.saving.load_model(path, compile=False)
        specs = {}
        for given in model.inputs:
            batch = given.shape[0] or (1 if fixed_batch else None)
            shape = [None if n == -1 else n for n in shapes.get(given.name, ())]
            name = _plain(given.name)
            specs[name] = tf.TensorSpec(shape or [batch, *given.shape[1:]], given.dtype, name)

    output_names: list[str] = []

    def call(**inputs: Any) -> dict[str, Any]:
        structure = getattr(model, "_inputs_struct", None)
        flat = [inputs[name] for name in specs]
        given = flat[0] if structure is None else keras.tree.pack_sequence_as(structure, flat)
        result = model(given, training=False)
        if not isinstance(result, dict):
            result = {f"output_{i}": value for i, value in enumerate(tf.nest.flatten(result))}
        output_names[:] = map(_plain, result)
        return dict(result)

    with refusing("it cannot be traced", "Export it as a SavedModel."):
        function = tf.function(call, autograph=False).get_concrete_function(**specs)
    # A function sorts its inputs and outputs by name. AOT numbers them in the model's order.
    frozen = _frozen(DEFAULT_SIGNATURE, function)
    return replace(
        frozen,
        inputs=tuple(sorted(frozen.inputs, key=lambda port: list(specs).index(port.name))),
        outputs=tuple(sorted(frozen.outputs, key=lambda port: output_names.index(port.name))),
    )


def _from_saved_model(path: str, wanted: str | None) -> list[Frozen]:
    with refusing("it is not a readable SavedModel", _EXPORT_AGAIN):
        loaded = tf.saved_model.load(path)
    keys = sorted(loaded.signatures)
    if not keys or (wanted and wanted not in keys):
        raise RefusalError(
            f"it has no signature{f' {wanted!r}' if wanted else 's'}",
            f"Choose from: {', '.join(keys)}."
            if keys
            else "Pass `signatures` to tf.saved_model.save, or use Keras's model.export.",
        )
    if {"serve", DEFAULT_SIGNATURE} <= set(keys):  # Keras exports one function under both
        keys.remove("serve")
    return [_frozen(key, loaded.signatures[key]) for key in ([wanted] if wanted else keys)]


def _frozen(signature: str, function: Any) -> Frozen:
    with refusing("its variables cannot be frozen", "Export a model that does not change them."):
        frozen = convert_variables_to_constants_v2(function, lower_control_flow=False)
    positional, named = function.structured_input_signature
    input_names = [spec.name for spec in positional] + sorted(named)
    inputs, outputs = (
        tuple(_port(name, tensor) for name, tensor in zip(names, tensors, strict=True))
        for names, tensors in (
            (input_names, frozen.inputs),
            (sorted(function.structured_outputs), frozen.outputs),
        )
    )
    return Frozen(signature, frozen.graph.as_graph_def(), inputs, outputs, len(function.variables))


def _as_configured(model: Frozen, text: bytes) -> Frozen:
    with refusing("`config` is not a tfcompile config.pbtxt", "Correct it."):
        config = text_format.Parse(text.decode("utf-8-sig"), tf2xla_pb2.Config())

    def named(entries: Any) -> dict[str, str]:
        return {
            entry.name
            or _plain(entry.id.node_name): f"{entry.id.node_name}:{entry.id.output_index}"
            for entry in entries
        }

    feeds = named(config.feed)
    shapes = {
        name: [dim.size for dim in feed.shape.dim]
        for name, feed in zip(feeds, config.feed, strict=True)
    }
    return _with_ports(model, feeds, named(config.fetch), shapes)


def _named(given: Sequence[str]) -> dict[str, str]:
    return {_plain(name.removesuffix(":0")): name for name in given}


def _with_ports(
    model: Frozen,
    inputs: Mapping[str, str],
    outputs: Mapping[str, str],
    shapes: Mapping[str, Sequence[int]],
) -> Frozen:
    """Each of `inputs` and `outputs` is a name of the signature's, or a tensor of the graph."""
    with (
        refusing("TensorFlow cannot load its graph", "It must use TensorFlow's own ops only."),
        tf.Graph().as_default() as graph,
    ):
        tf.graph_util.import_graph_def(model.graph, name="")

    def ports(
        wanted: Mapping[str, str], defaults: Sequence[GraphPort], role: str
    ) -> tuple[GraphPort, ...]:
        known, found = {port.name: port.tensor for port in defaults}, []
        for name, given in (wanted or known).items():
            tensor = known.get(given, given if ":" in given else f"{given}:0")
            try:
                found.append(_port(name, graph.get_tensor_by_name(tensor)))
            except (KeyError, ValueError):
                likely = f"The likely {role}s are: {', '.join(list(known)[:10]) or 'none'}."
                raise RefusalError(f"it has no {role} {given!r}", likely) from None
        if not found:
            raise RefusalError(f"no {role} can be found in it", f"Name them under `{role}s`.")
        return tuple(found)

    feeds, fetches = ports(inputs, model.inputs, "input"), ports(outputs, model.outputs, "output")
    stated = {_plain(name): tuple(shape) for name, shape in shapes.items()}
    if unknown := stated.keys() - {port.name for port in feeds}:
        names = ", ".join(port.name for port in feeds)
        raise RefusalError(f"`shapes` names {min(unknown)!r}", f"Its inputs are: {names}.")
    feeds = tuple(replace(port, shape=stated.get(port.name, port.shape)) for port in feeds)
    return replace(model, inputs=feeds, outputs=fetches)


def require_frozen(model: Frozen) -> None:
    needed = tf.compat.v1.graph_util.extract_sub_graph(model.graph, [p.node for p in model.outputs])
    for node in all_nodes(needed):
        if node.op in VARIABLE_OPS:
            raise RefusalError(
                f"it is not frozen: {node.name} is a variable",
                "Freeze the graph, or export a model that does not change its variables.",
            )


def _port(name: str, tensor: Any) -> GraphPort:
    shape = (
        None if tensor.shape.rank is None else tuple(-1 if n is None else n for n in tensor.shape)
    )
    return GraphPort(_plain(name), tensor.name, tensor.dtype.name, shape)


def _plain(name: str) -> str:
    """A name that does for a Python argument and for a part of a C++ method's."""
    return re.sub(r"^(?=\d)|\W", "_", name, flags=re.ASCII)
