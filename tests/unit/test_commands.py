import shutil
from pathlib import Path

import pytest

from helpers import one_op_model, write_recipe


def test_init_writes_a_recipe_that_plans(cli):
    Path("my models").mkdir()
    awkward = shutil.copy("chime.tflite", "my models/Café #1: [new].tflite")
    assert cli("init", awkward, "person_int8.tflite").code == 0
    plan = cli("plan", "recipe.yaml", "--json").json
    assert plan["name"] == "Cafe-1-new"
    assert [model["name"] for model in plan["models"]] == [Path(awkward).name, "person_int8.tflite"]


def test_init_overwrites_nothing(cli):
    Path("recipe.yaml").write_text("mine")
    assert cli("init", "chime.tflite").code == 2
    assert Path("recipe.yaml").read_text() == "mine"


def test_plan(cli):
    recipe = write_recipe(
        "runtime: {extra_ops: GELU}", artifacts="wheel: {archs: [arm64, amd64], python: 3.10}"
    )
    plan = cli("plan", recipe, "--json", "--memory", "8g", "--cpus", "4").json
    assert plan["ops"] == ["FULLY_CONNECTED", "GELU", "LOGISTIC", "TANH"]
    assert plan["artifacts"] == [
        {
            "kind": "wheel",
            "archs": ["linux-aarch64", "linux-x86_64"],
            "package": "tflite_runtime",
            "python": ["3.10"],
        }
    ]
    assert (plan["workspace"], plan["memory"]["jobs"]) == ("slim", 4)


def test_inspect_reports_what_a_build_would_refuse(cli):
    model = cli("inspect", "--json", one_op_model("m.tflite", "FlexErf")).json["models"][0]
    assert (model["flex_ops"], model["custom_ops"], model["types"]) == (
        ["FlexErf"],
        [],
        ["float32"],
    )
    assert "FlexErf" in model["problems"][0]


def test_a_model_cannot_write_to_the_terminal(cli):
    assert "\x1b" not in cli("inspect", one_op_model("m.tflite", "\x1b]0;title\x07")).out


@pytest.mark.parametrize(
    "arguments",
    [
        ["build"],
        ["build", "missing.yaml"],
        ["build", "chime.tflite"],
        ["build", "demo.yaml", "--memory", "lots"],
        ["build", "demo.yaml", "--jobs", "0"],
        ["build", "demo.yaml", "--only", "jar"],
        ["build", "demo.yaml", "--out", "chime.tflite"],
        ["build", "demo.yaml", "copy.yaml"],
        ["plan", "."],
        ["frobnicate"],
    ],
    ids=" ".join,
)
def test_bad_usage_exits_2(cli, arguments):
    shutil.copy(write_recipe(), "copy.yaml")
    result = cli(*arguments)
    assert (result.code, result.out, result.err.count("error:")) == (2, "", 1)


@pytest.mark.parametrize("command", ["plan", "build"])
def test_too_little_memory_exits_4_with_no_engine(cli, command):
    result = cli(command, write_recipe(), "--memory", "256m", "--json")
    assert result.code == result.json["error"]["exit_code"] == 4
    assert "Raise --memory" in result.err


def test_a_flag_overrides_the_recipes_resources(cli):
    recipe = write_recipe("resources: {memory: 256m}")
    assert cli("plan", recipe).code == 4
    assert cli("plan", recipe, "--memory", "4g").code == 0


def test_no_engine_exits_3(cli):
    result = cli("build", write_recipe())
    assert (result.code, Path("dist").exists()) == (3, False)
    assert "No container engine answers" in result.err
    assert cli("doctor").code == 3


def test_an_unknown_context_is_not_taken_for_this_machine(cli, monkeypatch):
    monkeypatch.delenv("DOCKER_HOST")
    monkeypatch.setenv("DOCKER_CONTEXT", "nowhere")
    assert "'nowhere' cannot be found" in cli("build", write_recipe()).err


def test_a_bug_exits_70_with_a_log(cli, monkeypatch):
    monkeypatch.setattr("builder.cli.schema.json_schema", lambda _: 1 / 0)
    result = cli("schema")
    assert result.code == 70
    assert "ZeroDivisionError" in Path(result.err.split()[-1]).read_text()
