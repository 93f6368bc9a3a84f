"""Ops that take each value from one of two tensors."""

import numpy as np

from conformance.case import Version, cases
from conformance.families.moving import BOTH_KERNELS, added_by, moved, refused
from conformance.operands import KINDS


@cases("SELECT", "SELECT_V2")
def selected(op, draw):
    def select(name, kind, shapes, version=None):
        condition = draw("bool", shapes[0])
        chosen, other = (draw(kind, shape) for shape in shapes[1:])
        mask = condition.values
        if op == "SELECT" and mask.ndim == 1:
            mask = mask.reshape(-1, *[1] * (len(chosen.shape) - 1))
        expected = np.where(mask, chosen.values, other.values)
        return moved(op, name, [condition, chosen, other], chosen, expected, version=version)

    versions = added_by(qint8=2, uint32=4) if op == "SELECT" else added_by(uint32=2)
    for kind in KINDS:
        yield select(kind, kind, [(3, 5)] * 3, versions.get(kind))
    odd_shapes = [[()] * 3, [(2, 0)] * 3, [(), (2, 3), (2, 3)], [(2, 1, 2, 3, 1, 2, 3)] * 3]
    if op == "SELECT":
        yield select("rank 5", "float32", [(2, 1, 2, 3, 2)] * 3, Version(3, "rank 5"))
        odd_shapes += [[(4,), (4, 3, 2), (4, 3, 2)]]
    else:
        odd_shapes += [[(3, 1), (2, 1, 4), ()], [(1, 1), (), (1,)], [(1,), (0, 1), (3,)]]
        odd_shapes += [[(2, 1, 1, 3, 1), (2, 1, 2), (2,)], [(2, 1, 2, 1, 3, 1), (2, 1, 2), (2,)]]
    for kind in BOTH_KERNELS:
        for shapes in odd_shapes:
            yield select(f"{kind}, {shapes}", kind, shapes)
        yield refused(
            select(kind, kind, [(2, 3)] * 3), "the shapes do not fit", 2, np.zeros((2, 4))
        )
