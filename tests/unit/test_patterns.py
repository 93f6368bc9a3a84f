import glob
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.support import patterns
from builder.support.errors import InputError
from builder.support.patterns import FileSearch
from helpers import one_op_model, write_recipe

PARTS = ["**", "*", "?", "a", "b", "link", ".*", ".", "[ab]", "[!a]*", "*.tflite", "gone"]


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("tree")
    for folder in (".", "a", "a/b", "a/.hidden", "b", "b/a-b"):
        (root / folder).mkdir(exist_ok=True)
        (root / folder / "m.tflite").touch()
        (root / folder / ".m.tflite").touch()
    (root / "link").symlink_to("a")
    (root / "b/link").symlink_to("../a/b")
    (root / "gone").symlink_to("nowhere")
    return root


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=4), st.booleans(), st.booleans())
def test_the_matches_are_those_of_the_standard_library(tree, parts, is_absolute, folders_only):
    pattern = "/".join([str(tree)] * is_absolute + parts + [""] * folders_only)
    found = glob.glob(pattern, root_dir=tree, recursive=True)  # noqa: PTH207
    # Before Python 3.11.9, `**` also matches below something that is no folder.
    expected = {tree / name for name in found if not name.endswith("/") or (tree / name).is_dir()}
    assert FileSearch().matches(pattern, tree) == sorted(expected, key=str)


@pytest.fixture
def loops(project):
    Path("models/deep").mkdir(parents=True)
    one_op_model("models/deep/m.tflite", "TANH")
    for name, target in {"a": ".", "b": ".", "deep/up": "..", "knot": "knot"}.items():
        Path("models", name).symlink_to(target)


@pytest.mark.usefixtures("loops")
@pytest.mark.parametrize("pattern", ["models/**/*.tflite", "models/" + "**/" * 30 + "m.tflite"])
def test_links_that_loop_are_not_followed_round(cli, pattern):
    planned = cli("plan", write_recipe(models=pattern), "--json")
    assert (planned.code, len(planned.json["models"])) == (0, 1)


@pytest.mark.usefixtures("loops")
def test_the_command_line_lists_a_model_in_a_loop_once(cli):
    listed = cli("inspect", "models/**/*.tflite", "--json").json["models"]
    assert [model["path"] for model in listed] == ["models/deep/m.tflite"]


@pytest.mark.usefixtures("loops")
@pytest.mark.parametrize("command", ["plan", "inspect"])
def test_a_pattern_with_exponential_work_is_refused(cli, monkeypatch, command):
    monkeypatch.setattr(patterns, "MAX_FOLDERS", 1000)
    pattern = "models/" + "*/" * 30 + "m.tflite"
    result = cli(command, write_recipe(models=pattern) if command == "plan" else pattern)
    assert result.code == 2
    assert "more than 1,000 folders" in result.err
    assert "Start the pattern" in result.err


def test_the_patterns_of_a_search_share_its_limit(tree, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_MATCHES", 5)
    search = FileSearch()
    assert len(search.matches("*/m.tflite", tree)) == 3
    with pytest.raises(InputError, match="match more than 5 files"):
        search.matches("*/m.tflite", tree)


def test_many_stars_in_a_name_do_not_backtrack(tmp_path):
    (tmp_path / ("a" * 200)).touch()
    assert FileSearch().matches("*a" * 60 + "b", tmp_path) == []
