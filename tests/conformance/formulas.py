"""Writes models of several nodes as formulas: `(x - x.mean(-1)) * 2`. Their values are floats."""

from dataclasses import dataclass, replace

import numpy as np
import tflite

from conformance.case import Case
from conformance.weighted import weights
from model_writer import Graph, Tensor
from tensor_data import to_bytes

SAME, VALID = tflite.Padding.SAME, tflite.Padding.VALID


class Formula:
    """This is a model that is being written, and the values of its inputs."""

    def __init__(self, draw, dense_layout=None):
        """With a layout such as int8/channel, the weights of dense layers are quantised."""
        self._dense_layout = dense_layout
        self.graph = Graph()
        self._draw = draw
        self._values = []

    def input(self, *shape):
        self._values.append(self._draw("float32", shape, -2, 2).values)
        return Term(self, self.graph.input(Tensor(f"x{len(self._values)}", shape)), shape)

    def weights(self, *shape):
        return self.constant(self._draw("float32", shape, -1, 1).values)

    def dense_weights(self, *shape):
        if self._dense_layout is None:
            return self.weights(*shape)
        stored = weights(self._draw, self._dense_layout, shape)
        index = self.graph.add(replace(stored.tensor, data=to_bytes(stored.values)))
        return Term(self, index, shape)

    def constant(self, values, dtype=np.float32):
        array = np.asarray(values, dtype)
        return Term(self, self.graph.constant(array), array.shape)

    def case(self, op, name, *outputs):
        self.graph.outputs = [output.index for output in outputs]
        return Case(op, name, [self.graph], [self._values, self._values])


@dataclass(frozen=True)
class Term:
    formula: Formula
    index: int
    shape: tuple

    def apply(self, op, *others, shape=None, **options):
        graph = self.formula.graph
        shape = self.shape if shape is None else tuple(map(int, shape))
        inputs = [term.index for term in (self, *others)]
        index = graph.op(op, inputs, Tensor(f"t{len(graph.tensors)}", shape), **options)
        return Term(self.formula, index, shape)

    def with_other(self, op, other, **options):
        other = other if isinstance(other, Term) else self.formula.constant(other)
        return self.apply(op, other, shape=np.broadcast_shapes(self.shape, other.shape), **options)

    def __add__(self, other):
        return self.with_other("ADD", other, AddOptions={})

    def __sub__(self, other):
        return self.with_other("SUB", other, SubOptions={})

    def __mul__(self, other):
        return self.with_other("MUL", other, MulOptions={})

    def __matmul__(self, other):
        return self.matmul(other)

    def matmul(self, other, transposed=False):
        batches = np.broadcast_shapes(self.shape[:-2], other.shape[:-2])
        shape = (*batches, self.shape[-2], other.shape[-2 if transposed else -1])
        options = {"AdjY": transposed}
        return self.apply("BATCH_MATMUL", other, shape=shape, BatchMatMulOptions=options)

    def softmax(self, beta=1.0):
        return self.apply("SOFTMAX", SoftmaxOptions={"Beta": beta})

    def mean(self, *axes, op="MEAN", keep=True):
        shape = self._empty().sum(axes, keepdims=keep).shape
        return self.apply(op, self._integers(axes), shape=shape, ReducerOptions={"KeepDims": keep})

    def reshape(self, *shape):
        shape = self._empty().reshape(shape).shape
        return self.apply("RESHAPE", self._integers(shape), shape=shape)

    def flatten_as_keras(self):
        """Join all axes but the last, by a shape that the model computes."""
        graph, rank = self.formula.graph, len(self.shape)

        def integers(op, inputs, *shape, **options):
            return graph.op(op, inputs, Tensor(f"s{len(graph.tensors)}", shape, "int32"), **options)

        sizes = integers(
            "SHAPE", [self.index], rank, ShapeOptions={"OutType": tflite.TensorType.INT32}
        )
        first, last = (
            integers("GATHER", [sizes, self._integers(axes).index], *np.shape(axes))
            for axes in (range(rank - 1), rank - 1)
        )
        rows = integers("REDUCE_PROD", [first, self._integers(0).index], ReducerOptions={})
        packed = integers("PACK", [rows, last], 2, PackOptions={"ValuesCount": 2})
        return self.apply(
            "RESHAPE",
            Term(self.formula, packed, (2,)),
            shape=(np.prod(self.shape[:-1]), self.shape[-1]),
        )

    def transpose(self, *axes):
        shape = [self.shape[axis] for axis in axes]
        return self.apply("TRANSPOSE", self._integers(axes), shape=shape)

    def broadcast(self, *shape):
        return self.apply("BROADCAST_TO", self._integers(shape), shape=shape, version=2)

    def slice(self, starts, ends, steps):
        shape = self._empty()[tuple(map(slice, starts, ends, steps))].shape
        bounds = map(self._integers, (starts, ends, steps))
        return self.apply("STRIDED_SLICE", *bounds, shape=shape, StridedSliceOptions={})

    def pad(self, *amounts, filler=None):
        shape = np.pad(self._empty(), amounts).shape
        if filler is None:
            return self.apply("PAD", self._integers(amounts), shape=shape)
        fill = self.formula.constant(filler)
        return self.apply("PADV2", self._integers(amounts), fill, shape=shape)

    def dense(self, units):
        operands = self.formula.dense_weights(units, self.shape[-1]), self.formula.weights(units)
        shape, options = (*self.shape[:-1], units), {"KeepNumDims": True}
        return self.apply("FULLY_CONNECTED", *operands, shape=shape, FullyConnectedOptions=options)

    def convolve(self, units, window, stride=1, padding=SAME):
        """Without a number of units, it is depthwise."""
        channels = self.shape[-1]
        weights = self.formula.weights(units or 1, window, window, channels)
        operands = weights, self.formula.weights(units or channels)
        options = {"StrideH": stride, "StrideW": stride, "Padding": padding}
        shape = self._slid(window, stride, padding, units or channels)
        if units:
            return self.apply("CONV_2D", *operands, shape=shape, Conv2DOptions=options)
        options["DepthMultiplier"] = 1
        return self.apply(
            "DEPTHWISE_CONV_2D", *operands, shape=shape, DepthwiseConv2DOptions=options
        )

    def max_pool(self, window, stride):
        options = {"FilterHeight": window, "FilterWidth": window, "Padding": VALID}
        options |= {"StrideH": stride, "StrideW": stride}
        shape = self._slid(window, stride, VALID, self.shape[-1])
        return self.apply("MAX_POOL_2D", shape=shape, Pool2DOptions=options)

    def _slid(self, window, stride, padding, channels):
        lost = 0 if padding == SAME else window - 1
        return self.shape[0], *(-(-(side - lost) // stride) for side in self.shape[1:3]), channels

    def _integers(self, values):
        return self.formula.constant(values, np.int32)

    def _empty(self):
        return np.zeros(self.shape, np.int8)
