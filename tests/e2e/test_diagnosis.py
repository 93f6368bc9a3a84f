"""Each kind of failure, provoked for real in a package of one target."""

import os
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from builder.compile import bazel_run, supervisor
from builder.compile.compiler import Compiler
from builder.compile.diagnosis import Cause, diagnose
from builder.compile.job import Invocation
from builder.compile.memory_history import MemoryHistory
from builder.compile.workspaces.slim import slim_job
from builder.containers.engine.client import connect
from builder.containers.engine.failures import EngineLostError
from builder.containers.volumes import CACHE
from builder.planning.memory.budget import Budget, ResourceRequest
from builder.planning.memory.profile import shipped_profile
from builder.planning.selection import Selection
from builder.support.errors import CompileError, NotEnoughMemoryError, SetupError
from builder.support.progress import Progress
from builder.support.units import MIB
from builder.workflows.plan import plan_recipe
from helpers import write_recipe

pytestmark = pytest.mark.usefixtures("project")

LIBRARY = 'cc_library(name = "it", srcs = ["it.cc"])'
# Each macro doubles the one before it, and clang keeps every token.
GREEDY_SOURCE = (
    "#define X0 1,\n"
    + "".join(f"#define X{n + 1} X{n} X{n}\n" for n in range(28))
    + "char table[] = {X28};\n"
)


def shell(command):
    return f'genrule(name = "it", outs = ["out"], cmd = "{command} && touch $@")'


def hoard(megabytes):
    """Return a BUILD file that keeps this much of Bazel's own heap."""
    return f'HOARD = ["x" * 1000000 + str(n) for n in range({megabytes})]\n' + shell("true")


def tiny_job(build_file, **sources):
    """Return a job that builds //tiny:it. A source given as `cc=...` becomes tiny/it.cc."""
    files = {f"tiny/it.{suffix}": text for suffix, text in sources.items()}
    files["tiny/BUILD"] = build_file
    job = slim_job(Selection((), {}, xnnpack=False), [])
    arguments = ["--platforms=//platforms:linux-aarch64", "//tiny:it"]
    return replace(
        job,
        files=job.files | {name: text.encode() for name, text in files.items()},
        invocations=[Invocation("tiny", arguments, {"BUILD": "tiny/BUILD"})],
    )


@pytest.fixture
def cause_of(engine, image):
    """Run Bazel once, with no retry, and diagnose it."""

    def provoke(job, limit_mib=600, heap_mib=256):
        profile = replace(shipped_profile("slim"), heap=heap_mib * MIB)
        budget = Budget(profile, limit_mib * MIB, jobs=1)
        with engine.temporary_volume() as cache, Path("log").open("w", buffering=1) as log:
            spec = bazel_run.bazel_container(image, job, budget.limit, {cache: CACHE})
            with engine.container(spec) as container:
                command = bazel_run.bazel_command(job.bazel, budget)
                evidence = bazel_run.run_bazel(container, job, command, log, lambda *_: None)
        print(Path("log").read_text()[-3000:], evidence.samples[-3:])
        return diagnose(evidence)

    return provoke


@pytest.fixture
def compile_job(engine, image):
    """Compile as a build does, with its retries and its errors."""

    def compile_it(job, *, memory=None, on=engine, cache=None):
        history = MemoryHistory(plan_recipe(write_recipe()))
        with engine.temporary_volume() as empty, Path("log").open("w", buffering=1) as log:
            compiler = Compiler(on, image, cache or empty, history, Progress(), log)
            return compiler.compile(job, ResourceRequest(memory), Path("out"))

    return compile_it


@contextmanager
def once_logged(text, action):
    """While the block runs, wait in the background for `text` in the log, and then act."""
    block_ended = threading.Event()

    def watch():
        while not (Path("log").exists() and text in Path("log").read_text()):
            if block_ended.wait(0.1):
                return
        action()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        block_ended.set()
    assert text in Path("log").read_text(), "The action never ran."


def test_a_killed_linker(cause_of):
    job = tiny_job(
        'cc_binary(name = "it", srcs = ["it.cc"], additional_linker_inputs = ["it.lds"],'
        ' linkopts = ["-Wl,--no-mmap-output-file,-T,tiny/it.lds"])',
        cc="int main() {}",
        lds="SECTIONS { .filler : { BYTE(1); . += 0x40000000; } =0xff } INSERT AFTER .data;",
    )
    assert cause_of(job) is Cause.LINKER_KILLED


def test_a_killed_server(cause_of):
    assert cause_of(tiny_job(hoard(1000)), heap_mib=2048) is Cause.SERVER_KILLED


def test_thrashing(cause_of, monkeypatch):
    monkeypatch.setattr(supervisor, "STALL_SECONDS", 5)
    program = (
        "import mmap, sys\n"
        "sys.path.append('/work')\n"
        "from guest.cgroup import own_memory_state\n"
        "held = []\n"
        "with open('/work/pages', 'w+b') as file:\n"
        "    file.truncate(200 << 20)\n"
        "    pages = mmap.mmap(file.fileno(), 0)\n"
        "    while True:\n"
        "        while (state := own_memory_state()).used < 0.88 * state.limit:\n"
        "            held.append(b'x' * (1 << 20))\n"
        "        pages[::4096]\n"
    )
    # What is left of the limit holds the locked code with ease, and not the file.
    job = tiny_job(shell("python3 tiny/it.py"), py=program)
    assert cause_of(job, limit_mib=900) is Cause.THRASHING


