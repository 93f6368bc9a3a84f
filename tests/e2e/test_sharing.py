"""Nightly builds, and everything that reaches beyond one machine, on servers on loopback."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from builder.containers import caches
from builder.containers.engine.container import ContainerSpec
from builder.containers.engine.networking import NETWORK_SETTING
from builder.containers.engine.ownership import OURS
from builder.containers.images import source_archives
from builder.containers.images.building import ensure_image
from builder.containers.images.debian import ensure_debian
from builder.containers.images.parts import ensure_parts, parts_in
from builder.containers.images.sharing import SETTING
from builder.guest.parts.messages import Part
from builder.guest.prune import CacheSize
from builder.support.digests import file_digest
from builder.support.errors import SetupError
from builder.support.progress import Progress
from builder.support.units import GIB
from builder.toolchain.parts.core import source_archive
from builder.toolchain.pins import pins
from helpers import DATA, free_port, one_op_model, run, wait_for_port, write_recipe

pytestmark = pytest.mark.usefixtures("project", "image")

SMALL = "runtime: {xnnpack: false}"


@pytest.fixture
def serve():
    """Start a server that lasts until the test ends, and return once it listens."""
    servers = []

    def start(command, port):
        server = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        servers.append(server)
        wait_for_port(port, lambda: server.poll() is None)

    yield start
    for server in servers:
        server.terminate()
        server.wait()


def test_pip_and_uv_install_each_products_own_wheel_from_the_store(serve):
    wheel = f"wheel: {{archs: {os.uname().machine}, python: any}}"
    models = {"bell": "chime.tflite", "lock": one_op_model("floor.tflite", "FLOOR")}
    for name, model in models.items():
        write_recipe(SMALL, name=name, models=model, artifacts=wheel)
    run("nightly", ".", "--out", "store")
    offline = os.environ | {"DOCKER_HOST": "unix:///nonexistent.sock"}
    assert "2 unchanged" in run("nightly", ".", "--out", "store", env=offline).stdout

    port = free_port()
    serve([sys.executable, "-m", "http.server", "-b127.0.0.1", "-dstore", str(port)], port)
    program = (
        "import sys, tflite_runtime.interpreter as tflite\n"
        "model = tflite.Interpreter(sys.argv[1]); model.allocate_tensors(); model.invoke()"
    )
    installers = {
        "pip": ["pip", "--isolated", "install"],
        "uv": ["uv", "--no-config", "--no-cache", "pip", "install", f"--python={sys.executable}"],
    }
    for name, installer in itertools.product(models, installers):
        index = f"--index-url=http://127.0.0.1:{port}/{name}/simple/"
        folder = f"{name}-by-{installer}"
        install = [sys.executable, "-m", *installers[installer], "--no-deps", index]
        subprocess.run([*install, f"--target={folder}", "tflite-runtime>=2.14"], check=True)
        for owner, model in models.items():
            done = subprocess.run([sys.executable, "-c", program, f"../{model}"], cwd=folder)
            # Each wheel runs its own product's model, and lacks the ops of the other.
            assert (done.returncode == 0) == (owner == name)


def test_maven_builds_a_program_on_the_jar_in_the_store(serve):
    jar = f"jar: {{archs: {os.uname().machine}, maven: {{group: com.example}}}}"
    write_recipe(SMALL, name="bell", artifacts=jar)
    run("nightly", ".", "--out", "store")
    port = free_port()
    serve([sys.executable, "-m", "http.server", "-b127.0.0.1", "-dstore", str(port)], port)

    shutil.copytree(DATA / "maven_project", "app")
    plugins = Path("/usr/share/maven-repo/org/apache/maven/plugins/maven-compiler-plugin")
    version = max(path.name for path in plugins.glob("*.*.*"))
    settings = [f"-Dstore=http://127.0.0.1:{port}/maven", f"-Dmaven.repo.local={Path.cwd()}/local"]
    goal = f"org.apache.maven.plugins:maven-compiler-plugin:{version}:compile"
    subprocess.run(["mvn", "--batch-mode", "--quiet", *settings, goal], cwd="app", check=True)

    (fetched,) = Path("local/com/example").rglob("*.jar")
    java = ["java", "-cp", f"app/target/classes{os.pathsep}{fetched}", "App", "chime.tflite"]
    assert "encode" in subprocess.check_output(java, text=True)


@pytest.mark.usefixtures("ssh_board")
def test_an_engine_over_ssh_with_a_remote_cache_that_is_down():
    recipe = write_recipe(SMALL, models=one_op_model("m.tflite", "FLOOR"), artifacts="c_library")
    down = f"--remote-cache=grpc://ci:s3cret@127.0.0.1:{free_port()}"
    done = run("build", recipe, down, env=os.environ | {"DOCKER_HOST": "ssh://board"})
    assert "the remote service failed" in done.stderr
    assert "s3cret" not in done.stderr


@pytest.fixture
def tiny_image(engine):
    tag = f"tflite-builder:test-{os.getpid()}"
    context = {"Dockerfile": b"FROM scratch\nCOPY Dockerfile /\n"}
    print(*engine.images.build(context, tag, {}, labels={OURS: ""}))
    yield tag
    engine.images.remove(tag)


def test_an_image_travels_as_a_file(engine, tiny_image):
    run("image", "save", "image.tar.gz", "--tag", tiny_image)
    engine.images.remove(tiny_image)
    run("image", "load", "image.tar.gz")
    listed = json.loads(run("image", "list", "--json").stdout)["images"]
    assert [image["current"] for image in listed if image["tag"] == tiny_image] == [False]
    assert "could not be loaded" in run("image", "load", "chime.tflite", expect=2).stderr


def test_a_teammate_pulls_an_image_and_builds_none(engine, tiny_image, serve, monkeypatch):
    port = free_port()
    Path("registry.yml").write_text(
        f"version: 0.1\nhttp: {{addr: '127.0.0.1:{port}'}}\n"
        f"storage: {{filesystem: {{rootdirectory: '{Path.cwd()}/registry'}}}}\n"
    )
    serve(["docker-registry", "serve", "registry.yml"], port)
    monkeypatch.setenv(SETTING, f"127.0.0.1:{port}/team/toolchain")
    run("image", "push", "--tag", tiny_image)
    engine.images.remove(tiny_image)
    ensure_image(engine, tiny_image, "test", lambda *_: pytest.fail("it was built"), Progress())
    assert engine.images.has(tiny_image)


def test_the_cache_is_pruned_to_a_limit(engine, image, monkeypatch):
    with engine.temporary_volume() as volume:
        monkeypatch.setattr(caches, "_VOLUMES", {volume: "/cache"})
        fill = "mkdir -p /cache/bazel/cas/00; cd $_; for n in 1 2 3; do truncate -s 1K $n; done"
        spec = ContainerSpec(image, ["bash", "-c", fill], GIB, {volume: "/cache"})
        with engine.container(spec) as container:
            assert list(container.run()) == []
            with pytest.raises(SetupError, match="A build is using the cache"):
                caches.survey_caches(engine, 0, Progress())
        compiles = caches.survey_caches(engine, 2048, Progress())["compiles"]
    assert compiles == CacheSize(kept=2048, removed=1024)


def test_a_folder_of_sources_serves_an_image_that_cannot_reach_debian(engine, monkeypatch):
    run("image", "sources", "archives")
    packages = pins().sources.packages
    assert {file_digest(path) for path in Path("archives").iterdir()} == {
        package.sha256 for package in packages.values()
    }

    tag = ensure_debian(engine, f"tflite-builder:sources-{os.getpid()}", "test", Progress())
    part = Part("fp16", pool=(source_archive("fp16", packages["fp16"]),))
    monkeypatch.setenv(NETWORK_SETTING, "none")
    try:
        with pytest.raises(SetupError, match=r"(?s)cannot download.*image sources FOLDER"):
            ensure_parts(engine, tag, [part], Progress())
        monkeypatch.setenv(source_archives.SETTING, "archives")
        ensure_parts(engine, tag, [part], Progress())
        assert parts_in(engine.images.find(tag)) == ["fp16"]
    finally:
        engine.images.remove(tag)
