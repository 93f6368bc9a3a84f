"""Products that are large enough to fill several tiles, panels and threads, and to leave a rest."""

from itertools import product

import tflite

from conformance.case import Case, cases, one_op, place
from conformance.families.dense import dense
from conformance.weighted import bias, result_for, weights
from model_writer import Graph, Tensor

PLAIN = [("float32", "float32"), ("qint8", "int8/channel")]


@cases("FULLY_CONNECTED")
def dense_layers(_, draw):
    hybrid = [("float32", layout) for layout in ("int8/channel", "int4/channel", "int4/block")]
    sizes = [(1, 70, 160), (3, 17, 96), (4, 33, 32), (29, 50, 224), (530, 270, 1024)]
    for (kind, layout), (rows, units, depth) in product(PLAIN + hybrid, sizes):
        kernel = weights(draw, layout, (units, depth), block=64 if depth % 64 == 0 else 32)
        name = f"{rows} rows of {kind} by {units} x {depth} of {layout}"
        yield dense(draw, name, draw(kind, (rows, depth)), kernel)


@cases("CONV_2D", "DEPTHWISE_CONV_2D")
def convolutions(op, draw):
    windows = [(1, 1, 1), (1, 2, 1), (3, 1, 1), (3, 2, 1), (5, 1, 1), (5, 2, 1), (3, 1, 2)]
    for (kind, layout), (window, stride, dilation), channels in product(PLAIN, windows, (3, 37)):
        is_depthwise = op == "DEPTHWISE_CONV_2D"
        units = channels if is_depthwise else 41
        source = draw(kind, (2, 13, 27, channels))
        shape = (1 if is_depthwise else units, window, window, channels)
        kernel = weights(draw, layout, shape, axis=3 if is_depthwise else 0)
        depth = kernel.values.size // units
        output = result_for(kind, (2, -(-13 // stride), -(-27 // stride), units), 3 * depth**0.5)
        options = {"StrideH": stride, "StrideW": stride, "Padding": tflite.Padding.SAME}
        options |= {"DilationHFactor": dilation, "DilationWFactor": dilation}
        table = (
            {"DepthwiseConv2DOptions": options | {"DepthMultiplier": 1}}
            if is_depthwise
            else {"Conv2DOptions": options}
        )
        offsets = bias(draw, "int32" if kind == "qint8" else "float32", source, kernel, units)
        name = (
            f"{channels} channels of {kind}, window {window}, stride {stride}, dilation {dilation}"
        )
        yield one_op(op, name, [source, kernel, offsets], [output], **table)


@cases("DEQUANTIZE")
def weights_that_the_model_dequantises(op, draw):
    for layout, rows in product(("int8/channel", "int8/tensor", "int4/channel"), (1, 9)):
        graph, source = Graph(), draw("float32", (rows, 64))
        stored = place(graph, weights(draw, layout, (21, 64)))
        floats = graph.op(op, [stored], Tensor("weights", (21, 64)), 7)
        operands = [place(graph, source), floats, place(graph, draw("float32", (21,)).constant())]
        graph.op("FULLY_CONNECTED", operands, Tensor("y", (rows, 21)), FullyConnectedOptions={})
        name = f"{layout} for a dense layer of {rows} rows"
        yield Case(op, name, [graph], [[source.values]] * 2, tolerance=1e-5)
