"""Limits, kills, their diagnosis and image builds, on three current engines with cgroup v2."""

import hashlib
import http.server
import io
import json
import tarfile
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from builder.compile.compiler import Compiler
from builder.compile.diagnosis import Cause
from builder.compile.job import Bazel, BazelJob, Invocation
from builder.compile.memory_history import MemoryHistory
from builder.containers.capacity.measuring import measure_capacity
from builder.containers.engine.archives import packed
from builder.containers.engine.client import connect
from builder.containers.engine.container import ContainerSpec
from builder.containers.images import sharing
from builder.containers.images.debian import ensure_debian
from builder.containers.images.parts import ensure_parts, parts_in
from builder.guest.parts.messages import Part, Placement, PoolFile
from builder.planning.memory.budget import ResourceRequest
from builder.support.folders import files_under
from builder.support.progress import Progress
from builder.support.units import GIB, MIB
from builder.toolchain import image_paths
from builder.toolchain.pins import pins
from builder.workflows.plan import plan_recipe
from helpers import ROOT, write_recipe
from planted_token import TOKEN
from vm.machine import HOST

pytestmark = pytest.mark.usefixtures("project")

# The two actions fit in the limit one after the other, and not together.
HOGS = """
[
    genrule(name = name, outs = [name + ".out"], cmd = "python3 /work/workspace/hog.py && touch $@")
    for name in ("first", "second")
]
"""
# This runs the same two with as many jobs as Bazel is given, and holds the memory that it would.
RUN_HOGS = """
for flag; do case $flag in --jobs=*) jobs=${flag#*=};; esac; done
python3 -c 'import time; held = b"x" * (250 << 20); time.sleep(600)' > /dev/null 2>&1 &
seq 2 | xargs --max-procs="$jobs" --max-args=1 python3 hog.py || exit 1
"""
HOG = 'import time\nheld = b"x" * (620 << 20)\ntime.sleep(20)\n'


def output_of(engine, image, *command, memory=256 * MIB):
    with engine.container(ContainerSpec(image, command, memory)) as container:
        return list(container.run()), container.wait()


def test_the_engine_is_what_it_is_meant_to_be(guest_engine, engine_name):
    facts = guest_engine.facts
    print(facts)
    assert (facts.cgroup_version, facts.limits_memory) == ("2", True)
    assert facts.rootless == engine_name.startswith("rootless")
    assert facts.is_podman == engine_name.endswith("podman")
    assert facts.uses_containerd_store == (engine_name == "docker")


def test_a_container_gets_its_limit_and_no_swap(guest_engine, python_image):
    files = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.swap.max")
    lines, _ = output_of(guest_engine, python_image, "cat", *files)
    assert lines == [str(256 * MIB), "0"]


def test_a_container_over_its_limit_is_killed_and_says_so(guest_engine, python_image):
    _, ended = output_of(guest_engine, python_image, "python3", "-c", HOG)
    assert (ended.code, ended.oom_killed) == (137, True)


def test_a_running_build_holds_its_limit_and_its_page_cache_is_not_counted(
    guest_engine, python_image
):
    program = (
        "import time; held = b'x' * (100 << 20)\n"
        "with open('file', 'wb') as file: file.writelines([held] * 4)\n"
        "print('ready', flush=True); time.sleep(600)"
    )
    spec = ContainerSpec(python_image, ["python3", "-c", program], GIB)
    with guest_engine.container(spec) as container:
        assert next(container.run()) == "ready"
        (held,) = guest_engine.containers.memory_held()
        capacity = measure_capacity(guest_engine, python_image)
    assert held.reserved == capacity.free_alone - capacity.free == GIB
    assert 100 * MIB < held.used < 150 * MIB
    assert capacity.free_alone < guest_engine.facts.memory
    assert capacity.free_disk > GIB


def test_a_real_kill_is_diagnosed_and_the_build_recovers(guest_engine, python_image, log):
    files = {"run_hogs.sh": RUN_HOGS.encode(), "hog.py": HOG.encode()}
    invocation = Invocation("hogs", [], {"made": "hog.py"})
    in_place_of_bazel = Bazel(pins().bazel.version, ["sh", "run_hogs.sh"])
    check_recovery(
        BazelJob(files, [invocation], in_place_of_bazel), guest_engine, python_image, log
    )


