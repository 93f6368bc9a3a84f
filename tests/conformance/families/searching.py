"""Ops that sort, search or count, and whose results are mostly positions."""

from itertools import product

import numpy as np
import tflite

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, constant, fed, result


@cases("TOPK_V2")
def largest(op, draw):
    def top(name, source, count, index_type="int32"):
        shape = (*source.shape[:-1], count.values.item())
        types = (source.tensor.type, count.tensor.type, index_type)
        version = Version(2, "int8") if source.tensor.type == "int8" else None
        version = Version(3, "int16") if "int16" in types else version
        outputs = [source.like(shape), result(index_type, shape)]
        return one_op(op, name, [source, count], outputs, version)

    for kind in KINDS:
        yield top(kind, draw(kind, (2, 9)), constant(3))
    for shape, count in [((37,), 37), ((2, 1, 2, 3, 5), 1), ((3, 4), 0), ((0, 4), 2)]:
        yield top(f"{count} of {shape}", draw("float32", shape), fed(count))
    yield top("ties", draw("int32", (3, 40), 0, 3), constant(25))
    yield top("an int16 count", draw("float32", (2, 9)), constant(4, "int16"))
    yield top("int16 positions", draw("float32", (2, 9)), constant(4), "int16")
    with_nan = fed([1, np.nan, 3, 2, np.nan, 0, -np.inf], "float32")
    yield top("NaN", with_nan, constant(6))
    long_row = fed(np.arange(2**15 + 1, dtype=np.float32))
    yield top("past int16", long_row, constant(1), "int16").but(invalid="the position does not fit")
    yield top("5 of 4", draw("float32", (4,)), fed(5)).but(invalid="there are too few values")


@cases("UNIQUE")
def distinct(op, draw):
    def unique(name, source, index_type="int32"):
        outputs = [source.like(), result(index_type, source.shape)]
        options = {"IdxOutType": getattr(tflite.TensorType, index_type.upper())}
        return one_op(op, name, [source], outputs, UniqueOptions=options)

    for kind in KINDS:
        drawn = draw(kind, (5,))
        yield unique(kind, fed(drawn.values[[0, 1, 0, 2, 3, 3, 1, 4]], kind))
    for size in (0, 1, 67):
        yield unique(f"{size} values, int64 positions", draw("int32", (size,), 0, 9), "int64")


@cases("WHERE")
def true_positions(op, draw):
    def where(name, source):
        version = None if source.tensor.type == "bool" else Version(2, "numbers as the condition")
        return one_op(op, name, [source], [result("int64", (1, len(source.shape)))], version)

    for kind in KINDS:
        values = draw(kind, (3, 5)).values
        if kind != "string":
            values[::2, 1::2] = 0
        yield where(kind, fed(values, kind))
    for shape in [(19,), (2, 1, 3, 2, 1, 2), (0, 3)]:
        yield where(f"{shape}", draw("bool", shape))
    yield where("a scalar", draw("bool", ())).but(invalid="a scalar has no positions")
    yield where("constant", draw("bool", (3, 4)).constant())
    yield where("all false", fed(np.zeros((2, 3), bool)))


@cases("BUCKETIZE")
def buckets(op, draw):
    def bucketize(name, source, boundaries=(-2.5, 0, 1, 3)):
        outputs = [result("int32", source.shape)]
        return one_op(op, name, [source], outputs, BucketizeOptions={"Boundaries": boundaries})

    for kind in KINDS:
        yield bucketize(kind, draw(kind, (3, 7), -4, 4))
    for shape in [(), (2, 1, 2, 1, 2, 3), (0, 2)]:
        yield bucketize(f"{shape}", draw("float32", shape))
    yield bucketize("no boundaries", draw("float32", (4,)), ())


@cases("RANGE")
def ranges(op, draw):
    def counting(name, kind, *bounds, is_constant=False):
        inputs = [fed(bound, kind).constant(is_constant) for bound in bounds]
        version = Version(2, "int64") if kind == "int64" else None
        return one_op(op, name, inputs, [result(kind, (1,))], version)

    for kind in KINDS:
        if kind != "string":
            yield counting(kind, kind, *np.array([0, 7, 1]).astype(kind.removeprefix("q")))
    for kind, bounds in product(("int32", "int64", "float32"), [(9, -4, -3), (5, 5, 1)]):
        yield counting(f"{kind} {bounds}", kind, *bounds, is_constant=True)
    yield counting("fractions", "float32", -1.25, 3.1, 0.3)
    yield counting("past 32 bits", "int64", 2**40, 2**42, 2**39)
    yield counting("a step of 0", "int32", 0, 3, 0).but(invalid="it would never end")


@cases("NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5")
def suppression(op, draw):
    def suppress(name, kind="float32", boxes=23, limit=8, sigma=0.0, is_constant=True):
        inputs = [draw(kind, (boxes, 4), 0, 1), draw(kind, (boxes,), 0, 1)]
        inputs += [fed(limit).constant(is_constant), fed(0.3, "float32"), fed(0.2, "float32")]
        outputs = [result("int32", (limit,)), result("int32")]
        if op.endswith("V5"):
            inputs.append(fed(sigma, "float32"))
            outputs.insert(1, result("float32", (limit,)))
        return one_op(op, name, inputs, outputs)

    for kind in KINDS:
        yield suppress(kind, kind)
    yield suppress("room to spare", limit=40, is_constant=False)
    yield suppress("no room", limit=0)
    yield suppress("no boxes", boxes=0)
    if op.endswith("V5"):
        yield suppress("soft", sigma=0.5)


@cases("TFLite_Detection_PostProcess")
def detections(op, draw):
    def detect(name, kind="float32", regular=True, boxes=30, classes=3, limit=5):
        options = {"max_detections": limit, "max_classes_per_detection": 1, "num_classes": classes}
        options |= {"use_regular_nms": regular, "detections_per_class": 4}
        options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.5}
        options |= {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
        positive = (140, 170) if kind == "quint8" else (0.2, 1) if "float" in kind else (1, 1)
        # Equal scores could come in any order, so no two are equal where the type allows that.
        ranks = draw.random.permutation(boxes * (classes + 1)).reshape(1, boxes, classes + 1)
        scores = draw(kind, ranks.shape) if kind != "quint8" else fed(ranks + 120, kind)
        inputs = [draw(kind, (1, boxes, 4)), scores, draw(kind, (boxes, 4), *positive).constant()]
        shapes = [(1, limit, 4), (1, limit), (1, limit), (1,)]
        outputs = [result("float32", shape) for shape in shapes]
        return one_op(op, name, inputs, outputs, CustomOptions=options)

    for kind in KINDS:
        undefined = "it multiplies everything by a scale of 0" if kind == "uint8" else None
        yield detect(kind, kind).but(undefined=undefined)
    for kind in ("float32", "quint8"):
        yield detect(f"{kind}, fast", kind, regular=False)
    yield detect("room to spare", boxes=3, classes=1, limit=9)
