"""Engines and settings that differ from the usual Docker as root on Linux."""

import json
import os
import shutil
import ssl
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import docker
import pytest
import trustme

from builder.containers import network
from builder.containers.capacity import measuring
from builder.containers.capacity.admission import DISK_FOR_BUILD, DISK_FOR_IMAGE, require_disk
from builder.containers.capacity.measuring import Capacity
from builder.containers.engine import podman
from builder.containers.engine.client import connect
from builder.containers.engine.container import Container, ContainerSpec
from builder.containers.engine.ownership import OURS
from builder.containers.images import sharing
from builder.containers.images.base import ensure_base
from builder.containers.images.tensorflow import tensorflow_tag
from builder.containers.images.toolchain import toolchain_tag
from builder.support.errors import SetupError
from builder.support.progress import Progress
from builder.support.units import GIB, MIB
from builder.toolchain.pins import pins
from helpers import free_port
from mock_engine import PODMAN, MockEngine, serve

pytestmark = pytest.mark.usefixtures("project")

REPOSITORY = "registry.example/team/toolchain"
TAG = "tflite-builder:0123456789abcdef-x86_64"
AMD64_IMAGE = {"Size": 1, "Architecture": "amd64"}
ROOTLESS = {"SecurityOptions": ["name=rootless"]}


def ignore(*_):
    pass


@pytest.fixture(autouse=True)
def docker_settings(project, monkeypatch):
    """Return a function that writes Docker's config.json."""
    monkeypatch.setenv("DOCKER_CONFIG", str(project / "docker"))
    for name in ("DOCKER_CONTEXT", "TFLITE_BUILDER_NETWORK", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    Path("docker").mkdir()

    def write(**settings):
        Path("docker/config.json").write_text(json.dumps(settings))

    write()
    return write


@pytest.fixture
def mock(monkeypatch):
    engine = MockEngine()
    server = serve(engine)
    monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
    yield engine
    server.shutdown()


@pytest.fixture
def program(project, monkeypatch):
    """Return a function that puts a shell script on the PATH."""
    Path("bin").mkdir()
    monkeypatch.setenv("PATH", f"{project / 'bin'}{os.pathsep}{os.environ['PATH']}")

    def write(name, script):
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)

    return write


def created_with(mock, spec):
    """Return the settings that the engine gets for a container."""
    mock.answers |= {"POST /containers/create": {"Id": "c"}, "DELETE /containers/c": {}}
    with connect() as engine, engine.container(spec):
        return mock.asked("POST", "/containers/create")[-1].json


# Logins


@pytest.mark.parametrize(
    "settings", [{"credsStore": "absent"}, {"credHelpers": {"unrelated.example": "broken"}}]
)
def test_a_build_and_a_public_pull_ask_no_helper(mock, docker_settings, program, settings):
    program("docker-credential-broken", "touch asked; exit 1")
    docker_settings(**settings)
    mock.answers |= {"POST /build": {"stream": "built"}, "POST /images/create": {}}
    with connect() as engine, warnings.catch_warnings():
        warnings.simplefilter("error")
        list(engine.images.build({"Dockerfile": b"FROM scratch"}, TAG, {}))
        assert engine.images.pull_public("debian:13", ignore) is None
    assert mock.asked("POST", "/build")
    assert not Path("asked").exists()


def test_a_helper_that_a_push_needs_is_named_when_it_fails(mock, docker_settings):
    docker_settings(credsStore="absent")
    with connect() as engine, pytest.raises(SetupError, match="docker-credential-absent could not"):
        engine.images.push(f"{REPOSITORY}:x", ignore)


def test_a_teams_image_is_pulled_with_the_login_of_its_own_registry(mock, docker_settings, program):
    program("docker-credential-good", """echo '{"Username": "me", "Secret": "word"}' """)
    docker_settings(credsStore="absent", credHelpers={"registry.example": "good"})
    mock.answers["POST /images/create"] = {}
    with connect() as engine:
        assert engine.images.pull(f"{REPOSITORY}:x", ignore) is None
    assert mock.asked("POST", "/images/create")[0].login["Password"] == "word"


def test_a_push_with_no_login_still_has_the_header(mock):
    mock.answers["POST /images/.*/push"] = {}
    with connect() as engine:
        assert engine.images.push(f"{REPOSITORY}:x", ignore) is None
    (push,) = mock.asked("POST", "/images/.*/push")
    assert "X-Registry-Auth" in push.headers
    assert push.login == {}


def test_a_push_that_fails_with_only_a_detail_has_failed(mock):
    mock.answers["POST /images/.*/push"] = {"errorDetail": {"message": "denied"}}
    with connect() as engine:
        assert engine.images.push(f"{REPOSITORY}:x", ignore) == "denied"


# Architectures


