"""Uses what ai-edge-litert 2.4.1 added to the interpreter. The stock package passes it too."""

from pathlib import Path

import ai_edge_litert
import ml_dtypes
import numpy as np
from ai_edge_litert.interpreter import Interpreter, InterpreterWithCustomOps


def refuses(function, *arguments):
    try:
        function(*arguments)
    except ValueError:
        return True
    return False


assert ai_edge_litert.__version__.partition("+")[0] == "2.4.1"

chime = InterpreterWithCustomOps(
    model_path=Path("chime.tflite"),
    experimental_default_delegate_latest_features=True,
    experimental_disable_delegate_node_fusion=True,
)
assert isinstance(chime, Interpreter)
assert chime.num_subgraphs() == 2
assert chime.get_tensor_details(subgraph_index=1)[0]["shape"].tolist() == [1, 4]
assert refuses(chime.get_tensor_details, 2)
assert chime._get_ops_details()[0]["result_types"] == [np.float32]
sound = chime.get_signature_runner("encode").get_input_details()["sound"]
assert sound["quantization_parameters"]["block_size"] == 0

blocks = Interpreter(model_content=Path("blocks.tflite").read_bytes())
blocks.allocate_tensors()
weights = blocks.get_tensor_details()[1]
assert weights["dtype"] == np.int8
assert weights["quantization_parameters"]["block_size"] == 32
assert weights["quantization_parameters"]["scales"].tolist() == [0.5, 2]
assert blocks.get_tensor(weights["index"]).tolist() == [[1, 2, -8, -1] * 8] * 2

for name, dtype, lowest, too_large in (
    ("float16", np.float16, -4, None),
    ("bfloat16", ml_dtypes.bfloat16, -4, None),
    ("float8_e5m2", np.int8, -4, None),
    ("int4", np.int8, -8, 8),
    ("uint4", np.uint8, 7, 16),
):
    passing = Interpreter(f"{name}.tflite")
    passing.allocate_tensors()
    assert passing.get_input_details()[0]["dtype"] == dtype
    values = np.arange(lowest, lowest + 9).reshape(3, 3).astype(dtype)
    passing.set_tensor(0, values)
    np.testing.assert_array_equal(passing.get_tensor(0), values, strict=True)
    assert refuses(passing.set_tensor, 0, values.astype(np.float32))
    assert not too_large or refuses(passing.set_tensor, 0, np.full((3, 3), too_large, dtype))
