"""Quantising, dequantising, and looking up embeddings."""

from dataclasses import replace

import numpy as np

from conformance.case import Case, Version, cases, one_op, place
from conformance.operands import KINDS, fed, result
from conformance.weighted import real, weights
from model_writer import ABSENT, Graph, Tensor

BLOCK_TYPES = ("int2", "int4", "uint4", "int8", "uint8", "int16")
ANY_SHAPE = "blocks of any shape"


@cases("QUANTIZE")
def from_floats(op, draw):
    versions = {
        "float32 to uint8/tensor": Version(1, "uint8"),
        "float32 to int16/tensor": Version(2, "int16"),
        "float32 to int8/channel": Version(3, "a scale for each channel"),
        "float32 to int4/tensor": Version(4, "int4"),
        "float32 to uint4/tensor": Version(5, "uint4"),
        "float16 to int8/tensor": Version(6, "float16"),
    }
    layouts = [
        f"{name}/{each}" for name in ("int8", "uint8", "int16") for each in ("tensor", "channel")
    ]
    for kind in ("float32", "float16"):
        for layout in (*layouts, "int4/tensor", "uint4/tensor", "int2/tensor"):
            name = f"{kind} to {layout}"
            answer = weights(draw, layout, (3, 5, 7), axis=1, zero_points=True).like()
            yield one_op(op, name, [draw(kind, (3, 5, 7), -1, 1)], [answer], versions.get(name))
        for shape in ((), (0, 3)):
            name = f"{kind}{list(shape)}"
            yield one_op(op, name, [draw(kind, shape)], [result("qint8", shape)])
    yield one_op(op, "bfloat16", [draw("bfloat16", (3,))], [result("qint8", (3,))])


@cases("QUANTIZE")
def between_integers(op, draw):
    scales = {"qint8": 0.03, "quint8": 0.04, "qint16": 0.0002, "qint32": 0.00001}
    for kind, scale in scales.items():
        source = draw(kind, (3, 37), -300_000, 300_000, scale=scale)
        for other, other_scale in scales.items():
            answer = result(other, (3, 37), scale=other_scale * 1.3)
            yield one_op(op, f"{kind} to {other}", [source], [answer])


def dequantized(name, source, version=None):
    case = one_op("DEQUANTIZE", name, [source], [result("float32", source.shape)], version)
    return case.but(tolerance=1e-6)


@cases("DEQUANTIZE")
def to_floats(op, draw):
    versions = {
        "uint8/tensor": Version(1, "uint8"),
        "int8/tensor": Version(2, "int8"),
        "int16/tensor": Version(3, "int16"),
        "int8/channel": Version(5, "a scale for each channel"),
        "int4/channel": Version(6, "int4"),
        "int2/channel": Version(7, "int2"),
        "uint4/channel": Version(8, "uint4"),
    }
    for type_name in BLOCK_TYPES:
        for layout in (f"{type_name}/tensor", f"{type_name}/channel"):
            source = weights(draw, layout, (3, 5, 7), 1, zero_points=type_name != "int16")
            case = dequantized(layout, source.constant(False), versions.get(layout))
            yield case.but(expected=[real(source).astype("float32")])
    yield dequantized("float16", draw("float16", (3, 5)), Version(3, "float16"))
    for kind in ("bfloat16", "float8_e4m3fn", "float8_e5m2", "qint32"):
        yield dequantized(kind, draw(kind, (3, 5)))
    for kind, shape in (("qint8", ()), ("qint8", (0, 3)), ("qint4", (0, 3))):
        yield dequantized(f"{kind}{list(shape)}", draw(kind, shape))
    yield dequantized("qint4[]", draw("qint4", ()).constant())
    for layout in ("float16", "int8/channel", "int4/channel"):
        yield dequantized(f"constant {layout}", weights(draw, layout, (3, 5), axis=1))
    for layout in ("int8/tensor", "int4/channel"):
        source = weights(draw, layout, (3, 5), zero_points=True)
        case = one_op(op, f"{layout} to float16", [source], [result("float16", (3, 5))])
        yield case.but(expected=[real(source).astype("float16")])


@cases("DEQUANTIZE")
def from_blocks(op, draw):
    scale_types = ("float16", "bfloat16", "float32") * 2
    for type_name, scale_type in zip(BLOCK_TYPES, scale_types, strict=True):
        source = weights(draw, f"{type_name}/block", (3, 4, 7), 0, True, (2, 1, 3), scale_type)
        name = f"{type_name} in blocks, scaled by {scale_type}"
        yield dequantized(name, source, Version(10, ANY_SHAPE))
    source = weights(draw, "int4/block", (3, 64), block=32)
    yield dequantized("int4 in blocks of 32", source).but(expected=[real(source).astype("float32")])
    axes = source.in_blocks(np.ones(3, "float32"), size=0, axes=[0])
    yield dequantized("several axes", axes)
    nothing = replace(source, block_layout={"size": 0})
    yield dequantized("blocks of no size", nothing).but(invalid="its blocks have no size")