@pytest.mark.parametrize("tag_for", [toolchain_tag, tensorflow_tag])
def test_engines_of_two_architectures_share_no_name_in_a_repository(tag_for):
    names = [sharing.name_in(REPOSITORY, tag_for(arch)) for arch in ("aarch64", "x86_64")]
    assert [name.rpartition("-")[2] for name in names] == ["aarch64", "x86_64"]


def test_a_pulled_image_for_another_architecture_is_not_taken(mock):
    mock.version["Arch"] = "arm64"
    mock.answers |= {
        "POST /images/create": {},
        "GET /images/registry.*/json": AMD64_IMAGE,
        "POST /images/.*/tag": {},
    }
    with connect() as engine, pytest.raises(SetupError, match=r"is for x86_64.*is aarch64"):
        sharing.pull_prebuilt(engine, REPOSITORY, TAG, Progress())
    assert not mock.asked("POST", "/images/.*/tag")


def test_a_base_image_for_another_architecture_is_pulled_again(mock):
    mock.version["Arch"] = "arm64"
    mock.answers |= {"POST /images/create": {}, "GET /images/.*/json": AMD64_IMAGE}
    with connect() as engine:
        assert ensure_base(engine, ignore, sys.stderr) == pins().base.image
    assert mock.asked("POST", "/images/create")


# Limits and networks


@pytest.mark.parametrize(("info", "is_limited"), [({}, True), (ROOTLESS, False)])
def test_podman_is_asked_for_more_processes_only_as_root(mock, info, is_limited):
    mock.version |= PODMAN
    mock.info |= info
    settings = created_with(mock, ContainerSpec("image", ["true"], GIB))
    assert bool(settings["HostConfig"].get("Ulimits")) == is_limited


@pytest.mark.parametrize(
    ("options", "setting", "expected"),
    [([], "", "host"), (["name=userns"], "", "bridge"), ([], "office", "office")],
)
def test_the_network_suits_the_engine_or_the_user(mock, monkeypatch, options, setting, expected):
    mock.info["SecurityOptions"] = options
    monkeypatch.setenv("TFLITE_BUILDER_NETWORK", setting)
    settings = created_with(mock, ContainerSpec("image", ["true"], GIB, network=True))
    assert settings["HostConfig"]["NetworkMode"] == expected


@pytest.mark.parametrize(
    ("info", "host"),
    [
        ({}, "localhost"),
        (ROOTLESS, "10.0.2.2"),
        ({"OperatingSystem": "Docker Desktop"}, "host.docker.internal"),
    ],
)
def test_a_proxy_on_loopback_is_named_as_a_container_reaches_it(mock, info, host):
    mock.info |= info
    settings = {
        "http_proxy": "http://me:word@localhost:3128",
        "no_proxy": "localhost",
        "PIP_INDEX_URL": "https://localhost.example/simple",
    }
    with connect() as engine:
        seen = network.as_seen_from_containers(settings, engine.facts)
    assert seen == settings | {"http_proxy": f"http://me:word@{host}:3128"}


@pytest.mark.parametrize("becomes_an_image", [False, True])
def test_the_proxy_in_dockers_settings_reaches_no_image(mock, docker_settings, becomes_an_image):
    docker_settings(proxies={"default": {"httpsProxy": "http://me:word@proxy.example"}})
    spec = ContainerSpec("image", ["true"], GIB, network=True, becomes_an_image=becomes_an_image)
    assert ("word" in str(created_with(mock, spec))) != becomes_an_image


# Finding the engine


def test_a_dead_context_is_reported_and_podman_is_not_tried(docker_settings, program, monkeypatch):
    monkeypatch.delenv("DOCKER_HOST")
    program("podman", "touch started; exit 1")
    docker.ContextAPI.create_context("desktop", host=f"tcp://127.0.0.1:{free_port()}")
    docker_settings(currentContext="desktop")
    with pytest.raises(SetupError, match=r"context 'desktop'.*refused"), connect():
        pass
    assert not Path("started").exists()


@pytest.mark.parametrize(
    ("system", "connection", "address"),
    [
        ("Darwin", {"PodmanSocket": {"Path": "/p.sock"}, "PodmanPipe": None}, "unix:///p.sock"),
        ("Windows", {"PodmanPipe": {"Path": r"\\.\pipe\podman"}}, "npipe:////./pipe/podman"),
    ],
)
def test_podmans_machine_is_asked_for_its_address(
    program, monkeypatch, system, connection, address
):
    Path("machines").write_text(json.dumps([{"State": "running", "ConnectionInfo": connection}]))
    program("podman", '[ "$*" = "machine inspect" ] && cat machines')
    monkeypatch.setattr(podman.platform, "system", lambda: system)
    with podman.podman_address() as found:
        assert found == address


