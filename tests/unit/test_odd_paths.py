"""Wherever a path is taken, one that leads to no regular file gets a clear refusal."""

import os
import threading
from pathlib import Path

import pytest

from builder.planning import custom_ops
from builder.recipe import text_file
from fake_artifacts import jar
from helpers import write_recipe


def pipe(name):
    os.mkfifo(name)
    return name


def loop(name):
    Path(name).symlink_to(Path(name).name)
    return name


def device(name):
    Path(name).symlink_to("/dev/zero")
    return name


def long_name(name):
    return "n" * 300 + name


def planning(*extra, **keys):
    return ["plan", write_recipe(*extra, **keys)]


def custom_op(path):
    return planning(f"runtime: {{custom_ops: {{Op: {{sources: [{path}], register: R}}}}}}")


# Each use has the suffix of the file that it expects, and makes a command from the odd path.
USES = {
    "recipe": (".yaml", lambda path: ["plan", path]),
    "extends": (".yaml", lambda path: planning(f"extends: {path}")),
    "model": (".tflite", lambda path: planning(models=path)),
    "model by pattern": (".tflite", lambda path: planning(models=f"{path}*")),
    "Keras model": (".keras", lambda path: planning(models=path)),
    "test_data": (
        ".npz",
        lambda path: planning(models=f"{{path: chime.tflite, test_data: {path}}}"),
    ),
    "calibration": (".npz", lambda path: planning(models=f"{{path: g.pb, calibration: {path}}}")),
    "patch": (".patch", lambda path: planning(f"source: {{patches: [{path}]}}")),
    "source tree": ("", lambda path: planning(f"source: {{path: {path}}}")),
    "custom op": (".cc", custom_op),
    "inspect": (".tflite", lambda path: ["inspect", path]),
    "inspect a SavedModel": ("", lambda path: ["inspect", f"{path}/saved_model.pb"]),
    "init": (".h5", lambda path: ["init", path]),
    "init --out": ("", lambda path: ["init", "chime.tflite", "--out", f"{path}/r.yaml"]),
    "verify": (".whl", lambda path: ["verify", path]),
    "verify --model": (".tflite", lambda path: ["verify", "a.jar", "--model", path]),
    "check": (".aar", lambda path: ["check", path, "chime.tflite"]),
    "transform": (".pb", lambda path: ["transform", f"--in_graph={path}", *TRANSFORM_FLAGS]),
    "nightly": ("", lambda path: ["nightly", path]),
    "nightly --out": ("", lambda path: ["nightly", write_recipe().parent, "--out", path]),
    "build --out": ("", lambda path: ["build", write_recipe(), "--out", path]),
    "pin": ("", lambda path: ["pin", path]),
    "image load": (".tar", lambda path: ["image", "load", f"{path}/image.tar"]),
}
TRANSFORM_FLAGS = ["--out_graph=out.pb", "--transforms=fold_constants"]


@pytest.fixture(autouse=True)
def _files_and_little_patience(project, monkeypatch):
    Path("g.pb").write_bytes(b"graph")
    Path("a.jar").write_bytes(jar().content)
    monkeypatch.setattr(text_file, "_SECONDS_FOR_A_WRITER", 0.01)


@pytest.mark.parametrize("make_path", [pipe, loop, device, long_name])
@pytest.mark.parametrize("use", USES)
def test_an_odd_path_is_refused_by_name(cli, use, make_path):
    suffix, command_for = USES[use]
    path = make_path(f"odd{suffix}")
    result = cli(*command_for(path))
    assert result.code == 2, result.err
    assert path[:100] in result.err


@pytest.mark.parametrize(
    ("make_path", "cause"),
    [
        (pipe, "is a pipe"),
        (loop, "loop of symbolic links"),
        (device, "is a device"),
        (long_name, "too long a name"),
    ],
)
@pytest.mark.parametrize("command", ["inspect", "verify"])
def test_the_refusal_gives_the_cause(cli, command, make_path, cause):
    assert cause in cli(command, make_path("odd")).err


@pytest.mark.parametrize("make_path", [pipe, loop, device])
def test_an_odd_lock_file_is_refused(cli, make_path):
    Path("fork").mkdir()
    result = cli(
        "build", write_recipe("source: {git: fork}", name=Path(make_path("a.yaml.lock")).name[0])
    )
    assert (result.code, "a.yaml.lock" in result.err) == (2, True)


@pytest.mark.parametrize("make_path", [pipe, loop, device])
@pytest.mark.parametrize("inside", ["saved_model.pb", "variables/variables.index"])
def test_a_saved_model_with_an_odd_file_is_refused(cli, inside, make_path):
    Path("saved/variables").mkdir(parents=True)
    if inside != "saved_model.pb":
        Path("saved/saved_model.pb").write_bytes(b"graph")
    make_path(f"saved/{inside}")
    result = cli(*planning(models="saved"))
    assert (result.code, "saved" in result.err) == (2, True)


@pytest.mark.parametrize("make_path", [pipe, loop, device])
def test_an_odd_recipe_is_one_failed_product_of_a_night(cli, make_path):
    Path("products").mkdir()
    make_path("products/odd.yaml")
    Path("products/heir.yaml").write_text("extends: odd.yaml")
    Path("products/nul.yaml").write_text('extends: "a\\0"')
    failures = [
        product["error"] for product in cli("nightly", "products", "--json").json["products"]
    ]
    assert failures
    assert {failure["exit_code"] for failure in failures} == {2}


def piped_recipe():
    return f"name: piped\nartifacts: wheel\nmodels: {Path('chime.tflite').absolute()}\n"


def test_a_recipe_may_come_from_a_process_substitution(cli):
    reading, writing = os.pipe()
    os.write(writing, piped_recipe().encode())
    os.close(writing)
    assert cli("plan", f"/dev/fd/{reading}", "--json").json["name"] == "piped"
    os.close(reading)


def test_a_recipe_waits_for_a_writer_that_is_slow(cli):
    reading, writing = os.pipe()

    def write():
        os.write(writing, piped_recipe().encode())
        os.close(writing)

    threading.Timer(0.3, write).start()
    assert cli("plan", f"/dev/fd/{reading}", "--json").json["name"] == "piped"
    os.close(reading)


def test_a_header_that_includes_itself_through_links_is_refused(cli, monkeypatch):
    monkeypatch.setattr(custom_ops, "MAX_INCLUDES", 200)
    Path("a").symlink_to(".")
    Path("b").symlink_to(".")
    Path("op.h").write_text(f'#include "a/op.h"\n#include "b/op.h"\n#include "{"n" * 300}.h"\n')
    result = cli(*custom_op("op.h"))
    assert (result.code, "more than 200 includes" in result.err) == (2, True)
