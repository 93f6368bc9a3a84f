"""`plan` and `check` go by what a node holds, and not by its op's version."""

import json
from pathlib import Path

import pytest

from builder.artifacts.runtime_files import op_list_json
from builder.compile.job import Binary
from builder.formats.op_list import FILENAME
from builder.models.reader import read_model
from builder.planning.trimming.kernels import our_files, trimmed_files
from builder.support.folders import NATIVE
from builder.toolchain.forms import ON_TRUST
from builder.toolchain.model_format import OP_CODES
from builder.toolchain.platforms import PLATFORMS
from builder.toolchain.runtime_tables import (
    OUR_KERNELS_FOLDER,
    compiled_kernel,
    our_kernels,
    slim_kernels,
    stock_kernels,
)
from builder.workflows.plan import plan_recipe
from fake_artifacts import zip_bytes
from helpers import dense_model, one_op_model, write_recipe
from stages import prepared

pytestmark = pytest.mark.usefixtures("project")


def selection_for(*lines, models):
    return plan_recipe(write_recipe(*lines, models=models)).runtime.selection


def artifact_for(*lines, models, change=lambda listed: None):
    build = prepared(write_recipe(*lines, models=models))
    listed = json.loads(op_list_json(build, [Binary(PLATFORMS["linux-aarch64"], "c")]))
    change(listed)
    Path("a.jar").write_bytes(zip_bytes({f"META-INF/{FILENAME}": json.dumps(listed).encode()}))
    return "a.jar"


def missing(cli, artifact, model):
    return cli("check", artifact, model, "--json").json["models"][0]["missing"]


def test_the_reader_sees_how_weights_are_stored():
    for weights, encoding in {"float": "plain", "channel": "channel", "block": "block"}.items():
        ((node,),) = [op.traits for op in read_model(dense_model(weights)).ops]
        assert (node.inputs[1].encoding, node.inputs[2]) == (encoding, None)
    assert read_model(Path("block.tflite")).quantized


def test_a_node_that_the_tree_runs_gets_no_kernel_of_ours():
    selection = selection_for(models=dense_model("float"))
    assert [kernel.is_ours for kernel in selection.kernels] == [False]
    assert our_files(selection) == {}


@pytest.mark.parametrize("weights", ["channel", "block"])
def test_newer_weights_get_our_kernel_alone(weights):
    selection = selection_for(models=dense_model(weights))
    assert [kernel.is_ours for kernel in selection.kernels] == [True]
    assert not any("int16" in types for types in our_files(selection).values())


def test_our_kernels_types_do_not_widen_the_trees():
    selection = selection_for(models=f"[{dense_model('float')}, {dense_model('channel')}]")
    assert selection.op_names == ["FULLY_CONNECTED"]
    assert "int8" not in trimmed_files(selection)["kernels/fully_connected.cc"].kept


def test_a_node_that_no_kernel_runs_is_named_with_a_remedy(cli):
    result = cli("plan", write_recipe(models=dense_model("text")))
    assert result.code == 2
    message = " ".join(result.err.split())
    assert "FULLY_CONNECTED from (float32, string, none) to (float32)" in message
    assert "Export the model" in message


def test_check_goes_by_the_forms_that_the_artifact_lists(cli):
    artifact = artifact_for("runtime: {ops: all}", models=dense_model("float"))
    assert missing(cli, artifact, dense_model("block")) == []
    assert missing(cli, artifact, dense_model("text")) == [
        "FULLY_CONNECTED from (float32, string, none) to (float32)"
    ]


def test_an_artifact_that_lists_no_forms_holds_only_the_trees_kernels(cli):
    def as_first_released(listed):
        for op in listed["ops"]:
            del op["forms"]

    all_ops = "runtime: {ops: all}"
    artifact = artifact_for(all_ops, models=dense_model("float"), change=as_first_released)
    assert missing(cli, artifact, "float.tflite") == []
    assert missing(cli, artifact, dense_model("block")) == [
        "FULLY_CONNECTED from (float32, blockwise int4, none) to (float32)"
    ]


def test_a_form_that_cannot_be_read_is_a_clear_error(cli):
    def damage(listed):
        listed["ops"][0]["forms"] = ["float32 => float32"]

    result = cli("check", artifact_for(models=dense_model("float"), change=damage), "float.tflite")
    assert result.code == 2
    assert "from a later release" in " ".join(result.err.split())


def test_an_extra_op_is_ready_for_weights_of_the_extra_types(cli):
    room = "runtime: {extra_ops: FULLY_CONNECTED, extra_types: int8}"
    artifact = artifact_for(room, models=one_op_model("m.tflite", "FLOOR"))
    assert missing(cli, artifact, dense_model("channel")) == []
    assert missing(cli, artifact, dense_model("block")) != []


@pytest.mark.parametrize(("patched", "code"), [("fully_connected", 0), ("add", 2)])
def test_a_kernel_that_the_recipe_patches_is_taken_on_trust(cli, patched, code):
    path = f"tensorflow/lite/kernels/{patched}.cc"
    Path("k.patch").write_text(f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-old\n+new\n")
    recipe = write_recipe("source: {patches: k.patch}", models=dense_model("text"))
    assert cli("plan", recipe).code == code


def test_the_upstream_workspace_refuses_what_needs_our_kernels(cli):
    upstream = "source: {workspace: upstream}"
    result = cli("plan", write_recipe(upstream, models=dense_model("block")))
    assert result.code == 2
    assert "Only the slim workspace adds that" in " ".join(result.err.split())

    selection = selection_for(f"{upstream}\nruntime: {{ops: all}}", models=dense_model("float"))
    assert list(selection.kernels) == [stock_kernels()[op] for op in sorted(stock_kernels())]


def test_every_kernel_states_its_forms():
    kernels = [kernel for kernels in slim_kernels().values() for kernel in kernels]
    assert [kernel.op for kernel in kernels if kernel.forms == ON_TRUST] == []


def test_each_kernel_of_ours_names_a_real_op_and_every_source_is_named():
    assert [k.op for k in our_kernels() if k.custom == (k.op in OP_CODES)] == []
    named = {
        source
        for kernel in [*our_kernels(), compiled_kernel("FlexAny")]
        for source in kernel.our_sources
    }
    present = {f"{path.parent.name}/{path.name}" for path in OUR_KERNELS_FOLDER.glob("*/*.cc")}
    assert named == {source for source in present if not source.startswith("support/")}


def test_the_runtime_names_the_newer_ops_as_the_host_does():
    table = (NATIVE / "slim/runtime/newer_schema.cc").read_text().partition("kNewerOpNames")[2]
    in_runtime = table.partition("};")[0].split('"')[1::2]
    first = OP_CODES["RIGHT_SHIFT"] + 1
    assert [OP_CODES[name] for name in in_runtime] == list(range(first, len(OP_CODES)))


@pytest.mark.parametrize(
    ("weights", "shown"), [("channel", "(per-channel int8)"), ("block", "(blockwise int4)")]
)
def test_inspect_names_how_weights_are_quantised(cli, weights, shown):
    assert shown in cli("inspect", dense_model(weights)).out
