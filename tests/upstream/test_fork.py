"""A vendor's fork, through its own rules. They compile every kernel, so this is not part of CI."""

import subprocess
from pathlib import Path

import pytest

from builder.containers.engine.container import ContainerSpec
from builder.support.units import GIB
from builder.verify.audit.archive import read_archive
from helpers import DATA, build, checks_of, git, one_op_model, run, write_recipe


@pytest.fixture
def fork(project, engine, image):
    """The pinned tree, as a git repository."""
    copy = ["sh", "-c", "mkdir out && cp /opt/sources/archives/tensorflow_* out/tree.tar.xz"]
    with engine.container(ContainerSpec(image, copy, GIB)) as container:
        assert list(container.run()) == []
        container.fetch("out", project)
    Path("fork").mkdir()
    subprocess.run(["tar", "-xf", "tree.tar.xz", "-C", "fork", "--strip-components=1"], check=True)
    git("fork", "init", "--initial-branch=vendor")
    git("fork", "add", "--force", ".")
    git("fork", "commit", "--quiet", "--message=The release")
    return git("fork", "rev-parse", "HEAD")


def test_a_patched_fork_yields_a_wheel_and_a_selective_c_library(fork):
    source = f"{{git: fork, ref: vendor, dependencies: pinned, patches: '{DATA}/message.patch'}}"
    manifest = build(
        write_recipe(
            f"source: {source}",
            models="['person_*.tflite', chime.tflite]",
            artifacts="{wheel: {python: 3.11}, c_library: {}}",
        )
    )
    assert (manifest["workspace"], manifest["tensorflow"]["commit"]) == ("upstream", fork)
    assert {check["status"] for check in checks_of(manifest)} == {"passed"}
    assert manifest["memory"]["oom_kills"] == 0
    assert git("fork", "status", "--porcelain") == ""

    wheel, c_library = (Path(manifest["folder"], a["path"]) for a in manifest["artifacts"])
    assert any(b"Patched by the vendor" in content for content in read_archive(wheel, "").values())
    refusal = run("verify", c_library, "--model", one_op_model("other.tflite", "FLOOR"), expect=5)
    assert "Patched by the vendor. Didn't find op for builtin opcode 'FLOOR'" in refusal.stdout
