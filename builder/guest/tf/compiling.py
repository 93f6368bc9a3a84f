"""Compiles a frozen graph with XLA, for one target."""

import re
import tempfile
from pathlib import Path

import tensorflow as tf
from tensorflow.compiler.tf2xla import tf2xla_pb2
from tensorflow.python import _pywrap_tfcompile

from .frozen import Frozen
from .refusal import RefusalError, refusing
from .xla_output import Program, read_program

_TYPES = re.compile(r"float(32|64)|bool|u?int(8|16|32|64)")


def require_compilable(model: Frozen) -> None:
    for port in model.inputs:
        if not port.is_fixed:
            example = [abs(size) for size in port.shape or (1, 224, 224, 3)]
            raise RefusalError(
                f"AOT needs fixed shapes, and the input {port.name!r} has the dynamic shape "
                f"{'of unknown rank' if port.shape is None else list(port.shape)}",
                f"State it, as in `shapes: {{{port.name}: {example}}}`.",
            )
    for port in model.inputs + model.outputs:
        if not _TYPES.fullmatch(port.type):
            raise RefusalError(
                f"AOT has no C++ type for {port.name!r}, which is {port.type}",
                "Cut the graph with `inputs` and `outputs`.",
            )
    if model.is_random:
        raise RefusalError(
            "it draws random numbers, so its compiled outputs could not be proved",
            "Export it for inference, with no dropout.",
        )


def compile_for(model: Frozen, cpp_class: str, triple: str) -> Program:
    config = tf2xla_pb2.Config()
    for ports, entries in ((model.inputs, config.feed), (model.outputs, config.fetch)):
        for port in ports:
            entry = entries.add()
            entry.id.node_name, entry.id.output_index = (
                port.node,
                int(port.tensor.partition(":")[2]),
            )
    for port, feed in zip(model.inputs, config.feed, strict=True):
        feed.shape.CopyFrom(tf.TensorShape(port.shape).as_proto())

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "graph.pb").write_bytes(model.graph.SerializeToString())
        (folder / "config.pb").write_bytes(config.SerializeToString())
        with refusing("XLA cannot compile it", "Avoid that op, or cut it off with `outputs`."):
            _pywrap_tfcompile.Compile(
                graph=f"{folder}/graph.pb",
                config=f"{folder}/config.pb",
                target_triple=triple,
                entry_point="entry",
                cpp_class=cpp_class,
                out_function_object=f"{folder}/kernels.o",
                out_constant_buffers_object=f"{folder}/constants.o",
                out_metadata_object=f"{folder}/unused.o",
                out_header=f"{folder}/model.h",
            )
        return read_program(folder)
