"""Today's code opens the files that the release wrote.

The recipe from `init` and the op lists are opened in test_json.py: see plan-init and check-*.
"""

from pathlib import Path

from helpers import git
from released.release import FIRST_NIGHT, MAVEN_MODULE, RELEASE, SECOND_NIGHT, read_json
from released.samples import make_fork


def text_of(path):
    return Path(path).read_text("utf-8")


def test_the_lock_file_holds_the_build_to_its_commit(cli, monkeypatch):
    make_fork(monkeypatch)
    lock = text_of("fork.yaml.lock")
    assert git("fork", "rev-parse", "HEAD") in lock

    # The branch moves on to a tree that is refused, so the exit code tells which commit was read.
    git("fork", "rm", "tensorflow/tensorflow.bzl")
    git("fork", "commit", "--message=Remove the version")
    assert cli("build fork.yaml").code == 3  # it gets as far as the engine
    assert text_of("fork.yaml.lock") == lock
    assert cli("build fork.yaml --update-lock").code == 2


def test_a_build_that_fails_leaves_the_output_folder_alone(cli):
    def files_in(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    assert cli("build bell.yaml --no-cache").code == 3
    assert files_in(Path("dist")) == files_in(RELEASE / "project/dist")


def test_pin_works_in_the_store(cli):
    assert cli("pin store/hub/latest").code == 0
    page = text_of("store/index.html")
    assert f"{FIRST_NIGHT}</a> (pinned)" in page  # porch's, which the release pinned
    assert f"{SECOND_NIGHT}</a> (pinned)" in page

    assert cli(f"pin store/porch/{FIRST_NIGHT} --remove").code == 0
    assert f"{FIRST_NIGHT}</a> (pinned)" not in text_of("store/index.html")


def test_a_new_index_page_shows_the_released_nights(cli):
    Path("store/index.html").unlink()
    cli("pin store/hub/latest")
    page = text_of("store/index.html")
    for product in ("hub", "porch"):
        for version in (FIRST_NIGHT, SECOND_NIGHT):
            assert f'href="{product}/{version}/report.html"' in page
    assert "ops added: LOGISTIC" in page  # this comes from the second night's record


def test_retention_spares_the_pinned_build_and_updates_the_indexes(cli):
    Path("store/porch/simple/tflite-runtime/index.html").unlink()
    # The builds fail for want of an engine, but old builds are retired before that.
    assert cli("nightly products --keep 1 --no-cache").code == 3

    assert Path(f"store/porch/{FIRST_NIGHT}").is_dir()
    pip_index = text_of("store/porch/simple/tflite-runtime/index.html")
    for version in (FIRST_NIGHT, SECOND_NIGHT):
        (wheel,) = read_json(f"store/porch/{version}/manifest.json")["artifacts"]
        assert f"#sha256={wheel['sha256']}" in pip_index

    assert not Path(f"store/hub/{FIRST_NIGHT}").exists()
    assert not Path(f"store/{MAVEN_MODULE}/{FIRST_NIGHT}").exists()
    maven_index = text_of(f"store/{MAVEN_MODULE}/maven-metadata.xml")
    assert FIRST_NIGHT not in maven_index
    assert SECOND_NIGHT in maven_index
