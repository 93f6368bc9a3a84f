"""A token is planted on each route that takes one, and then looked for in all that was written."""

import base64
import io
import json
import os
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import yaml

from builder.compile import bazel_run
from builder.compile.job import Bazel, BazelJob
from builder.compile.remote import parse_remote
from builder.compile.remote_bazelrc import remote_files
from builder.containers import network
from builder.containers.engine.container import ContainerExit
from builder.containers.images.base import ensure_base
from builder.containers.images.building import ensure_image
from builder.guest.supervise_messages import LogLine
from builder.support.errors import BuilderError, SetupError
from builder.support.progress import Progress
from git_server import git_server
from helpers import free_port, git, write_recipe
from mock_engine import USUAL_FACTS
from no_engine import stand_in_for_the_engine
from planted_token import HEAD, TAIL, TOKEN, files_with_token, holds_token

LONG_TOKEN = TOKEN + "0" * 80  # Errors cut their quotations short, which loses the @ after it.

# Each login is given as it is written in an address, and as the server should receive it.
LOGINS = {
    "password": (f"me:{TOKEN}", f"me:{TOKEN}"),
    "lone token": (TOKEN, f"{TOKEN}:"),
    "long token": (LONG_TOKEN, f"{LONG_TOKEN}:"),
    "user with @": (f"me@corp.example:{TOKEN}", f"me@corp.example:{TOKEN}"),
    "escaped": (f"me:{HEAD}%2F{TAIL}", f"me:{HEAD}/{TAIL}"),
    **{f"bare {sign!r}": (f"me:{HEAD}{sign}{TAIL}",) * 2 for sign in "@/#:%? "},
}
GIT_ADDRESSES = {
    **{name: f"http://{written}@HOST/fork.git" for name, (written, _) in LOGINS.items()},
    "query": f"http://HOST/fork.git?private_token={TOKEN}",
    "@ and /": f"http://me:{HEAD}@HOST/{TAIL}@HOST/fork.git",
    "upper case": f"HTTP://me:{TOKEN}@HOST/fork.git",
    "ssh": f"ssh://me:{TOKEN}@HOST/fork.git",
    "ftp": f"ftp://me:{TOKEN}@HOST/fork.git",
    "no scheme": f"me:{TOKEN}@HOST/fork.git",
}
ARTIFACTS = "c_library: {archs: x86_64}\n  wheel: {archs: x86_64, python: 3.11}"


@pytest.fixture(autouse=True)
def _everything_in_the_project(project, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("PIP_INDEX_URL", "CONDA_CHANNEL_ALIAS"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(project))
    monkeypatch.setenv("TFLITE_BUILDER_STATE", str(project / "state"))
    monkeypatch.setenv("TFLITE_BUILDER_DEBIAN_MIRROR", "http://debian.example/debian")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(project / "summary.md"))
    # This stands in for ssh, which names the user and the host that it was given.
    monkeypatch.setenv("GIT_SSH_COMMAND", 'echo >&2 "Permission denied:"')
    monkeypatch.setenv("GIT_SSH_VARIANT", "ssh")


@pytest.fixture
def fork(project):
    Path("fork/tensorflow").mkdir(parents=True)
    Path("fork/tensorflow/tensorflow.bzl").write_text('VERSION = "2.14.1"\n')
    Path("fork/.bazelversion").write_text("6.1.0\n")
    git("fork", "init")
    git("fork", "add", ".")
    git("fork", "commit", "--message=first")
    return project / "fork"


def assert_no_leak(*shown, planted_in=()):
    for text in map(str, shown):
        assert not holds_token(text.encode()), text
    assert files_with_token(Path.cwd()) == set(planted_in)


def recipe_with_source(address):
    """The address comes from a base, which takes it through all the code that a recipe has."""
    Path("base.yaml").write_text(f"source:\n  git: {json.dumps(address)}\n")
    return write_recipe("extends: base.yaml", artifacts=ARTIFACTS)


@pytest.mark.parametrize("padding", ["", "a", "ab"])
@pytest.mark.parametrize(
    "encode", [bytes, base64.b64encode, lambda text: b"".join(b"%%%02x" % byte for byte in text)]
)
def test_the_search_finds_a_token(encode, padding):
    assert holds_token(encode(f"{padding}{HEAD}".encode()))
    assert not holds_token(encode(b"nothing planted"))