@cases("DEQUANTIZE")
def weights_of_float_layers(op, draw):
    """XNNPACK's delegate converts constant weights by itself, and must not misread newer ones."""
    kernels = {
        layout: weights(draw, layout, (5, 64), zero_points="/" in layout, block=(1, 32))
        for layout in ("float16", "int8/channel", "int8/block", "int4/channel", "int4/block")
    }
    kernels["int8/block with a stray scale"] = kernels["int8/block"].changed(scale=1.0)
    kernels["sparse float16"] = kernels["float16"].sparse()

    for name, kernel in kernels.items():
        # XNNPACK runs the dense layer and not the matrix product.
        for users in (["FULLY_CONNECTED"], ["FULLY_CONNECTED", "BATCH_MATMUL"], ["BATCH_MATMUL"]):
            graph, source = Graph(), draw("float32", (3, 64))
            rows, stored = place(graph, source), place(graph, kernel)
            if kernel.tensor.sparsity:
                stored = graph.op("DENSIFY", [stored], kernel.like().tensor)
            version = Version(4, "sparse weights") if kernel.tensor.sparsity else None
            floats = graph.op(op, [stored], Tensor("floats", (5, 64)), 4 if version else 1)
            graph.outputs = [_multiply(graph, user, rows, floats) for user in users]
            title = f"{name} for {' and '.join(users)}"
            yield Case(op, title, [graph], [[source.values]] * 2, version, tolerance=1e-5)


def _multiply(graph, op, rows, floats):
    answer = Tensor(op.lower(), (3, 5))
    if op == "BATCH_MATMUL":
        return graph.op(op, [rows, floats], answer, BatchMatMulOptions={"AdjY": True})
    return graph.op(op, [rows, floats, ABSENT], answer)


@cases("DEQUANTIZE")
def constants_of_several_graphs(op, draw):
    """XNNPACK reads an addend in every run, so its delegate must keep those of each graph."""

    def adding(graph, source):
        stored = place(graph, weights(draw, "float16", (4, 8)))
        addend = graph.op(op, [stored], Tensor("addend", (4, 8)), 3)
        return graph.op("ADD", [source, addend], Tensor("sum", (4, 8)), AddOptions={})

    source, choice = draw("float32", (4, 8)), fed([True], "bool")
    main, *branches = graphs = Graph(), Graph(), Graph()
    for branch in branches:
        branch.outputs = [adding(branch, place(branch, source))]
    inputs = [place(main, choice), adding(main, place(main, source))]
    options = {"ThenSubgraphIndex": 1, "ElseSubgraphIndex": 2}
    main.outputs = [main.op("IF", inputs, Tensor("result", (4, 8)), IfOptions=options)]
    calls = [[np.array([is_first]), source.values] for is_first in (True, False)]
    yield Case(op, "float16 constants of three graphs", graphs, calls, tolerance=1e-6)


def lookup(name, table, kind="float32", version=None, ids=(3, 0, 4, 3)):
    """With no kind, the entries are copied."""
    shape = (len(ids), *table.shape[1:])
    answer = result(kind, shape) if kind else table.like(shape)
    case = one_op("EMBEDDING_LOOKUP", name, [fed(ids), table], [answer], version)
    if any(not 0 <= each < table.shape[0] for each in ids):
        return case.but(invalid="an id is outside the table")
    if kind is None:
        return case.but(exact=True, expected=[table.values[list(ids)]])
    return case.but(expected=[real(table)[list(ids)].astype(kind)], tolerance=1e-3)


@cases("EMBEDDING_LOOKUP")
def copied_entries(op, draw):
    for kind in KINDS:
        version = Version(1, "float32") if kind == "float32" else None
        yield lookup(kind, draw(kind, (5, 3, 4)).constant(), None, version)


@cases("EMBEDDING_LOOKUP")
def quantized_entries(op, draw):
    versions = {
        "int8/tensor": Version(3, "int8 for floats"),
        "int4/channel": Version(4, "int4, and a scale for each entry"),
        "int2/channel": Version(5, "int2"),
    }
    for layout in ("int8/tensor", "int8/channel", "int4/tensor", "int4/channel", "int2/channel"):
        table = weights(draw, layout, (5, 2, 4))
        yield lookup(f"{layout} to float32", table, version=versions.get(layout))
        yield lookup(f"{layout} to float16", table, "float16")
    for type_name in ("int4", "int2"):
        table = weights(draw, f"{type_name}/block", (5, 64), block=32)
        yield lookup(f"{type_name} in blocks of 32", table)
    for type_name in BLOCK_TYPES:
        table = weights(draw, f"{type_name}/block", (5, 2, 7), 0, True, (2, 1, 3))
        yield lookup(f"{type_name} in blocks", table, version=Version(6, ANY_SHAPE))

    # The first converters stored int8 values under the name uint8.
    table = draw("quint8", (5, 4), zero_point=0).constant()
    yield lookup("uint8 to float32", table, version=Version(2, "uint8 for floats")).but(
        expected=None
    )
    for axis in (0, 1):
        table = weights(draw, "int8/channel", (5, 4), axis, zero_points=True)
        yield lookup(f"zero points along axis {axis}", table)
    yield lookup("entries that share a byte", weights(draw, "int4/channel", (5, 7)))
    for layout in ("float32", "int4/channel"):
        table = weights(draw, layout, (5, 4))
        for ids in ((), (5,), (-1,)):
            yield lookup(f"{layout} at {list(ids)}", table, ids=ids)
