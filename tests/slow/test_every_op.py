"""`ops: all` compiles every kernel, and runs models that its recipe never named."""

import json
from pathlib import Path

import numpy as np
import pytest

from builder.formats.op_list import find_op_list
from builder.toolchain.runtime_tables import slim_kernels
from builder.verify.audit.archive import read_archive
from helpers import build, run, write_recipe
from model_writer import Graph, Tensor, write_model

pytestmark = pytest.mark.usefixtures("project", "image")

SHAPE = (2, 4)


def write_one_node(op, *constants, tensor_type="float32", result_shape=SHAPE, **options):
    graph = Graph()
    inputs = [graph.input(Tensor("x", SHAPE, tensor_type)), *map(graph.constant, constants)]
    graph.op(op, inputs, Tensor("y", result_shape, tensor_type), **options)
    path = Path(f"{op}_{tensor_type}.tflite")
    path.write_bytes(write_model([graph]))
    return path


def write_unforeseen_models():
    return [
        # XNNPACK takes these two.
        write_one_node("FLOOR"),
        write_one_node("SQUARED_DIFFERENCE", np.ones(SHAPE, np.float32)),
        # These run on kernels that are never trimmed.
        write_one_node("CUMSUM", np.array(1, np.int32), CumsumOptions={}),
        write_one_node("TILE", np.array([2, 1], np.int32), result_shape=(4, 4)),
        # These run on trimmable kernels, the second with a type that no example has.
        write_one_node("GELU", GeluOptions={}),
        write_one_node("ADD", np.ones(SHAPE, np.int64), tensor_type="int64", AddOptions={}),
    ]


def test_a_runtime_with_every_op_runs_unforeseen_models():
    manifest = build(write_recipe("runtime: {ops: all}", artifacts="c_library: {archs: aarch64}"))
    library = Path(manifest["folder"], manifest["artifacts"][0]["path"])
    listed = find_op_list(read_archive(library, ""))
    assert {op.name for op in listed.ops} == slim_kernels().keys()

    models = write_unforeseen_models()
    report = run("verify", library, "--json", *(f"--model={model}" for model in models))
    checks = json.loads(report.stdout)["checks"]
    comparisons = [check for check in checks if check["name"].startswith("outputs")]
    for model in models:
        statuses = {check["status"] for check in comparisons if model.name in check["name"]}
        assert statuses == {"passed"}, model