@pytest.mark.parametrize("name", [*LOGINS, "query"])
def test_a_private_repository_is_built(cli, fork, monkeypatch, name):
    stand_in_for_the_engine(monkeypatch)
    with git_server(fork, LOGINS[name][1] if name in LOGINS else None) as host:
        recipe = recipe_with_source(GIT_ADDRESSES[name].replace("HOST", host))
        results = [cli("plan", recipe, "--json"), cli("nightly", ".", "--out=store", "--json")]
    assert [result.code for result in results] == [0, 0], results
    assert yaml.safe_load(Path("demo.yaml.lock").read_text())["git"] == f"http://{host}/fork.git"
    assert list(Path("store").rglob("*.whl"))
    assert_no_leak(*results, planted_in=["base.yaml"])


@pytest.mark.parametrize("name", GIT_ADDRESSES)
def test_a_repository_refuses(cli, fork, name):
    with git_server(fork, "someone:else") as host:
        if name == "ftp":
            host = f"127.0.0.1:{free_port()}"  # An FTP client would wait for a greeting.
        recipe = recipe_with_source(GIT_ADDRESSES[name].replace("HOST", host))
        results = [cli("build", recipe, "--json"), cli("nightly", ".", "--out=store")]
    assert all("Cannot fetch" in result.err for result in results), results
    assert "Cannot fetch" in Path("summary.md").read_text()
    assert_no_leak(*results, planted_in=["base.yaml"])


@pytest.mark.parametrize(
    ("written", "locked_by_the_last_release"),
    [
        (f"https://me:{TOKEN}@HOST/fork", "https://HOST/fork"),
        (f"https://me@corp:{TOKEN}@HOST/fork", f"https://corp:{TOKEN}@HOST/fork"),
        (f"https://HOST/fork?token={TOKEN}", f"https://HOST/fork?token={TOKEN}"),
        (f"ftp://me:{TOKEN}@HOST/fork", f"ftp://me:{TOKEN}@HOST/fork"),
        ("ssh://git@HOST/fork", "ssh://git@HOST/fork"),
    ],
)
def test_a_released_lock_still_holds_and_loses_its_token(
    cli, fork, monkeypatch, written, locked_by_the_last_release
):
    stand_in_for_the_engine(monkeypatch)
    assert cli("build", recipe_with_source("fork")).code == 0  # The store now has the commit.
    lock = Path("demo.yaml.lock")
    closed = f"127.0.0.1:{free_port()}"
    old_address = locked_by_the_last_release.replace("HOST", closed)
    lock.write_text(lock.read_text().replace("git: fork", f"git: {old_address}"))
    result = cli("build", recipe_with_source(written.replace("HOST", closed)), "--json")
    assert result.code == 0, result
    assert git("fork", "rev-parse", "HEAD") in lock.read_text()
    assert_no_leak(result, planted_in=["base.yaml"] if TOKEN in written else [])


@pytest.mark.parametrize("name", ["password", "long token", "bare '/'", "bare ' '", "query", "ssh"])
@pytest.mark.parametrize(
    "slip",
    [
        "source:\n\tgit: URL",
        "source: {git: 'URL}",
        "source:\n  git:URL\n  ref: main",
        "source: {git 'URL'}",
        "source: {git: '-URL'}",
        "source: {git: fork, ref: 'URL'}",
        "source: {path: 'URL'}",
        "extends: 'URL'",
    ],
)
def test_an_error_quotes_the_recipe(cli, slip, name):
    recipe = write_recipe(slip.replace("URL", GIT_ADDRESSES[name]))
    results = [cli("plan", recipe, "--json"), cli("nightly", ".", "--out=store")]
    assert results[0].code == 2
    assert_no_leak(*results, planted_in=["demo.yaml"])


@pytest.mark.parametrize("proxy", ["http://LOGIN@HOST", "LOGIN@HOST", "LOGIN@HOST:x", "x://LOGIN@"])
def test_git_cannot_use_a_proxy(cli, monkeypatch, proxy):
    closed = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("http_proxy", proxy.replace("LOGIN", f"me:{TOKEN}").replace("HOST", closed))
    result = cli("build", recipe_with_source(f"http://{closed}/fork.git"), "--json")
    assert "Cannot fetch" in result.err
    assert_no_leak(result)


