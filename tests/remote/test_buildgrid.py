"""A real remote-execution service on loopback. Installing it is too slow for CI."""

import json
import shutil
from pathlib import Path

import pytest

from builder.containers.engine.container import ContainerSpec
from builder.support.folders import files_under
from builder.support.units import GIB
from helpers import build, free_port, one_op_model, run, wait_for_port, write_recipe

pytestmark = pytest.mark.usefixtures("project")


def actions(manifest):
    """Count a build's actions by where they ran, without Bazel's own bookkeeping."""
    counts = manifest["memory"]["history"][-1]["actions"]
    return {where: count for where, count in counts.items() if where != "internal"}


def checksums(manifest):
    return Path(manifest["folder"], "SHA256SUMS").read_text()


def test_remote_execution_and_cache_give_the_same_bytes_as_a_local_build(
    engine, image, monkeypatch
):
    port = free_port()
    secret = "s3cret-token"
    monkeypatch.setenv("TFLITE_BUILDER_STATE", "state")
    monkeypatch.setenv("TFLITE_BUILDER_REMOTE_HEADER", f"Authorization=Bearer {secret}")
    recipe = write_recipe(
        "runtime: {xnnpack: false}", models=one_op_model("m.tflite", "FLOOR"), artifacts="c_library"
    )
    spec = ContainerSpec(image, ["sh", "serve.sh", str(port)], 3 * GIB, network=True)
    with engine.container(spec) as worker:
        worker.send(files_under(Path(__file__).with_name("server")))
        engine._api.start(worker.id)
        wait_for_port(port, lambda: engine._api.inspect_container(worker.id)["State"]["Running"])
        url = f"grpc://127.0.0.1:{port}"
        executed = build(recipe, "--no-cache", "--out=executed", f"--remote-executor={url}")
        cached = build(recipe, "--no-cache", "--out=cached", f"--remote-cache={url}")

    # The service has gone now, so this build falls back to compiling here.
    shutil.copy(recipe, "moved.yaml")
    done = run("build", "moved.yaml", "--json", "--jobs=1", f"--remote-cache={url}")
    (local,) = json.loads(done.stdout)["builds"]
    assert "the remote service failed" in done.stderr

    assert actions(executed).keys() == {"remote"}
    assert actions(cached)["remote cache hit"] >= 0.95 * sum(actions(cached).values())
    assert checksums(executed) == checksums(cached) == checksums(local)
    written = [path for path in Path().rglob("*") if path.is_file()]
    assert not [path for path in written if secret.encode() in path.read_bytes()]
