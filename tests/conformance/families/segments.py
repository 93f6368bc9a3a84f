"""Ops that gather rows into segments, look them up by key, or fill in sparse tensors."""

from itertools import product

import numpy as np
import tflite

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, constant, fed, result


@cases("SEGMENT_SUM")
def sorted_segments(op, draw):
    def summed(name, source, ids):
        shape = (ids.values.max(initial=-1) + 1, *source.shape[1:])
        return one_op(op, name, [source, ids], [source.like(shape)])

    for kind in KINDS:
        yield summed(kind, draw(kind, (5, 3)), constant([0, 0, 1, 2, 2]))
    for shape in [(4,), (4, 1, 2, 3, 2), (4, 0)]:
        yield summed(f"{shape}", draw("float32", shape), fed([0, 1, 1, 1]))
    yield summed("no rows", draw("float32", (0, 3)), fed([]))
    yield summed("unsorted", draw("float32", (3,)), fed([1, 0, 1])).but(invalid="ids must ascend")


@cases(*(f"UNSORTED_SEGMENT_{name}" for name in ("SUM", "PROD", "MAX", "MIN")))
def unsorted_segments(op, draw):
    def reduced(name, source, ids, count):
        shape = (count.values.item(), *source.shape[len(ids.shape) :])
        return one_op(op, name, [source, ids, count], [source.like(shape)]).but(
            exact=op.endswith(("MAX", "MIN"))
        )

    for kind in KINDS:
        yield reduced(kind, draw(kind, (5, 3)), constant([2, 0, 1, 2, 0]), constant(3))
    for kind in ("float32", "int32"):
        yield reduced(f"{kind}, gaps", draw(kind, (4, 3)), fed([3, -1, 0, 3]), fed([5]))
    yield reduced("ids of rank 2", draw("float32", (2, 2, 1, 5)), fed([[1, 0], [0, 0]]), fed(2))
    yield reduced("no rows", draw("float32", (0, 3)), fed([]), fed(2))
    beyond = reduced("id 2 of 2", draw("float32", (2,)), fed([0, 2]), fed(2))
    yield beyond.but(invalid="an id is out of range")


@cases("SPARSE_TO_DENSE")
def scattered(op, draw):
    def dense(name, kind, indices, shape, value_shape, version=None):
        values = draw(kind, value_shape)
        inputs, outputs = [indices, shape, values, draw(kind, ())], [values.like(shape.values)]
        return one_op(op, name, inputs, outputs, version, SparseToDenseOptions={})

    versions = {"int64": Version(2, "int64")}
    versions |= dict.fromkeys(("qint8", "quint8"), Version(3, "int8 and uint8"))
    points = [[0, 1], [1, 0], [2, 3]]
    for kind in KINDS:
        yield dense(kind, kind, fed(points), constant([3, 4]), (3,), versions.get(kind))
    yield dense("int64 indices", "float32", fed(points, "int64"), fed([3, 4], "int64"), (3,))
    yield dense("one value for all", "float32", fed([1, 4, 5]), fed([7]), ())
    yield dense("one index", "float32", fed(2), constant([5]), ())
    yield dense("rank 4", "float32", fed([[1, 0, 2, 1]]), constant([2, 1, 3, 2]), (1,))
    outside = dense("index 5 of 5", "float32", fed([1, 5]), constant([5]), (2,))
    yield outside.but(invalid="an index is out of range")
    too_few = dense("two values for three", "float32", fed([0, 1, 2]), constant([5]), (2,))
    yield too_few.but(invalid="values are missing")
    yield dense("no indices", "float32", fed(np.zeros((0, 2), np.int32)), constant([2, 2]), (0,))


@cases("DENSIFY")
def densified(op, draw):
    def densify(name, kind, shape, *layout):
        values = draw(kind, shape).values
        values[..., :4][::2] = 0
        values[1] = 0
        source = fed(values, kind)
        return one_op(op, name, [source.sparse(*layout)], [source.like()]).but(expected=[values])

    for kind in KINDS:
        if kind != "string":
            yield densify(kind, kind, (4, 8))
    for kind, block in product(("float32", "float16", "qint8"), [(1, 4), (2, 2)]):
        yield densify(f"{kind} in blocks of {block}", kind, (6, 12), block)
    for index_type in ("uint8", "uint16"):
        yield densify(f"{index_type} indices", "float32", (3, 1, 2, 7), (), index_type)


@cases("HASHTABLE_LOOKUP")
def keyed_rows(op, draw):
    def lookup(name, sought, rows, keys=(-11, 0, 7, 1234)):
        found = np.zeros((len(sought), *rows.shape[1:]), rows.values.dtype)
        if rows.tensor.type == "string":
            found.fill(b"")
        for position, key in enumerate(sought):
            if key in keys:
                found[position] = rows.values[keys.index(key)]
        hits = np.isin(sought, keys).astype(np.uint8)
        outputs = [rows.like(found.shape), result("uint8", hits.shape)]
        case = one_op(op, name, [fed(sought), constant(keys), rows], outputs)
        return case.but(expected=[found, hits])

    for kind in KINDS:
        yield lookup(
            kind, [1234, -292, -11, 0, 0], draw(kind, (4,) if kind == "string" else (4, 6))
        )
    yield lookup("rank 4", [7, 8], draw("float32", (4, 2, 1, 3)).constant())
    yield lookup("nothing sought", [], draw("float32", (4, 3)))
    yield lookup("int4 rows that share a byte", [7, 1, -11], draw("int4", (4, 3)))
    far_apart = (-(2**31), -5, 2**30, 2**31 - 1)
    yield lookup("keys far apart", far_apart, draw("float32", (4, 3)), far_apart)


@cases("EMBEDDING_LOOKUP_SPARSE")
def combined_rows(op, draw):
    def combined(name, table, combiner="SUM", ids=(1, 3, 0)):
        places = fed([[0, 0], [2, 0], [2, 1]])
        inputs = [fed(ids), places, fed([3, 2]), draw("float32", (3,), 0.5, 2), table]
        options = {"Combiner": getattr(tflite.CombinerType, combiner)}
        outputs = [result("float32", (3, *table.shape[1:]))]
        return one_op(op, name, inputs, outputs, EmbeddingLookupSparseOptions=options)

    for kind in KINDS:
        case = combined(kind, draw(kind, (4, 6)).constant())
        yield case if kind == "float32" else case.but(undefined="it reads any table as float32")
    for combiner in ("SUM", "MEAN", "SQRTN"):
        yield combined(combiner, draw("float32", (4, 3, 5)), combiner)
    beyond = combined("row 4 of 4", draw("float32", (4, 3)), ids=(0, 4, 1))
    yield beyond.but(invalid="an id is out of range")
