"""The settings of a remote cache, and the pruning of the local one."""

import base64
import os
from pathlib import Path

import pytest

from builder.compile.remote import parse_remote
from builder.compile.remote_bazelrc import remote_files
from builder.guest.prune import CacheFolder, CacheSize, PruneJob, prune
from builder.support.errors import InputError
from builder.support.secrets import redacted
from helpers import write_recipe


def remote_cache(url, *headers):
    return parse_remote(cache=url, executor=None, headers=headers, properties=[], jobs=1)


def test_a_password_leaves_the_address_and_is_scrubbed_from_output():
    remote = remote_cache("https://ci:p%40ss@cache.example/x", "X-Key=Bearer s3cret")
    assert remote.cache == "https://cache.example/x"
    assert (
        "Authorization=Basic Y2k6cEBzcw=="
        in remote_files(remote, "7.7.1")["remote.bazelrc"].decode()
    )
    assert redacted("no such token s3cret or Y2k6cEBzcw==") == "no such token *** or ***"
    assert "s3cret" not in repr(remote)


@pytest.mark.parametrize("password", ["a/b", "a#b", "a?b", "a@b", "a:b", "[a]"])
def test_a_password_need_not_be_escaped(password):
    remote = remote_cache(f"grpcs://ci:{password}@cache.example:443")
    token = base64.b64encode(f"ci:{password}".encode()).decode()
    assert remote.cache == "grpcs://cache.example:443"
    assert remote.headers == (f"Authorization=Basic {token}",)


@pytest.mark.parametrize("url", ["grpc://cache", "grpc://[::1]:9092", "http://A_b.example/x/%7Ey"])
def test_an_address_reaches_bazel_as_it_was_written(url):
    bazelrc = remote_files(remote_cache(url), "7.7.1")["remote.bazelrc"].decode()
    assert f"--remote_cache={url}" in bazelrc
    assert "--tls_certificate" not in bazelrc


@pytest.mark.parametrize(("jobs", "connections"), [(16, 1), (50, 1), (51, 2), (1024, 21)])
def test_the_calls_to_a_grpc_server_are_bounded_by_the_jobs(jobs, connections):
    bazelrc = remote_files(parse_remote(None, "grpc://executor", [], [], jobs), "7.7.1")[
        "remote.bazelrc"
    ]
    assert f"--remote_max_connections={connections}\n" in bazelrc.decode()


def test_an_http_cache_keeps_its_connections_as_each_carries_one_call():
    assert (
        b"connections" not in remote_files(remote_cache("http://cache"), "7.7.1")["remote.bazelrc"]
    )


def test_a_tls_address_gets_the_hosts_certificates():
    bazelrc = remote_files(remote_cache("grpcs://cache"), "7.7.1")["remote.bazelrc"].decode()
    assert "--tls_certificate=/work/remote.pem" in bazelrc


@pytest.mark.parametrize(
    "url",
    [
        "cache.example:9092",
        "grpc://",
        "grpc://cache:",
        "grpc://cache:port",
        "grpc://cache:70000",
        "grpc://[::1",
        "grpc://[::1]x",
        "grpc://two words",
        "grpc://cache\n",
        "https://cache/x?token=1",
        "https://cache#",
    ],
)
def test_what_is_no_address_is_refused(url):
    with pytest.raises(InputError, match="--remote-cache is not an address"):
        remote_cache(url)


@pytest.mark.parametrize(
    "flags",
    [
        ["--remote-cache", "ftp://ci:s3cret@cache.example"],
        ["--remote-executor", "https://ci:s3cret@cache.example"],
        ["--remote-cache", "grpc://cache.example", "--remote-header", "A=s3cret\nbuild --x"],
    ],
)
def test_a_bad_setting_is_refused_and_not_repeated(cli, flags):
    result = cli("build", write_recipe(), *flags)
    assert result.code == 2
    assert f"{flags[-2]} is not" in result.err
    assert "s3cret" not in result.err


def write_ten_bytes(name, *, last_used):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(bytes(10))
    os.utime(name, (last_used, last_used))


@pytest.mark.usefixtures("project")
def test_pruning_takes_the_least_recently_used_whole_entries():
    write_ten_bytes("outside", last_used=1)
    write_ten_bytes("cache/old/a", last_used=2)
    write_ten_bytes("cache/old/b", last_used=3)
    write_ten_bytes("cache/new", last_used=4)

    def size_after_pruning(limit):
        return prune(PruneJob({"it": CacheFolder("cache", "*")}, limit)).sizes["it"]

    assert size_after_pruning(None) == CacheSize(kept=30, removed=0)
    assert size_after_pruning(30) == CacheSize(kept=30, removed=0)
    assert size_after_pruning(25) == CacheSize(kept=10, removed=20)
    assert list(Path("cache").iterdir()) == [Path("cache/new")]
    assert Path("outside").exists()


def test_an_instance_and_a_client_certificate_reach_bazel(cli, monkeypatch):
    Path("me.pem").write_text("certificate")
    Path("me.key").write_text("key")
    seen = []
    monkeypatch.setattr(
        "builder.workflows.build.Builder.build_all", lambda self, *_: seen.append(self) or []
    )
    flags = ["--remote-instance=main/ci", "--remote-certificate=me.pem", "--remote-key=me.key"]
    assert cli("build", write_recipe(), "--remote-cache=grpcs://cache", *flags).code == 0

    files = remote_files(seen[0].options.remote, "7.7.1")
    assert {
        "build --remote_instance_name=main/ci",
        "build --tls_client_certificate=/work/client.pem",
        "build --tls_client_key=/work/client.key",
    } <= set(files["remote.bazelrc"].decode().splitlines())
    assert (files["client.pem"].read_text(), files["client.key"].read_text()) == (
        "certificate",
        "key",
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--remote-cache=grpcs://cache", "--remote-key=chime.tflite"], "go together"),
        (
            [
                "--remote-cache=grpc://cache",
                "--remote-key=chime.tflite",
                "--remote-certificate=chime.tflite",
            ],
            "only over TLS",
        ),
        (["--remote-cache=grpc://cache", "--remote-instance=a\nbuild --x"], "not a name"),
    ],
)
def test_remote_settings_that_cannot_work_are_refused(cli, flags, cause):
    refused = cli("build", write_recipe(), *flags)
    assert refused.code == 2
    assert cause in refused.err
