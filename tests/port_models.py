"""Models that only hand their input back, so that any runtime can run them."""

from pathlib import Path

from model_writer import Graph, Tensor, write_model

NUMBERS_THAT_JAVA_LACKS = (
    *("float16", "float64", "uint16", "uint32", "uint64", "complex64", "complex128"),
    *("bfloat16", "float8_e4m3fn", "float8_e5m2", "int2", "int4", "uint4"),
)


def passing_graph(type_name, signature="pass"):
    """Its nine values do not fill the last byte of a packed type."""
    graph = Graph(signature)
    graph.outputs = [graph.input(Tensor("x", (3, 3), type_name))]
    return graph


def passing_model(type_name):
    path = Path(f"{type_name}.tflite")
    path.write_bytes(write_model([passing_graph(type_name)]))
    return path
