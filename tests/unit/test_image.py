import functools
import hashlib
import http.server
import tarfile
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from builder.artifacts.kinds import kind_named
from builder.containers import network
from builder.containers.images import source_archives
from builder.containers.images.toolchain import toolchain_tag
from builder.guest.parts import debian
from builder.guest.parts.downloads import ByteCount, Download, DownloadError, fetch
from builder.guest.parts.messages import Part, Placement, PoolFile
from builder.guest.parts.source_trees import unpack_sources
from builder.support.errors import SetupError
from builder.support.folders import DOCKERFILES, files_under
from builder.support.secrets import redacted
from builder.toolchain.pins import pins
from builder.workflows.plan import plan_recipe
from helpers import write_recipe
from mock_engine import USUAL_FACTS

NAME = "tensorflow_2.14.1+dfsg~1.orig.tar.xz"
FILE = PoolFile(f"t/tensorflow/{NAME}", hashlib.sha256(b"right").hexdigest(), Placement("out"))


@pytest.fixture
def served(project):
    """Yield the address of this folder on loopback, in which two archives have the file."""
    for name, content in (("snapshot", b"right"), ("tampered", b"wrong")):
        Path(name, "pool/main", FILE.path).parent.mkdir(parents=True)
        Path(name, "pool/main", FILE.path).write_bytes(content)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=project)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def download_source(served, monkeypatch):
    def download(mirror, snapshot):
        monkeypatch.setattr(debian, "_mirror", lambda: f"{served}/{mirror}")
        monkeypatch.setattr(debian, "_snapshot_archive", lambda: f"{served}/@SNAPSHOTID@")
        # This is what the host sends to the container.
        for name, file in source_archives.supplied_files([Part("sources", pool=(FILE,))]).items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(file.read_bytes())
        own_mirror = source_archives.mirror_address(USUAL_FACTS)
        job = SimpleNamespace(snapshot=snapshot, source_mirror=own_mirror)
        count = ByteCount()
        fetch(debian.pool_download(FILE, job), Path("fetched"), count)
        assert count.totals() == (5, 5)
        return Path("fetched").read_bytes()

    return download


@pytest.mark.parametrize("mirror", ["dropped", "tampered"])
def test_a_source_comes_from_its_second_location(download_source, mirror):
    assert download_source(mirror, "snapshot") == b"right"


def test_a_source_with_no_good_location_names_each_one(download_source):
    with pytest.raises(DownloadError, match=r"(?s)dropped.*404.*tampered.*SHA256"):
        download_source("dropped", "tampered")


@pytest.mark.parametrize("setting", ["mine", "{served}/mine/"])
def test_a_source_that_debian_has_dropped_comes_from_the_users_own_copy(
    download_source, served, monkeypatch, setting
):
    Path("mine").mkdir()
    Path("mine", NAME).write_bytes(b"right")
    monkeypatch.setenv(source_archives.SETTING, setting.format(served=served))
    assert download_source("dropped", "dropped") == b"right"


def test_a_folder_of_sources_that_is_not_there_is_refused(download_source, monkeypatch):
    monkeypatch.setenv(source_archives.SETTING, "nowhere")
    with pytest.raises(SetupError, match="no folder nowhere"):
        download_source("snapshot", "snapshot")


def test_a_login_in_an_address_is_sent_as_one(served):
    url = f"{served.replace('//', '//me:p%40ss@')}/snapshot/pool/main/{FILE.path}"
    download = Download(NAME, (url,), f"sha256:{FILE.sha256}", FILE.placement)
    fetch(download, Path("fetched"), ByteCount())
    assert Path("fetched").read_bytes() == b"right"


def test_unpacking_keeps_what_is_named_and_drops_what_bazel_must_not_see(project):
    Path("list.bzl").write_text('PROD_A = [\n  "src/a.c",\n]\nNON_PROD_A = [\n  "src/b.c",\n]\n')
    with tarfile.open("a.tar.gz", "w:gz") as tar:
        for name in ("src/a.c", "src/b.c", "src/BUILD", "gen/BUILD", "docs/a.md"):
            tar.add("chime.tflite", f"top/{name}")
        tar.add("list.bzl", "top/gen/a_microkernels.bzl")
    placement = Placement("out", keep=("src", "gen", "gen/BUILD"), strip=1)
    unpack_sources(project / "a.tar.gz", placement)
    assert list(files_under(Path("out"))) == ["gen/BUILD", "gen/a_microkernels.bzl", "src/a.c"]


