"""Git sources are tested against local repositories."""

import codecs
import subprocess
import tarfile
from pathlib import Path

import pytest

from builder.prepare.sources.resolve import ndk_release, resolve_tree
from builder.recipe.patches import read_patch
from builder.support.errors import InputError, SetupError
from builder.support.progress import Progress
from builder.workflows.plan import read_recipe
from helpers import git, write_recipe

pytestmark = pytest.mark.usefixtures("project")
PATCH = "--- a/note.txt\n+++ b/note.txt\n@@ -1 +1 @@\n-{old}\n+patched\n"


def commit(note, version="2.14.1"):
    """Commit a tiny TensorFlow tree to "my fork". Its note tells the commits apart."""
    files = {
        "note.txt": f"{note}\n",
        ".bazelversion": "6.1.0\n# a comment\n",
        ".gitattributes": "note.txt export-ignore\n",
        "tensorflow/tensorflow.bzl": f'VERSION = "{version}"\n',
    }
    Path("my fork/tensorflow").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        Path("my fork", name).write_text(text)
    git("my fork", "init", "--initial-branch=vendor")
    git("my fork", "add", ".")
    git("my fork", "commit", "--message", note)
    return git("my fork", "rev-parse", "HEAD")


def resolve(source, *, update_lock=False):
    recipe = write_recipe(f"source: {{{source}}}")
    return resolve_tree(read_recipe(recipe).source, recipe, Progress(), update_lock=update_lock)


def note_in(tree):
    tree.write_archive(Path("tree.tar"))
    with tarfile.open("tree.tar") as archive:
        return archive.extractfile("note.txt").read().decode().strip()


@pytest.mark.parametrize("kind", ["branch", "tag", "commit", "short commit"])
def test_each_kind_of_ref_resolves_to_a_commit(kind):
    first = commit("first")
    git("my fork", "branch", "stable")
    git("my fork", "tag", "--annotate", "--message=tag", "2.10")
    commit("second")
    ref = {"branch": "stable", "tag": "2.10", "commit": first, "short commit": first[:9]}[kind]
    tree = resolve(f"git: my fork, ref: {ref}")
    assert (tree.commit, note_in(tree)) == (first, "first")
    assert (tree.version, tree.bazel) == ("2.14.1", "6.1.0")
    assert first in Path("demo.yaml.lock").read_text()


def test_the_lock_holds_when_the_branch_moves(monkeypatch):
    first = commit("first")
    resolve("git: my fork, ref: vendor")
    second = commit("second")
    monkeypatch.setenv("TFLITE_BUILDER_STATE", "a teammate's machine")
    assert resolve("git: my fork, ref: vendor").commit == first
    assert resolve("git: my fork, ref: vendor", update_lock=True).commit == second
    assert second in Path("demo.yaml.lock").read_text()


def test_a_locked_commit_needs_no_network():
    first = commit("first")
    resolve("git: my fork")
    Path("my fork").rename("gone")
    assert resolve("git: my fork").commit == first
    with pytest.raises(SetupError, match="Cannot fetch my fork"):
        resolve("git: my fork", update_lock=True)


def test_an_unknown_ref_is_named():
    commit("first")
    with pytest.raises(InputError, match="has no branch, tag or commit nope"):
        resolve("git: my fork, ref: nope")


def test_a_damaged_lock_says_how_to_write_it_again():
    commit("first")
    Path("demo.yaml.lock").write_text("<<<<<<< HEAD")
    with pytest.raises(InputError, match="--update-lock"):
        resolve("git: my fork")


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_a_checkout_is_patched_as_it_is_on_disk_and_left_unchanged(newline, encoding):
    commit("first")
    Path("my fork/note.txt").write_text("edited\n")
    Path("fix.patch").write_text(PATCH.format(old="edited"), encoding, newline=newline)
    before = subprocess.check_output(["find", "my fork", "-printf", "%p %T@\n"])
    assert note_in(resolve("path: my fork, patches: fix.patch")) == "patched"
    assert subprocess.check_output(["find", "my fork", "-printf", "%p %T@\n"]) == before


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_a_patch_keeps_the_bytes_of_the_files_that_it_changes(mark):
    content = b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-caf\xe9\r\n+caf\xc3\xa9\r\n"
    Path("fix.patch").write_bytes(mark + content)
    assert read_patch(Path("fix.patch")) == content


def test_a_patch_that_fails_is_refused_before_the_engine(cli):
    commit("first")
    Path("fix.patch").write_text(PATCH.format(old="something else"))
    result = cli("build", write_recipe("source: {git: my fork, patches: fix.patch}"))
    assert result.code == 2
    assert "fix.patch does not apply: patch failed: note.txt:1" in result.err


def test_an_unknown_release_can_have_its_versions_stated():
    commit("first", version="2.99.0")
    recipe = write_recipe("source: {git: my fork}")
    with pytest.raises(InputError, match=r"(?s)TensorFlow 2.99.*ndk: r25b"):
        ndk_release(resolve("git: my fork"), read_recipe(recipe).source)
    tree = resolve("git: my fork, bazel: 7.4.1, ndk: R27c")
    assert (tree.bazel, ndk_release(tree, read_recipe(recipe).source)) == ("7.4.1", "r27c")
    with pytest.raises(InputError, match=r"pinned dependencies fit TensorFlow 2\.14"):
        resolve("git: my fork, dependencies: pinned")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("git: --upload-pack=x", "is not a git address"),
        ("git: 'ext::sh'", "is not a git address"),
        ("git: a, ref: --all", "is not a git ref"),
        ("ref: v1", "ref is given without git"),
    ],
)
def test_a_source_is_never_an_option_for_git(cli, source, message):
    result = cli("plan", write_recipe(f"source: {{{source}}}"))
    assert result.code == 2
    assert message in result.err