def test_so_is_one_under_bazel_itself(guest_engine, bazel_image, log):
    files = {
        "WORKSPACE": ROOT / "tests/remote/many_inputs/WORKSPACE",
        "empty/WORKSPACE": b"",
        "BUILD": HOGS.encode(),
        "hog.py": HOG.encode(),
    }
    flags = [
        *("--noenable_bzlmod", "--spawn_strategy=local"),
        "--repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1",
    ]
    invocation = Invocation("hogs", [*flags, "//:all"], {"made": "bazel-bin/second.out"})
    bazel = Bazel.from_conda(image_paths.BAZEL, pins().bazel.version)
    # Under emulation, Bazel's server takes minutes to start.
    bazel = replace(bazel, program=[*bazel.program, "--local_startup_timeout_secs=900"])
    check_recovery(BazelJob(files, [invocation], bazel), guest_engine, bazel_image, log)


def check_recovery(job, engine, image, log):
    history = MemoryHistory(plan_recipe(write_recipe()))
    with engine.temporary_volume() as cache:
        compiler = Compiler(engine, image, cache, history, Progress(), log)
        request = ResourceRequest(memory=1400 * MIB, jobs=2)
        killed, recovered = compiler.compile(job, request, Path())

    assert (killed.cause, killed.budget.jobs) == (Cause.COMPILER_KILLED, 2)
    assert killed.evidence.oom_kills > 0
    assert killed.evidence.samples[0].limit == 1400 * MIB
    assert (recovered.cause, recovered.budget.jobs, recovered.evidence.oom_kills) == (None, 1, 0)
    assert Path("made").exists()


@pytest.fixture
def part_behind_a_proxy(monkeypatch):
    """Yield a part whose one file can be had only through a proxy that has a password."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.add(ROOT / "LICENSE", "top/LICENSE")

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if "Proxy-Authorization" in self.headers else 407)
            self.end_headers()
            self.wfile.write(archive.getvalue())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("http_proxy", f"http://me:{TOKEN}@{HOST}:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")  # The engines answer there.
        monkeypatch.setenv("TFLITE_BUILDER_SOURCES", "http://sources.invalid")
        digest = hashlib.sha256(archive.getvalue()).hexdigest()
        file = PoolFile("t/tiny.tar.gz", digest, Placement("/opt/tiny", strip=1), "/opt/archives")
        yield Part("tiny", pool=(file,))
        server.shutdown()


def check_that_an_image_is_built_and_gains_a_part(engine, part):
    # This base has every package already, so apt asks nothing of the proxy.
    engine.images.add_tag("tflite-builder:only-python", f"tflite-builder-base:{pins().base.suite}")
    tag = ensure_debian(engine, "tflite-builder:built-here", "test", Progress())
    ensure_parts(engine, tag, [part], Progress())

    assert parts_in(engine.images.find(tag)) == ["tiny"]
    assert tag in [image.tag for image in engine.images.ours()]
    lines, _ = output_of(engine, tag, "head", "--lines=3", "/opt/tiny/LICENSE")
    assert "Apache License" in " ".join(lines)
    records = f"{engine._api.history(tag)} {engine._api.inspect_image(tag)}"
    assert TOKEN not in records
    assert "its-own-password" not in records


def test_an_image_is_built_and_gains_a_part(guest_engine, part_behind_a_proxy):
    check_that_an_image_is_built_and_gains_a_part(guest_engine, part_behind_a_proxy)


def test_so_is_one_under_userns_remap(machine, archive_of_images, part_behind_a_proxy, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", machine.address_of("remapped"))
    with connect() as engine:
        assert engine.facts.remaps_users
        sharing.load(engine, archive_of_images, lambda *_: None)
        check_that_an_image_is_built_and_gains_a_part(engine, part_behind_a_proxy)


def test_the_command_finds_and_measures_each_engine_from_its_own_machine(machine, engine_name):
    """Podman gets no address here, so the command must start a service of its own."""
    project = {
        f"{folder}/{name}": path
        for folder in ("builder", "configs", "dockerfiles", "native")
        for name, path in files_under(ROOT / folder).items()
    }
    with packed(project) as archive:
        machine.shell("mkdir -p /opt/project && tar -xC /opt/project", archive.read())
    as_user = "runuser -u builder -- env HOME=/home/builder XDG_RUNTIME_DIR=/run/user/1000"
    start = {
        "docker": "env HOME=/root",
        "rootless-docker": f"{as_user} DOCKER_HOST=unix:///run/user/1000/docker.sock",
        "rootless-podman": as_user,
    }[engine_name]
    doctor = "PYTHONPATH=/opt/project:/opt/requirements python3 -m builder doctor --json"
    output = machine.shell(f"cd /tmp && {start} {doctor}")

    findings = {each["subject"]: each for each in json.loads(output)["findings"]}
    assert ("Podman" in findings["engine"]["message"]) == engine_name.endswith("podman")
    assert "cgroup v2" in findings["engine"]["message"]
    assert "limits" not in findings
    assert findings["memory"]["status"] == findings["disk"]["status"] == "ok"
