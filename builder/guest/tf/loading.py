"""Turns a Keras file, a SavedModel or a GraphDef into frozen graphs, one for each signature."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from ..tensorflow_messages import GraphPort, GraphSource
from .frozen import FrozenModel
from .graphs import VARIABLE_OPS, all_nodes
from .ports import as_identifier, port_for, with_chosen_ports
from .refusal import RefusalError, refusing

_DEFAULT_SIGNATURE = "serving_default"
_EXPORT_AGAIN = "Export or copy the model again."
_NEVER_OUTPUTS = ("Const", "Placeholder", "NoOp", "Assert", "Assign", "SaveV2")
# An edge is written NODE, NODE:INDEX or, if it only orders two nodes, ^NODE.
_EDGE_MARKS = re.compile(r"^\^|:\d+$")


def load(source: GraphSource, *, fixed_batch: bool = False) -> list[FrozenModel]:
    """`fixed_batch` gives a Keras model, which has no way to state one, a batch of 1."""
    if source.format == "graph":
        models = [_from_graph(_read_graph(Path(source.path)))]
    elif source.format == "keras":
        models = [_from_keras(source.path, source.shapes, fixed_batch)]
    else:
        models = _from_saved_model(source.path, source.signature)
    return [with_chosen_ports(model, source) for model in models]


def default_signature(models: Sequence[FrozenModel]) -> FrozenModel:
    """Choose the signature for work that can take only one."""
    if len(models) == 1:
        return models[0]
    for model in models:
        if model.signature == _DEFAULT_SIGNATURE:
            return model
    keys = ", ".join(model.signature for model in models)
    raise RefusalError(f"it has no default signature, only {keys}", "Choose one as `signature`.")


def require_frozen(model: FrozenModel) -> None:
    """Refuse a variable that the outputs depend on. One that training left behind does no harm."""
    output_nodes = [port.node for port in model.outputs]
    with refusing("its graph is not sound", _EXPORT_AGAIN):
        needed = tf.compat.v1.graph_util.extract_sub_graph(model.graph, output_nodes)
    for node in all_nodes(needed):
        if node.op in VARIABLE_OPS:
            raise RefusalError(
                f"it is not frozen: {node.name} is a variable",
                "Freeze the graph, or export a model that does not change its variables.",
            )


def _read_graph(path: Path) -> Any:
    graph = tf.compat.v1.GraphDef()
    content = path.read_bytes()
    with refusing("it is corrupt, or not a GraphDef", _EXPORT_AGAIN, native=True):
        if path.suffix == ".pbtxt":
            text_format.Parse(content.decode("utf-8-sig"), graph)
        else:
            graph.ParseFromString(content)
    # Many other protocol buffers parse as a GraphDef with nothing useful in it.
    if not graph.node or not all(node.op for node in graph.node):
        raise RefusalError("it is corrupt, or not a GraphDef: it has no nodes", _EXPORT_AGAIN)
    return graph


def _from_graph(graph: Any) -> FrozenModel:
    """A graph has no signature, so guess: placeholders go in, and what nothing uses comes out."""
    used: set[str] = set()
    for node in graph.node:
        used.update(_EDGE_MARKS.sub("", edge) for edge in node.input)
    placeholders = [node for node in graph.node if node.op == "Placeholder"]
    unused = [node for node in graph.node if node.name not in used]
    return FrozenModel(
        signature=_DEFAULT_SIGNATURE,
        graph=graph,
        inputs=tuple(_guessed_port(node) for node in placeholders),
        outputs=tuple(_guessed_port(node) for node in unused if node.op not in _NEVER_OUTPUTS),
    )


def _guessed_port(node: Any) -> GraphPort:
    """The type and shape are left for `with_chosen_ports`, which loads the graph to learn them."""
    return GraphPort(as_identifier(node.name), f"{node.name}:0", type="", shape=None)


def _from_keras(path: str, shapes: Mapping[str, Sequence[int]], fixed_batch: bool) -> FrozenModel:
    with refusing("Keras cannot load it", f"{_EXPORT_AGAIN} Custom layers need a SavedModel."):
        model = keras.saving.load_model(path, compile=False)
        if not getattr(model, "inputs", None):
            raise RefusalError("it does not state its inputs", "Export it as a SavedModel.")
        specs = {
            as_identifier(keras_input.name): _keras_spec(keras_input, shapes, fixed_batch)
            for keras_input in model.inputs
        }

    input_names = list(specs)
    output_names: list[str] = []  # They become known only when `call` is traced.

    def call(**inputs: Any) -> dict[str, Any]:
        outputs = _call_keras(model, [inputs[name] for name in input_names])
        output_names[:] = [as_identifier(name) for name in outputs]
        return outputs

    with refusing("it cannot be traced", "Export it as a SavedModel."):
        function = tf.function(call, autograph=False).get_concrete_function(**specs)
    frozen = _freeze(_DEFAULT_SIGNATURE, function)
    # A function sorts its inputs and outputs by name. AOT numbers them in the model's order.
    return replace(
        frozen,
        inputs=_in_order(frozen.inputs, input_names),
        outputs=_in_order(frozen.outputs, output_names),
    )


def _keras_spec(keras_input: Any, shapes: Mapping[str, Sequence[int]], fixed_batch: bool) -> Any:
    if stated := shapes.get(keras_input.name):
        shape = [None if size == -1 else size for size in stated]
    elif not keras_input.shape:
        shape = []
    else:
        default_batch = 1 if fixed_batch else None
        shape = [keras_input.shape[0] or default_batch, *keras_input.shape[1:]]
    return tf.TensorSpec(shape, keras_input.dtype, as_identifier(keras_input.name))


def _call_keras(model: Any, inputs: list[Any]) -> dict[str, Any]:
    """Nest the inputs as the model was built to take them, and give each output a name."""
    # A Sequential model has no such structure, and takes one tensor.
    structure = getattr(model, "_inputs_struct", None)
    nested = inputs[0] if structure is None else keras.tree.pack_sequence_as(structure, inputs)
    result = model(nested, training=False)
    if isinstance(result, dict):
        return {str(name): value for name, value in result.items()}
    return {f"output_{index}": value for index, value in enumerate(tf.nest.flatten(result))}


def _in_order(ports: Sequence[GraphPort], names: Sequence[str]) -> tuple[GraphPort, ...]:
    return tuple(sorted(ports, key=lambda port: names.index(port.name)))


def _from_saved_model(path: str, wanted: str | None) -> list[FrozenModel]:
    with refusing("it is not a readable SavedModel", _EXPORT_AGAIN):
        loaded = tf.saved_model.load(path)
    keys = _choose_signatures(sorted(loaded.signatures), wanted)
    return [_freeze(key, loaded.signatures[key]) for key in keys]


def _choose_signatures(keys: list[str], wanted: str | None) -> list[str]:
    if keys:
        remedy = f"Choose from: {', '.join(keys)}."
    else:
        remedy = "Pass `signatures` to tf.saved_model.save, or use Keras's model.export."
    if wanted:
        if wanted not in keys:
            raise RefusalError(f"it has no signature {wanted!r}", remedy)
        return [wanted]
    if not keys:
        raise RefusalError("it has no signatures", remedy)
    if _DEFAULT_SIGNATURE in keys:
        # Keras exports one function under both names.
        return [key for key in keys if key != "serve"]
    return keys


def _freeze(signature: str, function: Any) -> FrozenModel:
    with refusing("its variables cannot be frozen", "Export a model that does not change them."):
        frozen = convert_variables_to_constants_v2(function, lower_control_flow=False)
    # The frozen function has only flat lists of tensors, so the names come from the original.
    positional, by_keyword = function.structured_input_signature
    input_names = [spec.name for spec in positional] + sorted(by_keyword)
    output_names = sorted(function.structured_outputs)
    return FrozenModel(
        signature=signature,
        graph=frozen.graph.as_graph_def(),
        inputs=_named_ports(input_names, frozen.inputs),
        outputs=_named_ports(output_names, frozen.outputs),
        frozen_variables=len(function.variables),
    )


def _named_ports(names: Sequence[str], tensors: Sequence[Any]) -> tuple[GraphPort, ...]:
    return tuple(port_for(name, tensor) for name, tensor in zip(names, tensors, strict=True))