@pytest.mark.parametrize(
    "arguments",
    [
        f"build demo.yaml --remote-cache=grpc://ci:{TOKEN}@",
        f"build demo.yaml --remote-executor=https://cache.example?key={TOKEN}",
        f"build demo.yaml --remote-cache grpc://cache.example --remote-header Key:{TOKEN}",
        f"build demo.yaml --remote-header Authorization=Bearer {TOKEN}",
        f"build demo.yaml --remote-jobs --remote-header=Key={TOKEN}",
        f"build demo.yaml --remote-cash=grpc://ci:{TOKEN}@cache.example",
        f"build demo.yaml grpc://ci:{HEAD}/{TAIL}@cache.example",
        f"nightly . --out=store --remote-header Authorization=Bearer {TOKEN}",
        f"nightly . --out=store grpc://ci:{TOKEN}@cache.example",
        f"image push me:{TOKEN}@registry.example/team",
        f"image push https://me:{HEAD}/{TAIL}@registry.example/team",
        f"image push registry.example/team?token={TOKEN}",
    ],
)
def test_a_command_line_is_refused(cli, arguments):
    write_recipe()
    result = cli(*arguments.split())
    assert result.code == 2
    assert_no_leak(result)


@pytest.mark.parametrize("scheme", ["tcp", "https", "ssh", "nonsense"])
def test_the_engine_does_not_answer(cli, monkeypatch, scheme):
    monkeypatch.setenv("DOCKER_HOST", f"{scheme}://me:{TOKEN}@127.0.0.1:{free_port()}")
    results = [cli("doctor", "--json"), cli("build", write_recipe(), "--json")]
    assert [result.code for result in results] == [3, 3]
    assert_no_leak(*results)


@pytest.fixture(params=["CACHE", "EXECUTOR", "HEADER"])
def remote_variable(request, monkeypatch):
    monkeypatch.setenv("TFLITE_BUILDER_REMOTE_CACHE", "grpc://cache.example")
    is_header = request.param == "HEADER"
    value = f"Authorization=Bearer {TOKEN}" if is_header else f"grpc://ci:{TOKEN}@cache.example"
    monkeypatch.setenv(f"TFLITE_BUILDER_REMOTE_{request.param}", value)
    return value


def test_a_build_with_a_remote_service(cli, monkeypatch, remote_variable):
    stand_in_for_the_engine(monkeypatch)
    result = cli("build", write_recipe(artifacts=ARTIFACTS), "--json")
    assert result.code == 0
    assert_no_leak(result)


def test_a_bug_repeats_a_setting(cli, monkeypatch, remote_variable):
    def crash(*_):
        raise RuntimeError(TOKEN) from ValueError(remote_variable)

    stand_in_for_the_engine(monkeypatch)
    monkeypatch.setattr("builder.workflows.making.compile_build", crash)
    result = cli("build", write_recipe(), "--json")
    (log,) = Path("state/logs").glob("*-bug.log")
    assert result.code == 70
    assert "ValueError" in log.read_text()
    assert_no_leak(result)


def echoes_of(settings):
    """What a careless tool could print: its settings, and the password in them by itself."""
    password = f"{HEAD}+{TAIL}"
    return [f"ERROR: cannot use {settings}", f"refused {password} {quote(password)}"]


@pytest.mark.parametrize("route", ["header", "address", "proxy", "proxy with no scheme"])
def test_bazel_repeats_its_settings(monkeypatch, route):
    login = f"me:{HEAD}+{TAIL}"
    headers = [f"Key=Bearer {HEAD}+{TAIL}"] if route == "header" else []
    cache = f"grpc://{login}@cache.example" if route == "address" else "grpc://cache.example"
    if route.startswith("proxy"):
        scheme = "http://" if route == "proxy" else ""
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}{login}@proxy.example:3128")
    remote = parse_remote(cache, None, headers, [], jobs=1)
    job = BazelJob(bazel=Bazel("7.7.1", ["bazel"]), files={}, invocations=[], network=True)
    spec = bazel_run.bazel_container("image", job, 1, {}, remote)
    settings = f"{spec.environment} {remote_files(remote, '7.7.1')['remote.bazelrc']}"
    assert holds_token(settings.encode())

    monkeypatch.setattr(bazel_run, "supervisor_events", lambda _: map(LogLine, echoes_of(settings)))
    container = SimpleNamespace(send=lambda _: None, wait=lambda: ContainerExit(1, False))
    log = io.StringIO()
    evidence = bazel_run.run_bazel(container, job, ["bazel"], log, lambda *_: None, remote)
    assert "cannot use" in log.getvalue()
    assert_no_leak(log.getvalue(), evidence)


