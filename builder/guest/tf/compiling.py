"""Compiles a frozen graph with XLA, for one target."""

import re
import tempfile
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla import tf2xla_pb2
from tensorflow.python import _pywrap_tfcompile

from ..tensorflow_messages import GraphPort
from .frozen import FrozenModel
from .refusal import RefusalError, refusing
from .xla_output import XlaProgram, read_program

_TYPES_THAT_CPP_HAS = re.compile(r"float(32|64)|bool|u?int(8|16|32|64)")


def require_compilable(model: FrozenModel) -> None:
    for port in model.inputs:
        if not port.is_fixed:
            raise _dynamic_shape_error(port)
    for port in model.inputs + model.outputs:
        if not _TYPES_THAT_CPP_HAS.fullmatch(port.type):
            raise RefusalError(
                f"AOT has no C++ type for {port.name!r}, which is {port.type}",
                "Cut the graph with `inputs` and `outputs`.",
            )
    if model.is_random:
        raise RefusalError(
            "it draws random numbers, so its compiled outputs could not be proved",
            "Export it for inference, with no dropout.",
        )


def compile_for(model: FrozenModel, cpp_class: str, triple: str) -> XlaProgram:
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "graph.pb")
        config = Path(folder, "config.pb")
        header = Path(folder, "model.h")
        kernels = Path(folder, "kernels.o")
        constants = Path(folder, "constants.o")
        graph.write_bytes(model.graph.SerializeToString())
        config.write_bytes(_tfcompile_config(model).SerializeToString())
        with refusing(
            "XLA cannot compile it", "Avoid that op, or cut it off with `outputs`.", native=True
        ):
            _pywrap_tfcompile.Compile(
                graph=str(graph),
                config=str(config),
                target_triple=triple,
                entry_point="entry",
                cpp_class=cpp_class,
                out_function_object=str(kernels),
                out_constant_buffers_object=str(constants),
                out_metadata_object=f"{folder}/unused.o",
                out_header=str(header),
            )
        return read_program(header, kernels, constants)


def _dynamic_shape_error(port: GraphPort) -> RefusalError:
    if port.shape is None:
        shape = "of unknown rank"
        example = [1, 224, 224, 3]
    else:
        shape = str(list(port.shape))
        example = [1 if size == -1 else size for size in port.shape]
    return RefusalError(
        f"AOT needs fixed shapes, and the input {port.name!r} has the dynamic shape {shape}",
        f"State it, as in `shapes: {{{port.name}: {example}}}`.",
    )


def _tfcompile_config(model: FrozenModel) -> Any:
    config = tf2xla_pb2.Config()
    for port in model.inputs:
        config.feed.add(id=_tensor_id(port), shape=tf.TensorShape(port.shape).as_proto())
    for port in model.outputs:
        config.fetch.add(id=_tensor_id(port))
    return config


def _tensor_id(port: GraphPort) -> Any:
    return tf2xla_pb2.TensorId(node_name=port.node, output_index=port.output_index)
