"""A model outside the selection runs right or is refused, as predicted. Sizes and times follow."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

from builder.artifacts.kinds import kind_named
from builder.formats.op_list import find_op_list
from builder.support.progress import Progress
from builder.verify.audit.archive import read_archive
from builder.verify.compatibility import missing_for
from builder.verify.proof.prover import Prover
from builder.verify.proof.runners import ProofSite
from builder.workflows.plan import plan_recipe
from helpers import build, run, write_recipe
from model_writer import Graph, Tensor, write_model

pytestmark = pytest.mark.usefixtures("project", "image")


# These are ops of the float example, and others that share their files.
ZOO_OPTIONS = {
    "ADD": {"AddOptions": {}},
    "MEAN": {"ReducerOptions": {}},
    "SUM": {"ReducerOptions": {}},
    "SOFTMAX": {"SoftmaxOptions": {"Beta": 1.0}},
}
WITHOUT_SYMBOLS = "Strings, unwind tables, relocations and headers"


def write_zoo():
    """Write a model of each op in each type that the op has."""
    Path("zoo").mkdir()
    for op in ZOO_OPTIONS:
        types = ["float32", "int8", "uint8"]
        if op != "SOFTMAX":
            types += ["int32", "int64"]
        for type_name in types:
            Path(f"zoo/{op}_{type_name}.tflite").write_bytes(zoo_model(op, type_name))


def zoo_model(op, type_name):
    scale = 1 / 256 if type_name in ("int8", "uint8") else None
    zero_point = -128 if type_name == "int8" else 0
    graph = Graph()
    image = graph.input(Tensor("x", (1, 4, 4, 8), type_name, scale, zero_point))
    axes = graph.constant(np.array([1, 2], np.int32))
    inputs = {
        "ADD": [image, image],
        "MEAN": [image, axes],
        "SUM": [image, axes],
        "SOFTMAX": [image],
    }
    shape = (1, 8) if op in ("MEAN", "SUM") else (1, 4, 4, 8)
    graph.op(op, inputs[op], Tensor("y", shape, type_name, scale, zero_point), **ZOO_OPTIONS[op])
    return write_model([graph])


def build_float_example(runtime=""):
    """Return the wheel's path and its record in the manifest."""
    manifest = build(write_recipe(f"runtime: {{{runtime}}}", models="person_float.tflite"))
    (record,) = manifest["artifacts"]
    return Path(manifest["folder"], record["path"]), record


@pytest.mark.parametrize(("runtime", "int8_runs"), [("", False), ("extra_types: int8", True)])
def test_check_predicts_every_outcome(engine, image, runtime, int8_runs):
    wheel, _ = build_float_example(runtime)
    members = read_archive(wheel, wheel.name)
    write_zoo()
    models = plan_recipe(write_recipe(models="[zoo/*.tflite, person_int8.tflite]")).runtime.models
    runner = kind_named("wheel").runners(wheel, members, ProofSite(engine.facts.arch))[0]
    runs = Prover(engine, image, Progress()).run(models, [runner])
    (outcomes,) = runs.outcomes

    op_list = find_op_list(members)
    predicted = {model.name: not list(missing_for(model.summary, op_list)) for model in models}
    ran = {
        model.name: outcome.results is not None
        for model, outcome in zip(models, outcomes, strict=True)
    }
    assert ran == predicted
    assert ran["person_int8.tflite"] == int8_runs
    assert not ran["ADD_uint8.tflite"]
    assert not any(outcome.crashed for outcome in outcomes)

    failed = [check for check in runs.checks(models, outcomes, "") if check.status == "failed"]
    assert [check for check in failed if check.name.startswith("outputs of")] == []


def test_the_size_breakdown_agrees_with_the_librarys_sections():
    wheel, record = build_float_example()
    members = read_archive(wheel, wheel.name)
    (library,) = [content for name, content in members.items() if name.endswith(".so")]
    (sizes,) = record["sizes"]
    assert sizes["bytes"] == len(library)
    assert min(sizes["components"].values()) > 0
    assert 0 < sizes["ops"]["CONV_2D"] < sizes["models"]["person_float.tflite"] < sizes["bytes"]

    # The breakdown adds up symbols. The section headers measure the same bytes independently:
    # symbols must cover nearly all the code, and cannot cover more than the code and the data.
    elf = ELFFile(io.BytesIO(library))
    code_bytes = elf.get_section_by_name(".text").data_size
    code_and_data_bytes = sum(section.data_size for section in elf.iter_sections("SHT_PROGBITS"))
    symbol_bytes = sum(
        size for name, size in sizes["components"].items() if name != WITHOUT_SYMBOLS
    )
    assert 0.95 * code_bytes < symbol_bytes <= code_and_data_bytes


def test_a_build_over_its_size_budget_exits_5():
    recipe = write_recipe(artifacts="wheel: {python: 3.11, max_size: 50kB}")
    assert "over max_size" in run("build", recipe, expect=5).stderr


@pytest.mark.parametrize("flags", [[], ["--host=board"]], ids=["here", "over SSH"])
@pytest.mark.usefixtures("ssh_board")
def test_bench(flags):
    recipe = write_recipe(models="'*.tflite'")
    done = run("bench", recipe, "--json", "--seconds=0", "--threads=1,2", *flags)
    benchmark = json.loads(done.stdout)
    assert len(benchmark["timings"]) == 4 * 2  # Four signatures run on two thread counts.
    for timing in benchmark["timings"]:
        assert 0 < timing["median_ms"] <= timing["p90_ms"]
        assert timing["xnnpack_nodes"]["FULLY_CONNECTED"] == 1
        assert timing["slowest_ops"].items() <= timing["all_ops"].items()
        assert timing["slowest_ops"]
        # The engine's image has the stock runtime, and the board may or may not.
        if not flags:
            assert timing["stock_runtime"].startswith("ai-edge-litert ")
            assert timing["stock_median_ms"] > 0
    assert [pair["quantized_model"] for pair in benchmark["twins"]] == ["person_int8.tflite"] * 2
