"""Gives a model shapes that it refuses, corrects them, and prints what each call did.

Each of the model's signatures adds a constant of four values to its input `x`. That of
`unusable` starts with a shape that does not fit.
"""

import numpy as np
from tflite_runtime.interpreter import Interpreter


def call(interpreter, signature, *shape):
    runner = interpreter.get_signature_runner(signature)
    try:
        (sums,) = runner(x=np.ones(shape, np.float32)).values()
    except RuntimeError as error:
        return "refused" if "broadcast" in str(error) else str(error)
    assert np.array_equal(sums, np.ones(shape) + np.arange(4))
    # Python lists only the nodes of the first subgraph.
    is_delegated = interpreter._get_ops_details()[-1]["op_name"] == "DELEGATE"
    return "delegated" if is_delegated else "built-in"


GOOD, BAD = (2, 4), (2, 3)
for shapes in ([GOOD, BAD, GOOD], [BAD, BAD, GOOD, BAD, (3, 4)]):
    interpreter = Interpreter("model")
    print(*(call(interpreter, "usable", *shape) for shape in shapes))
print(call(interpreter, "unusable", *GOOD))
