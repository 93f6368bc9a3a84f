"""A model outside the selection runs right or is refused, as predicted. And `bench`."""

import json
from pathlib import Path

import numpy as np
import pytest

from builder.artifacts.kinds import kind_named
from builder.formats.op_list import find_op_list
from builder.support.progress import Progress
from builder.verify.audit.archive import read_archive
from builder.verify.compatibility import missing_for
from builder.verify.proof.prover import Prover
from builder.workflows.plan import plan_recipe
from helpers import build, run, write_recipe
from model_writer import Graph, Tensor, write_model

pytestmark = pytest.mark.usefixtures("project", "image")


def write_zoo():
    """Ops of the float example, and others that share their files, in several types."""
    Path("zoo").mkdir()
    ops = {
        "ADD": {"AddOptions": {}},
        "MEAN": {"ReducerOptions": {}},
        "SUM": {"ReducerOptions": {}},
        "SOFTMAX": {"SoftmaxOptions": {"Beta": 1.0}},
    }
    for op, options in ops.items():
        for type_name in ("float32", "int8", "uint8", "int32", "int64"):
            quantized = type_name.endswith("8")
            if op == "SOFTMAX" and not quantized and type_name != "float32":
                continue
            graph, scale = Graph(), 1 / 256 if quantized else None
            zero_point = -128 if type_name == "int8" else 0
            x = graph.input(Tensor("x", (1, 4, 4, 8), type_name, scale, zero_point))
            axes = graph.constant(np.array([1, 2], np.int32))
            inputs = {"ADD": [x, x], "SOFTMAX": [x]}.get(op, [x, axes])
            shape = (1, 8) if axes in inputs else (1, 4, 4, 8)
            graph.op(op, inputs, Tensor("y", shape, type_name, scale, zero_point), **options)
            Path(f"zoo/{op}_{type_name}.tflite").write_bytes(write_model([graph]))


@pytest.mark.parametrize(("runtime", "int8_runs"), [("", False), ("extra_types: int8", True)])
def test_check_predicts_every_outcome(engine, image, runtime, int8_runs):
    manifest = build(write_recipe(f"runtime: {{{runtime}}}", models="person_float.tflite"))
    wheel = Path(manifest["folder"], manifest["artifacts"][0]["path"])
    members = read_archive(wheel, "")
    write_zoo()
    models = plan_recipe(write_recipe(models="[zoo/*.tflite, person_int8.tflite]")).runtime.models
    runner = kind_named("wheel").runners(wheel, members, engine.facts.arch)[0]
    runs = Prover(engine, image, Progress()).run(models, [runner])

    ran = {m.name: o.results is not None for m, o in zip(models, runs.outcomes[0], strict=True)}
    assert ran == {m.name: not list(missing_for(m.summary, find_op_list(members))) for m in models}
    assert (ran["person_int8.tflite"], ran["ADD_uint8.tflite"]) == (int8_runs, False)
    assert not any(outcome.crashed for outcome in runs.outcomes[0])
    compared = [c for c in runs.checks(models, runs.outcomes[0], "") if c.name.startswith("outp")]
    assert [check for check in compared if check.status == "failed"] == []

    (sizes,) = manifest["artifacts"][0]["sizes"]
    assert sum(sizes["components"].values()) == sizes["bytes"]
    assert min(sizes["components"].values()) > 0
    assert 0 < sizes["ops"]["CONV_2D"] < sizes["models"]["person_float.tflite"] < sizes["bytes"]


def test_a_build_over_its_size_budget_exits_5():
    recipe = write_recipe(artifacts="wheel: {python: 3.11, max_size: 50kB}")
    assert "over max_size" in run("build", recipe, expect=5).stderr


@pytest.mark.parametrize("flags", [[], ["--host=board"]], ids=["here", "over SSH"])
@pytest.mark.usefixtures("ssh_board")
def test_bench(flags):
    recipe = write_recipe(models="'*.tflite'")
    done = run("bench", recipe, "--json", "--seconds=0", "--threads=1,2", *flags)
    benchmark = json.loads(done.stdout)
    assert len(benchmark["timings"]) == 4 * 2  # signatures x thread counts
    for timing in benchmark["timings"]:
        assert 0 < timing["median_ms"] <= timing["p90_ms"]
        assert timing["xnnpack_nodes"]["FULLY_CONNECTED"] == 1
        assert timing["slowest_ops"]
    assert [twins["quantized_model"] for twins in benchmark["twins"]] == ["person_int8.tflite"] * 2