def engine_with_no_images(**methods):
    images = SimpleNamespace(has=lambda _: False, find=lambda _: None, **methods)
    return SimpleNamespace(images=images, facts=USUAL_FACTS)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("PIP_INDEX_URL", "https://me:SECRET@pypi.example/simple"),
        ("PIP_INDEX_URL", "https://SECRET@pypi.example/simple"),
        (".pip/pip.conf", "[global]\nindex-url = https://me:SECRET@pypi.example/simple"),
        ("CONDA_CHANNEL_ALIAS", "https://me:SECRET@conda.example"),
        ("CONDA_CHANNEL_ALIAS", "https://conda.example/t/SECRET"),
        (".condarc", "channel_alias: https://conda.example/api/t/SECRET/"),
        ("https_proxy", "http://me:SECRET@proxy.example:3128"),
        ("HTTP_PROXY", "me:SECRET@proxy.example:3128"),
        ("TFLITE_BUILDER_DEBIAN_MIRROR", "http://me:SECRET@debian.example/debian"),
        ("TFLITE_BUILDER_DEBIAN_MIRROR", "http://me:a/SECRET@debian.example/debian"),
        ("TFLITE_BUILDER_DEBIAN_MIRROR", "http://debian.example/debian?token=SECRET"),
        ("TFLITE_BUILDER_IMAGE_REPOSITORY", "me:SECRET@registry.example/team"),
    ],
)
def test_an_image_build_repeats_its_settings(monkeypatch, capsys, setting, value):
    value = value.replace("SECRET", f"{HEAD}+{TAIL}")
    is_file = setting.startswith(".")
    if is_file:
        monkeypatch.delenv("PIP_CONFIG_FILE", raising=False)
        Path(setting).parent.mkdir(exist_ok=True)
        Path(setting).write_text(value)
    else:
        monkeypatch.setenv(setting, value)

    monkeypatch.setattr(network, "_pip_settings", network._pip_settings.__wrapped__)

    def build(_context, _tag, arguments, *_):
        assert holds_token(str(arguments).encode())
        assert not holds_token(arguments["DEBIAN_MIRROR"].encode())  # This one stays in the image.
        return echoes_of(arguments)

    engine = engine_with_no_images(build=build)
    with pytest.raises(BuilderError) as raised:
        ensure_image(engine, "tag", "test", lambda *_: ("base", {}), Progress())
    assert_no_leak(raised.value, *capsys.readouterr(), planted_in=[setting] if is_file else [])


def test_the_bootstrap_repeats_a_proxy(monkeypatch):
    Path("mmdebstrap").write_text('#!/bin/sh\necho >&2 "Unsupported proxy $http_proxy"; exit 1')
    Path("mmdebstrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    monkeypatch.setenv("http_proxy", f"me:{TOKEN}@proxy.example")
    engine = engine_with_no_images(pull_public=lambda *_: "no registry")

    def prepare(update, log):
        return ensure_base(engine, update, log), {}

    with pytest.raises(SetupError, match="could not be bootstrapped") as raised:
        ensure_image(engine, "tag", "test", prepare, Progress())
    (log,) = Path("state/logs").iterdir()
    assert "Unsupported proxy" in log.read_text()
    assert_no_leak(raised.value)


@pytest.mark.parametrize("kind", ["PRIVATE KEY", "RSA PRIVATE KEY", "ENCRYPTED PRIVATE KEY"])
def test_a_private_key_stays_out_of_the_certificates(monkeypatch, kind):
    certificate = "-----BEGIN CERTIFICATE-----\r\nQ09NUEFOWQ==\r\n-----END CERTIFICATE-----"
    key = f"prime1: {TOKEN}\n-----BEGIN {kind}-----\n{TOKEN}\n-----END {kind}-----"
    Path("both.pem").write_bytes("\n".join([certificate, key, certificate]).encode())
    monkeypatch.setenv("SSL_CERT_FILE", "both.pem")
    assert certificate.replace("\r", "").encode() in network.ca_bundle()
    assert not holds_token(network.ca_bundle())