@pytest.mark.parametrize(("fullness", "cause"), [(0.88, Cause.THRASHING), (0.5, None)])
def test_a_silent_supervisor_is_thrashing_only_if_memory_is_full(
    cause_of, containers_of, monkeypatch, fullness, cause
):
    monkeypatch.setattr(supervisor, "STALL_SECONDS", 3)
    program = (
        "import time\n"
        "from guest.cgroup import own_memory_state\n"
        "held = []\n"
        f"while (state := own_memory_state()).used < {fullness} * state.limit:\n"
        "    held.append(b'x' * (1 << 20))\n"
        "print('filled', flush=True)\n"
        f"time.sleep({600 if cause else 5})\n"
    )

    def freeze():
        (container,) = containers_of(os.getpid())
        container.kill("SIGSTOP")
        if cause is None:
            time.sleep(8)
            container.kill("SIGCONT")

    job = replace(tiny_job(""), prepare=["env", "PYTHONPATH=/work", "python3", "-c", program])
    with once_logged("\nfilled", freeze):
        assert cause_of(replace(job, invocations=[])) is cause


def test_a_compiler_that_cannot_fit_is_an_error_and_is_remembered(compile_job):
    with pytest.raises(NotEnoughMemoryError, match=r"(?s)killed a compiler.*Raise --memory"):
        compile_job(tiny_job(LIBRARY, cc=GREEDY_SOURCE), memory=1280 * MIB)
    history = MemoryHistory(plan_recipe(write_recipe()))
    assert history.profile().compile > 2 * history.shipped.compile


def test_bazels_heap_is_doubled(compile_job):
    first, second = compile_job(tiny_job(hoard(shipped_profile("slim").heap // MIB)))
    assert (first.cause, first.evidence.oom_kills) == (Cause.HEAP_EXHAUSTED, 0)
    assert second.budget.profile.heap == 2 * first.budget.profile.heap


def test_an_ordinary_error_is_shown_and_not_retried(compile_job):
    with pytest.raises(
        CompileError, match=r"(?s)tiny/it.cc:1:9: error: use of undeclared.*Full log"
    ):
        compile_job(tiny_job(LIBRARY, cc="int x = nothing;"))
    assert Path("log").read_text().count("$ /opt/bazel") == 1


def test_a_crashed_server_is_not_blamed_on_memory(cause_of):
    job = tiny_job(shell("kill -ABRT $$(cat /work/bazel/server/server.pid.txt) && sleep 9"))
    assert cause_of(job) is Cause.SERVER_CRASHED


def test_a_failed_download_is_named_and_is_no_compile_error(compile_job):
    job = tiny_job('alias(name = "it", actual = "@absent//file")')
    workspace = job.files["WORKSPACE"].read_text() + (
        'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_file")\n'
        'http_file(name = "absent", url = "https://127.0.0.1:9/absent.zip")\n'
    )
    with pytest.raises(SetupError, match=r"could not be downloaded.*127.0.0.1:9/absent.zip"):
        compile_job(replace(job, files=job.files | {"WORKSPACE": workspace.encode()}))


def test_a_full_disk(compile_job, client):
    volume = client.volumes.create(driver_opts={"type": "tmpfs", "device": "tmpfs", "o": "size=8m"})
    try:
        with pytest.raises(SetupError, match="disk is full"):
            compile_job(tiny_job(shell("head -c 9M /dev/zero > /cache/big")), cache=volume.name)
    finally:
        volume.remove()


def test_docker_kill(compile_job, containers_of):
    with (
        once_logged("Analyzing", lambda: containers_of(os.getpid())[0].kill()),
        pytest.raises(SetupError, match="outside the build killed it"),
    ):
        compile_job(tiny_job(shell("sleep 600")))


@contextmanager
def relay(path, target):
    """Pass a Unix socket on to the engine's, and yield a function that cuts every connection."""
    server = socket.create_server(path, family=socket.AF_UNIX)
    sockets = [server]

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def serve():
        with suppress(OSError):
            while True:
                near, _ = server.accept()
                far = socket.socket(socket.AF_UNIX)
                far.connect(target)
                sockets.extend([near, far])
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    def cut():
        for end in sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    threading.Thread(target=serve, daemon=True).start()
    try:
        yield cut
    finally:
        cut()


def test_a_lost_engine(compile_job, engine, containers_of, monkeypatch):
    with relay("relay.sock", engine._api._custom_adapter.socket_path) as cut:
        monkeypatch.setenv("DOCKER_HOST", f"unix://{Path('relay.sock').absolute()}")
        try:
            with (
                connect() as relayed,
                once_logged("Analyzing", cut),
                pytest.raises(EngineLostError),
            ):
                compile_job(tiny_job(shell("sleep 600")), on=relayed)
        finally:
            for container in containers_of(os.getpid(), all=True):
                container.remove(v=True, force=True)