@pytest.mark.parametrize(
    ("artifact", "expected"),
    [
        ("c_library: {archs: x86_64}", "qemu-x86_64 sysroot-x86_64"),
        ("c_library: {archs: arm64-v8a}", ""),
        ("jar: {archs: x86_64}", "qemu-x86_64 sysroot-x86_64"),
        ("jar", "debian-libraries-aarch64 jvm-aarch64 qemu-aarch64 sysroot-aarch64"),
        (
            "wheel: {archs: x86_64, python: 3.12}",
            "python-headers python3.12-x86_64 qemu-x86_64 sysroot-x86_64",
        ),
        (
            "wheel: {python: any}",
            "python-headers python3.10-aarch64 python3.14-aarch64 qemu-aarch64 sysroot-aarch64",
        ),
    ],
)
def test_a_recipe_asks_only_for_the_parts_that_it_needs(project, artifact, expected):
    plan = plan_recipe(write_recipe(artifacts=artifact))
    ((kind, options),) = plan.artifacts.items()
    parts = kind_named(kind).image_parts(options, plan.runtime, "x86_64")
    assert sorted({part.name for part in parts}) == expected.split()


def test_the_tag_follows_the_pins_and_not_the_network(monkeypatch):
    tag = toolchain_tag("x86_64")
    monkeypatch.setenv("https_proxy", "http://proxy.example:3128")
    assert toolchain_tag.__wrapped__("x86_64") == tag
    monkeypatch.setitem(pins().foreign_libraries, "libc6", "2.42-*")
    assert toolchain_tag.__wrapped__("x86_64") != tag


def test_the_hosts_network_settings_reach_the_build(project, monkeypatch):
    certificate = b"-----BEGIN CERTIFICATE-----\nQ09NUEFOWQ==\n-----END CERTIFICATE-----"
    Path("company.pem").write_bytes(certificate)
    Path("pip.conf").write_text("[global]\nindex-url = https://pypi.example/simple\n")
    monkeypatch.delenv("PIP_INDEX_URL", raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", "pip.conf")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "company.pem")
    monkeypatch.setenv("https_proxy", "http://proxy.example:3128")
    monkeypatch.setenv("TFLITE_BUILDER_DEBIAN_MIRROR", "http://debian.example/debian")
    monkeypatch.setattr(network, "_pip_settings", network._pip_settings.__wrapped__)
    arguments = network.download_settings()
    assert arguments["HTTPS_PROXY"] == "http://proxy.example:3128"
    assert arguments["PIP_INDEX_URL"] == "https://pypi.example/simple"
    assert arguments["DEBIAN_MIRROR"] == "http://debian.example/debian"
    assert certificate in network.ca_bundle()


def test_credentials_stay_out_of_the_image_and_the_log(monkeypatch):
    assert redacted("at https://me:secret@pypi.example/") == "at https://***@pypi.example/"
    monkeypatch.setenv("TFLITE_BUILDER_DEBIAN_MIRROR", "http://me:secret@debian.example/")
    with pytest.raises(SetupError, match="credentials"):
        network.download_settings()


def arguments_of_the_shipped_stage(dockerfile):
    """List what the last stage declares, and what the stages under it do."""
    declared_by_stage = {}
    declared = set()
    for line in dockerfile.replace("\\\n", " ").splitlines():
        instruction, *words = line.split() or [""]
        if instruction.upper() == "FROM":
            declared = set(declared_by_stage.get(words[0], ()))
            declared_by_stage[words[-1] if len(words) > 1 else None] = declared
        elif instruction.upper() == "ARG":
            declared |= {word.partition("=")[0] for word in words}
    return declared


def test_a_stage_has_the_arguments_of_the_stages_under_it():
    dockerfile = "FROM x AS a\nARG A\nFROM x AS b\nARG B\nFROM a\nARG C=1\nCOPY --from=b / /"
    assert arguments_of_the_shipped_stage(dockerfile) == {"A", "C"}


@pytest.mark.parametrize(
    "folder", sorted(path.parent.name for path in DOCKERFILES.glob("*/Dockerfile"))
)
def test_no_shipped_stage_has_an_argument_that_can_hold_a_secret(folder):
    """An image's history keeps its arguments."""
    dockerfile = (DOCKERFILES / folder / "Dockerfile").read_text()
    assert arguments_of_the_shipped_stage(dockerfile) == set()