def test_a_stopped_podman_machine_gets_its_remedy(program, monkeypatch):
    program("podman", """echo '[{"State": "stopped"}]' """)
    monkeypatch.setattr(podman.platform, "system", lambda: "Darwin")
    with pytest.raises(SetupError, match="podman machine start"), podman.podman_address():
        pass


@pytest.fixture
def engine_with_tls(project, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    client = authority.issue_cert("client")
    authority.cert_pem.write_to_path("ca.pem")
    client.cert_chain_pems[0].write_to_path("cert.pem")
    client.private_key_pem.write_to_path("key.pem")
    server = serve(MockEngine(), context)
    monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("DOCKER_TLS_VERIFY", "1")
    monkeypatch.setenv("DOCKER_CERT_PATH", str(project))
    yield
    server.shutdown()


@pytest.mark.usefixtures("engine_with_tls")
def test_the_webs_certificates_do_not_replace_the_engines(monkeypatch):
    trustme.CA().cert_pem.write_to_path("company.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "company.pem")
    with connect() as engine:
        assert engine.facts.hostname == "engine"


@pytest.mark.usefixtures("engine_with_tls")
def test_an_engine_that_is_not_trusted_says_why(cli):
    trustme.CA().cert_pem.write_to_path("ca.pem")
    assert "certificate verify failed" in cli("image", "list").err


# Measuring


def with_container(mock, state, labels, **details):
    mock.answers |= {
        "GET /containers/json": [{"Id": "c", "State": state, "Labels": labels}],
        "GET /containers/c/json": {"HostConfig": {"Memory": GIB}, **details},
        "DELETE /containers/c": {},
    }


def test_an_engine_with_an_old_api_is_measured(mock):
    mock.version["ApiVersion"] = "1.40"
    with_container(mock, "running", {})
    mock.answers["GET /containers/c/stats"] = {"memory_stats": {"usage": 5 * MIB}}
    with connect() as engine:
        assert [held.used for held in engine.containers.memory_held()] == [5 * MIB]


def test_the_page_cache_in_podmans_total_is_not_counted(mock, monkeypatch):
    with_container(mock, "running", {OURS: ""})
    mock.answers |= {
        "GET /containers/c/stats": {"memory_stats": {"usage": 900 * MIB}},
        "POST /containers/c/exec": {"Id": "e"},
    }
    counters = f"anon {100 * MIB}\nfile {800 * MIB}\n".encode()
    monkeypatch.setattr("docker.APIClient.exec_start", lambda *_: counters)
    with connect() as engine:
        assert [held.used for held in engine.containers.memory_held()] == [100 * MIB]


@pytest.mark.parametrize(
    ("state", "created", "machine", "is_removed"),
    [
        ("created", "2026-03-01T11:00:00Z", "laptop", True),
        ("exited", "2026-03-01T11:00:00Z", "laptop", True),
        ("created", "2026-03-01T12:59:00+01:00", "laptop", False),
        ("running", "2026-03-01T11:00:00Z", "laptop", False),
        # The user has made this one from an image of ours.
        ("created", "2026-03-01T11:00:00Z", "", False),
    ],
)
def test_another_machines_container_goes_once_it_has_been_idle(
    mock, state, created, machine, is_removed
):
    labels = {OURS: "", f"{OURS}.machine": machine, f"{OURS}.process": "1@1"}
    never = {"FinishedAt": "0001-01-01T00:00:00Z"}
    with_container(mock, state, labels, Created=created, State=never)
    with connect() as engine:
        assert engine.containers.remove_orphans() == is_removed
    assert bool(mock.asked("DELETE", "/containers/c")) == is_removed


def test_the_containerd_store_is_measured_where_it_lies_and_needs_more(mock, monkeypatch):
    mock.info["DriverStatus"] = [["driver-type", "io.containerd.snapshotter.v1"]]
    mock.answers["GET /containers/json"] = []
    free = {"/var/lib/docker": 100 * GIB, "/var/lib/containerd": 2 * GIB}
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=free[folder]))
    monkeypatch.setattr(measuring, "_is_local", lambda _: True)
    with connect() as engine:
        assert measuring.measure_capacity(engine, None).free_disk == 2 * GIB
        enough_for_others = Capacity(GIB, GIB, 1, DISK_FOR_BUILD + DISK_FOR_IMAGE)
        with pytest.raises(SetupError, match="Not enough disk"):
            require_disk(engine, enough_for_others, has_image=False)


def test_the_end_of_a_log_that_podman_stopped_following_is_read_afterwards():
    def logs(_id, stream=False, follow=False):
        return iter([b"first\nsec"]) if follow else b"first\nsecond\nthird\n"

    api = SimpleNamespace(start=lambda _id: None, wait=lambda _id, timeout: None, logs=logs)
    assert list(Container(api, "id", [], is_podman=True).run()) == ["first", "second", "third"]
