"""A real remote-execution service on loopback. Installing it, once, is too slow for CI."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from builder.compile.bazel_run import bazel_command, bazel_container, run_bazel
from builder.compile.job import Bazel, BazelJob, Invocation
from builder.compile.remote import parse_remote
from builder.containers.engine.container import ContainerSpec
from builder.containers.images.building import ensure_image
from builder.containers.volumes import CACHE
from builder.planning.memory.budget import Budget
from builder.planning.memory.profile import shipped_profile
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import files_under
from builder.support.progress import Progress
from builder.support.units import GIB
from builder.toolchain import image_paths
from builder.toolchain.pins import pins
from helpers import build, free_port, one_op_model, run, wait_for_port, write_recipe

pytestmark = pytest.mark.usefixtures("project", "logs_on_failure")

SERVER = Path(__file__).with_name("server")
SERVER_LOG = Path("server.log")


@pytest.fixture(scope="session")
def server_image(engine, image):
    """Later runs reuse it. Its name keeps it out of `image save` and `image push`."""
    context = {"Dockerfile": SERVER / "Dockerfile"}
    tag = f"tflite-builder-buildgrid:{data_digest([image, tree_digest(context)])[:16]}"
    return ensure_image(engine, tag, "BuildGrid", lambda *_: (image, context), Progress())


@pytest.fixture
def logs_on_failure(project):
    """Print Bazel's logs and the server's, which pytest shows only if the test has failed."""
    yield
    for log in sorted(project.rglob("*.log")):
        print(f"===== {log}\n{log.read_text()}")


@contextmanager
def service(engine, server_image):
    port = free_port()
    spec = ContainerSpec(server_image, ["sh", "serve.sh", str(port)], 3 * GIB, network=True)
    with engine.container(spec) as server:
        server.send(files_under(SERVER))
        engine._api.start(server.id)
        try:
            wait_for_port(
                port, lambda: engine._api.inspect_container(server.id)["State"]["Running"]
            )
            yield f"grpc://127.0.0.1:{port}"
        finally:
            SERVER_LOG.write_bytes(engine._api.logs(server.id, timestamps=True))


def actions(manifest):
    """Count a build's actions by where they ran, without Bazel's own bookkeeping."""
    counts = manifest["memory"]["history"][-1]["actions"]
    return {where: count for where, count in counts.items() if where != "internal"}


def checksums(manifest):
    return Path(manifest["folder"], "SHA256SUMS").read_text()


def test_thousands_of_inputs_do_not_overwhelm_the_server(engine, image, server_image):
    """A real build's first compiles only just reach the server's limit, so they seldom fail."""
    inputs = (f"{name}_inputs/{number}" for name in ("first", "second") for number in range(1500))
    files = {
        **files_under(Path(__file__).with_name("many_inputs")),
        **{path: path.encode() for path in inputs},
        "empty/WORKSPACE": b"",
    }
    offline = ["--noenable_bzlmod", "--repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1"]
    bazel = Bazel.from_conda(image_paths.BAZEL, pins().bazel.version)
    job = BazelJob(files, [Invocation("uploading", [*offline, "//:all"], {})], bazel)
    with (
        service(engine, server_image) as url,
        engine.temporary_volume() as cache,
        Path("bazel.log").open("w") as log,
    ):
        remote = parse_remote(None, url, [], [], jobs=16)
        command = bazel_command(bazel, Budget(shipped_profile("slim"), GIB, 1), remote)
        spec = bazel_container(image, job, GIB, {cache: CACHE}, remote)
        with engine.container(spec) as container:
            evidence = run_bazel(container, job, command, log, lambda *_: None, remote)
    assert evidence.actions == {"internal": 1, "remote": 2}


def test_remote_execution_and_cache_give_the_same_bytes_as_a_local_build(
    engine, server_image, monkeypatch
):
    secret = "s3cret-token"
    monkeypatch.setenv("TFLITE_BUILDER_STATE", "state")
    monkeypatch.setenv("TFLITE_BUILDER_REMOTE_HEADER", f"Authorization=Bearer {secret}")
    recipe = write_recipe(
        "runtime: {xnnpack: false}", models=one_op_model("m.tflite", "FLOOR"), artifacts="c_library"
    )
    with service(engine, server_image) as url:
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
