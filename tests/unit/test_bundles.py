"""A MediaPipe bundle is accepted wherever a model is."""

import io
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml

from builder.models import bundle, mapped_file
from builder.support.digests import file_digest
from builder.support.errors import InputError
from builder.support.units import MIB
from builder.workflows.plan import plan_recipe
from fake_artifacts import aar
from fuzz.containers import deflated_zeros, write_zip
from helpers import ROOT, one_op_model, write_recipe

NAMES = ["hand.task/palm.tflite", "hand.task/inner.task/tanh.tflite", "hand.task/inner.task/MODEL"]
RELEASED_OP_LIST = "META-INF/tflite-builder-ops.json"


def stored_zip(members, method=zipfile.ZIP_STORED):
    """As MediaPipe does, store the members uncompressed, after two bytes of padding."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return bytes(2) + content.getvalue()


def model_of(op):
    return one_op_model(f"{op}.tflite", op).read_bytes()


def nested(depth):
    content = stored_zip({"a.tflite": model_of("ABS")})
    for _ in range(depth - 1):
        content = stored_zip({"inner.task": content})
    return content


@pytest.fixture(autouse=True)
def _hand_task(project):
    inner = stored_zip({"tanh.tflite": model_of("TANH"), "MODEL": model_of("NEG")})
    members = {
        "palm.tflite": model_of("ABS"),
        "inner.task": inner,
        "labels.txt": b"left right",
        "__MACOSX/._palm.tflite": b"Finder",
    }
    Path("hand.task").write_bytes(stored_zip(members))


def planned(models):
    return plan_recipe(write_recipe(models=models)).runtime.models


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("hand.task", NAMES),
        ("*.task", NAMES),
        ("hand.task/inner.task", NAMES[1:]),
        ("h*.task/inner.task/tanh.tflite", NAMES[1:2]),
    ],
)
def test_a_path_names_the_same_models_in_every_command(cli, path, names):
    def plan_names(*arguments):
        return [model["name"] for model in cli("plan", "--json", *arguments).json["models"]]

    assert [model["path"] for model in cli("inspect", "--json", path).json["models"]] == names
    assert plan_names(write_recipe(models=f"'{path}'")) == names
    assert plan_names("--input_models", path) == names
    assert cli("init", path).code == 0
    assert plan_names("recipe.yaml") == names


def test_init_names_the_bundle_and_not_each_model(cli):
    recipe = yaml.safe_load(cli("init", "hand.task", "--out", "-").out)
    assert (recipe["name"], recipe["models"]) == ("hand", ["hand.task"])


def test_check_answers_for_each_model(cli):
    op_list = (ROOT / "tests/released/4235a2b/op-lists/jar" / RELEASED_OP_LIST).read_bytes()
    Path("a.aar").write_bytes(aar(files={RELEASED_OP_LIST: op_list}).content)
    answers = cli("check", "--json", "a.aar", "hand.task").json["models"]
    alone = cli("check", "--json", "a.aar", "ABS.tflite", "TANH.tflite", "NEG.tflite").json
    assert [answer["path"] for answer in answers] == NAMES
    assert [answer["missing"] for answer in answers] == [one["missing"] for one in alone["models"]]


def test_each_model_has_its_own_bytes_digest_and_options():
    np.savez("palm.npz", x=np.ones((1, 4)), y=np.ones((1, 4)))
    models = planned(
        "[hand.task, {path: hand.task/palm.tflite, test_data: palm.npz},"
        " {path: hand.task/inner.task, tolerance: 0.25}]"
    )
    assert [model.name for model in models] == NAMES
    assert [bool(model.test_data) for model in models] == [True, False, False]
    assert [model.tolerance for model in models] == [None, 0.25, 0.25]
    files = [Path(f"{op}.tflite") for op in ("ABS", "TANH", "NEG")]
    assert [model.content() for model in models] == [file.read_bytes() for file in files]
    assert [model.sha256 for model in models] == list(map(file_digest, files))


def test_bundles_of_one_name_are_told_apart_and_a_link_is_no_second_bundle():
    Path("old.task").mkdir()
    Path("old.task/hand.task").write_bytes(Path("hand.task").read_bytes())
    Path("link.task").symlink_to("hand.task")
    paths = [NAMES[0], f"old.task/{NAMES[0]}", "link.task/palm.tflite"]
    assert [model.name for model in planned(paths)] == paths[:2]


def test_a_single_model_may_have_the_suffix():
    Path("web.task").write_bytes(model_of("ABS"))
    assert [model.name for model in planned("web.task")] == ["web.task"]


@pytest.mark.parametrize("members", [{"palm.tflite": b"other"}, {"other.tflite": b""}])
def test_a_bundle_that_changes_after_the_plan_is_noticed(members):
    (model,) = planned(NAMES[0])
    Path("hand.task").write_bytes(stored_zip(members))
    with pytest.raises(InputError, match=r"hand\.task has changed"):
        model.content()


def test_a_misspelled_member_gets_a_suggestion(cli):
    result = cli("plan", write_recipe(models="hand.task/plam.tflite"))
    assert "hand.task holds no model plam.tflite" in result.err
    assert "Did you mean palm.tflite?" in result.err


BAD_BUNDLES = {
    "b.task is empty": lambda: b"",
    "b.task is a Git LFS pointer": lambda: b"version https://git-lfs.github.com/spec/v1",
    "b.task is not a MediaPipe bundle": lambda: b"some other kind of file",
    "b.task is a truncated or corrupt bundle": lambda: nested(1)[:-30],
    "no .tflite model in it": lambda: stored_zip({"labels.txt": b"cat"}),
    "b.task is a bundle with no": lambda: stored_zip({}),
    "'a.tflite' cannot be unpacked": lambda: nested(1).replace(b"TFL3", b"TFL4"),
    "b.task/a.tflite is empty": lambda: stored_zip({"a.tflite": b""}),
    "b.task/a.tflite is truncated": lambda: stored_zip({"a.tflite": model_of("ABS")[:60]}),
    "b.task/c.task is a truncated": lambda: stored_zip({"c.task": nested(1)[:-30]}),
    "unusable name '../a.tflite'": lambda: stored_zip({"../a.tflite": model_of("ABS")}),
    "unusable name '/a.tflite'": lambda: write_zip({"/a.tflite": model_of("ABS")}),
    "two models named c.task/a.tflite": lambda: stored_zip(
        {"c.task": nested(1), "c.task/a.tflite": model_of("ABS")}
    ),
    "two files of one name": lambda: write_zip({"1.txt": b"", "2.txt": b""}).replace(
        b"2.t", b"1.t"
    ),
    "compressed in a way": lambda: stored_zip({"a.tflite": model_of("ABS")}, zipfile.ZIP_LZMA),
    "more than 4 deep": lambda: nested(5),
    "more than 256 files": lambda: stored_zip(dict.fromkeys(map(str, range(257)), b"")),
    "unpacks to more than 512 MiB": lambda: write_zip(
        {f"{number}.tflite": deflated_zeros(8) for number in range(65)}
    ),
}


@pytest.mark.parametrize("message", BAD_BUNDLES)
def test_a_bad_bundle_is_explained_once(cli, message):
    Path("b.task").write_bytes(BAD_BUNDLES[message]())
    recipe = write_recipe(models="[b.task, b.task/a.tflite]")
    for result in (cli("inspect", "b.task"), cli("plan", recipe)):
        assert (result.code, result.err.count(message)) == (2, 1), result.err


def test_four_levels_are_read(cli):
    Path("b.task").write_bytes(nested(4))
    assert [model.content() for model in planned("b.task")] == [model_of("ABS")]


@pytest.mark.parametrize(
    ("module", "limit", "value", "message"),
    [
        (bundle, "MAX_UNPACKED", 3 * MIB, "unpacks to more than 3 MiB"),
        (bundle, "MAX_FILES", 5, "more than 5 files"),
        (mapped_file, "MAX_PORTS", 3, "b.task has more than 3 inputs and outputs"),
    ],
)
def test_inner_bundles_share_the_limits(cli, monkeypatch, module, limit, value, message):
    monkeypatch.setattr(module, limit, value)
    inner = write_zip({"a.tflite": model_of("ABS"), "padding": deflated_zeros(2)})
    Path("b.task").write_bytes(stored_zip({"1.task": inner}))
    assert cli("inspect", "b.task").code == 0
    Path("b.task").write_bytes(stored_zip({"1.task": inner, "2.task": inner}))
    assert message in cli("inspect", "b.task").err


def test_nothing_is_left_behind(project, tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    recipe = write_recipe(models="hand.task")
    before = set(project.iterdir())
    assert all(model.content() for model in plan_recipe(recipe).runtime.models)
    assert set(project.iterdir()) == before
    assert not list(scratch.iterdir())


def test_a_bundle_of_keras_exports_under_another_suffix_is_no_keras_model(cli):
    Path("pair.zip").write_bytes(stored_zip({"keras_cnn.tflite": model_of("ABS")})[2:])
    assert "end a MediaPipe bundle's name in .task" in cli("inspect", "pair.zip").err
