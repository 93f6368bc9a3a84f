"""Runs a .tflite model's Flex nodes in TensorFlow itself, whose interpreter no longer does so."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf
from flatbuffers import flexbuffers

from ..wire import Array
from . import lite_structs as lite
from .flex_graphs import NODE_NAME, graph_around, input_name
from .refusal import RefusalError


@dataclass(frozen=True)
class NodeRun:
    """This is what one node was given, and what TensorFlow made of it."""

    op: str
    options: bytes
    inputs: Sequence[Array]
    is_constant: Sequence[bool]
    outputs: Sequence[Array]


class FlexDelegate:
    """It replaces no node. It only gives each Flex node functions to be prepared and run with."""

    def __init__(self) -> None:
        self.node_runs: dict[object, NodeRun] = {}  # It has the first run of each kind of node.
        self._variants: list[Any] = []  # A tensor of the type "variant" holds an index into these.
        self._error: Exception | None = None
        self._prepare = lite.NodeFunction(self._make_outputs_dynamic)
        self._invoke = lite.NodeFunction(self._run_or_note_error)
        self._struct = lite.Delegate(
            prepare=lite.DelegateFunction(self._take_nodes), flags=lite.ALLOWS_DYNAMIC_TENSORS
        )

    @contextmanager
    def interpreter(self, content: bytes) -> Iterator[Any]:
        try:
            yield tf.lite.Interpreter(model_content=content, experimental_delegates=[self])
        except RuntimeError:
            # An exception cannot pass through the interpreter, which says only that a node failed.
            if self._error:
                raise self._error from None
            raise

    def _get_native_delegate_pointer(self) -> int:
        """The interpreter calls this."""
        return ctypes.addressof(self._struct)

    def _take_nodes(self, context: int, _delegate: int) -> int:
        for registration in lite.Context.from_address(context).registrations():
            if (registration.custom_name or b"").startswith(b"Flex"):
                registration.prepare = self._prepare
                registration.invoke = self._invoke
        return lite.OK

    def _make_outputs_dynamic(self, context: int, node: Any) -> int:
        for output in lite.Context.from_address(context).tensors_at(node.contents.outputs):
            output.make_dynamic()
        return lite.OK

    def _run_or_note_error(self, context: int, node: Any) -> int:
        try:
            self._run(lite.Context.from_address(context), node.contents)
        except Exception as error:
            # `interpreter` raises it again.
            self._error = error
            return lite.ERROR
        return lite.OK

    def _run(self, context: lite.Context, node: lite.Node) -> None:
        inputs, outputs = context.tensors_at(node.inputs), context.tensors_at(node.outputs)
        if not all(tensor.holds_plain_numbers or tensor.is_variant for tensor in inputs + outputs):
            raise RefusalError(
                f"it needs Flex{_node_def(node.options()).op} for strings or resources, "
                "which only TensorFlow's Flex library serves",
                "Avoid that op, or convert the model yourself and set `runtime: {flex: true}`.",
            )
        arguments = [self._as_argument(tensor) for tensor in inputs]
        types = tuple(argument.dtype for argument in arguments)
        results = _as_function(node.options(), types, len(outputs))(*arguments)
        for output, result in zip(outputs, results, strict=True):
            if output.is_variant:
                context.fill(output, (), np.int64(len(self._variants)).tobytes())
                self._variants.append(result)
            else:
                context.fill(output, tuple(result.shape), result.numpy().tobytes())
        if not any(tensor.is_variant for tensor in inputs + outputs):
            self._note_run(node.options(), inputs, outputs)

    def _as_argument(self, tensor: lite.Tensor) -> Any:
        if tensor.is_variant:
            return self._variants[np.frombuffer(tensor.content(), np.int64).item()]
        return tf.constant(tensor.values())

    def _note_run(
        self, options: bytes, inputs: Sequence[lite.Tensor], outputs: Sequence[lite.Tensor]
    ) -> None:
        node_def = _node_def(options)
        given = [tensor.values() for tensor in inputs]
        is_constant = [tensor.is_constant for tensor in inputs]
        attributes = sorted((name, str(value)) for name, value in node_def.attr.items())
        kind = (node_def.op, *attributes, *map(_kind_of_input, given, is_constant))
        made = [tensor.values() for tensor in outputs]
        self.node_runs.setdefault(kind, NodeRun(node_def.op, options, given, is_constant, made))


def _kind_of_input(values: Array, is_constant: bool) -> object:
    """A constant may be a setting, such as an axis, which changes what the node does."""
    is_a_setting = is_constant and (values.ndim == 0 or np.issubdtype(values.dtype, np.integer))
    return values.dtype, values.shape, values.tobytes() if is_a_setting else None


def _node_def(options: bytes) -> Any:
    stored = flexbuffers.GetRoot(options).AsVector[1].AsStringBytes
    return tf.compat.v1.NodeDef.FromString(bytes(stored))


@cache
def _as_function(options: bytes, types: tuple[Any, ...], output_count: int) -> Any:
    specs = [tf.TensorSpec(None, dtype) for dtype in types]
    graph = graph_around(_node_def(options), specs)

    def call(*arguments: Any) -> Any:
        return tf.graph_util.import_graph_def(
            graph,
            input_map={input_name(position): each for position, each in enumerate(arguments)},
            return_elements=[f"{NODE_NAME}:{index}" for index in range(output_count)],
        )

    return tf.compat.v1.wrap_function(call, specs)
