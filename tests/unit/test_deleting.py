"""The product removes only what it can show that it made. Each test plants something else."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from builder.containers.caches import survey_caches
from builder.containers.engine.images import Image, UnnamedImage
from builder.containers.images.debian import ROOT_LABEL
from builder.containers.images.outdated import outdated_images
from builder.containers.images.toolchain import toolchain_tag
from builder.support.folders import state_folder
from builder.support.logs import KEPT_LOGS, new_log
from builder.support.progress import Progress
from helpers import write_recipe
from no_engine import stand_in_for_the_engine

OUT = Path("dist/demo/0.0.0")
STORE = Path("store")
BOTH = "{wheel: {python: 3.11}, jar: {}}"
USERS_FILES = ("SHA256SUMS.asc", ".notes", "symbols/linux-aarch64/crash.txt", "docs/deep/a.md")


@pytest.fixture(autouse=True)
def _recipe(project, monkeypatch):
    stand_in_for_the_engine(monkeypatch)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    write_recipe(artifacts=BOTH)


@pytest.fixture
def succeed(cli):
    def run(*arguments):
        result = cli(*arguments)
        assert result.code == 0, result.err
        return result

    return run


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"my {name}")


def planted(*names):
    return {name: f"my {name}".encode() for name in names}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def retrain():
    model = Path("chime.tflite")
    model.write_bytes(model.read_bytes() + bytes(4))


@pytest.mark.parametrize("lookalike", ["SHA256SUMS", "manifest.json", "report.html"])
def test_a_folder_with_a_file_named_like_ours_is_refused_by_name(cli, lookalike):
    plant(OUT, "thesis.tex", lookalike)
    result = cli("build", "demo.yaml")
    assert result.code == 2
    assert str(OUT) in result.err
    assert contents(OUT) == planted("thesis.tex", lookalike)


def test_the_output_of_a_later_release_is_refused(cli, succeed):
    succeed("build", "demo.yaml")
    manifest = json.loads((OUT / "manifest.json").read_text())
    (OUT / "manifest.json").write_text(json.dumps(manifest | {"format": 2}))
    before = contents(OUT)
    assert cli("build", "demo.yaml", "--no-cache").code == 2
    assert contents(OUT) == before


def test_a_rebuild_keeps_what_the_user_added_and_removes_what_it_no_longer_makes(succeed):
    succeed("build", "demo.yaml")
    plant(OUT, *USERS_FILES)
    (OUT / "empty").mkdir()
    (OUT / "newest.whl").symlink_to("nowhere")
    write_recipe(artifacts="c_library")
    succeed("build", "demo.yaml")

    assert planted(*USERS_FILES).items() <= contents(OUT).items()
    assert (OUT / "empty").is_dir()
    assert (OUT / "newest.whl").is_symlink()
    assert not [*OUT.glob("tflite_runtime*"), *OUT.glob("*.jar"), *OUT.glob("maven")]
    assert list(OUT.parent.iterdir()) == [OUT]


@pytest.mark.parametrize("name", ["demo-0.0.0.jar", "demo-0.0.0.jar/inside", "maven"])
def test_a_users_file_in_the_way_of_a_new_artifact_is_refused_by_name(cli, succeed, name):
    succeed("build", "demo.yaml", "--only", "wheel")
    plant(OUT, name)
    before = contents(OUT)
    result = cli("build", "demo.yaml")
    assert result.code == 2
    assert str(OUT / name.partition("/")[0]) in result.err
    assert contents(OUT) == before


def test_a_manifest_cannot_have_anything_outside_its_folder_deleted(succeed):
    succeed("build", "demo.yaml")
    plant(Path("elsewhere"), "a", "b", "c")
    (OUT / "door").symlink_to(Path("elsewhere").absolute())
    manifest = json.loads((OUT / "manifest.json").read_text())
    outside = ["../../../elsewhere/a", str(Path("elsewhere/b").absolute()), "door/c"]
    manifest["artifacts"][0]["companions"] |= dict.fromkeys(outside, "0" * 64)
    (OUT / "manifest.json").write_text(json.dumps(manifest))
    succeed("build", "demo.yaml")
    assert contents(Path("elsewhere")) == planted("a", "b", "c")


def test_an_output_folder_that_is_a_link_stays_one(succeed):
    Path("disk/builds").mkdir(parents=True)
    OUT.parent.mkdir(parents=True)
    OUT.symlink_to(Path("disk/builds").absolute())
    for _ in range(2):
        succeed("build", "demo.yaml", "--no-cache")
    assert OUT.is_symlink()
    assert Path("disk/builds/demo-0.0.0.jar").is_file()


def kill_at(step, folder):
    """Have this process killed at that change to the folder, counted from now."""
    changes = []

    def hook(event, arguments):
        if event in ("os.rename", "os.remove", "os.rmdir") and folder in str(arguments[0]):
            changes.append(event)
            if len(changes) > step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def survives(step, folder, action):
    """Run the action in a child, and tell whether it ended before that step."""
    child = os.fork()
    if child == 0:
        kill_at(step, folder)
        os._exit(action().code)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code == 0


def test_a_kill_at_any_step_of_a_rebuild_loses_nothing(cli, succeed):
    write_recipe()
    succeed("build", "demo.yaml")
    plant(OUT, *USERS_FILES)
    step = 0
    while not survives(step, "dist", lambda: cli("build", "demo.yaml", "--no-cache")):
        assert not succeed("build", "demo.yaml", "--json").json["builds"][0]["rebuilt"]
        assert planted(*USERS_FILES).items() <= contents(OUT).items()
        assert list(OUT.parent.iterdir()) == [OUT]
        step += 1
    assert step > 10


def nightly(succeed, *flags):
    (product,) = succeed("nightly", ".", "--json", *flags).json["products"]
    return product


def test_retention_leaves_the_users_files_where_they_were(succeed):
    first = nightly(succeed)["version"]
    module = STORE / "maven/local/tflite/demo-tflite-jvm"
    plant(STORE / "demo" / first, *USERS_FILES)
    plant(module, f"{first}/jar.asc", "maven-metadata.xml.asc")

    write_recipe()
    assert nightly(succeed, "--keep=1")["removed"] == [first]
    assert contents(STORE / "demo" / first) == planted(*USERS_FILES)
    assert contents(module) == planted(f"{first}/jar.asc", "maven-metadata.xml.asc")
    # What is left is no build, so it is neither listed nor removed again.
    assert nightly(succeed, "--keep=1")["removed"] == []
    assert first not in (STORE / "demo/simple/tflite-runtime/index.html").read_text()


def test_a_folder_that_is_only_named_like_a_build_is_neither_removed_nor_served(succeed):
    first = nightly(succeed)["version"]
    old, next_up = STORE / "demo/20200101.1-1.0", STORE / "demo" / first.replace(".1-", ".2-")
    for folder in (old, next_up):
        plant(folder, "SHA256SUMS", "manifest.json")
    retrain()
    newest = nightly(succeed, "--keep=1")["version"]
    assert contents(old) == contents(next_up) == planted("SHA256SUMS", "manifest.json")
    assert (STORE / "demo/latest").resolve().name == newest


def test_a_copy_of_latest_is_replaced_only_if_all_of_it_is_ours(cli, succeed):
    first = nightly(succeed)["version"]
    latest = STORE / "demo/latest"
    latest.unlink()
    shutil.copytree(STORE / "demo" / first, latest)
    plant(latest, "notes.txt")
    refused = cli("nightly", ".")
    assert refused.code == 2
    assert str(latest) in refused.err
    assert (latest / "notes.txt").exists()

    (latest / "notes.txt").unlink()
    nightly(succeed)
    assert latest.is_symlink()


def test_only_our_own_logs_make_room_for_a_new_one():
    folder = state_folder("logs")
    ours = [f"20200101-000000-{number}-demo.log" for number in range(1000, 1001 + KEPT_LOGS)]
    plant(folder, "0-my-notes.log", *ours)
    new_log("demo")
    assert contents(folder).keys() == {"0-my-notes.log", *ours[1:]}


def test_pruning_takes_only_conversions_from_their_folder():
    folder = state_folder("conversions")
    plant(folder, f"{'a1' * 16}/findings.json", "my-model/findings.json", "notes.txt")
    engine_with_no_volumes = SimpleNamespace(volumes=SimpleNamespace(has=lambda _: False))
    survey_caches(engine_with_no_volumes, 0, Progress())
    assert contents(folder) == planted("my-model/findings.json", "notes.txt")


def test_pruning_spares_current_images_and_those_that_the_user_named():
    current, old = toolchain_tag("x86_64"), f"tflite-builder:{'1' * 16}"
    images = [
        Image(current, 1, {ROOT_LABEL: current}),
        Image(f"tflite-builder:android-{'0' * 16}-x86_64", 1, {ROOT_LABEL: current}),
        Image(old, 1, {ROOT_LABEL: ""}),
        Image("tflite-builder:with-my-tools", 1, {ROOT_LABEL: ""}),
    ]
    # The first is a stage of release 4235a2b. The user built the second on that release's image.
    our_step = (
        "|1 DEBIAN_MIRROR=x /bin/sh -c python3 /opt/setup/fetch_sources.py /opt/setup/sources.json"
    )
    unnamed = [UnnamedImage("stage", 1, [our_step]), UnnamedImage("mine", 1, ["make", our_step])]
    engine = SimpleNamespace(
        images=SimpleNamespace(ours=lambda: images, unnamed=lambda: unnamed),
        facts=SimpleNamespace(arch="x86_64"),
    )
    assert outdated_images(engine) == [old, "stage"]


def test_a_folder_with_only_a_namesake_of_the_scratch_folder_is_not_made_a_store(cli):
    plant(STORE, ".work/demo/thesis.tex")
    result = cli("nightly", ".", "--out", STORE)
    assert result.code == 2
    assert str(STORE) in result.err
    assert contents(STORE) == planted(".work/demo/thesis.tex")


def test_a_private_output_folder_stays_private(succeed):
    succeed("build", "demo.yaml")
    OUT.chmod(0o700)
    succeed("build", "demo.yaml", "--no-cache")
    assert OUT.stat().st_mode & 0o777 == 0o700
