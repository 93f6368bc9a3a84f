import functools
import hashlib
import http.server
import tarfile
import threading
from pathlib import Path

import pytest

import fetch_sources
from builder.containers import network
from builder.containers.images.toolchain import toolchain_tag
from builder.support.errors import SetupError
from builder.support.folders import DOCKERFILES
from builder.support.secrets import redacted
from builder.toolchain.pins import pins

FILE = "t/tensorflow/tensorflow_2.14.1+dfsg~1.orig.tar.xz"
DIGEST = hashlib.sha256(b"right").hexdigest()


@pytest.fixture
def archive(tmp_path):
    """Three Debian archives on loopback: one has dropped the file, one has other bytes."""
    for name, content in (("snapshot", b"right"), ("tampered", b"wrong")):
        (tmp_path / name / "pool/main" / FILE).parent.mkdir(parents=True)
        (tmp_path / name / "pool/main" / FILE).write_bytes(content)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield lambda *names: [f"http://127.0.0.1:{server.server_port}/{name}/" for name in names]
        server.shutdown()


@pytest.mark.parametrize("first", ["dropped", "tampered"])
def test_a_source_comes_from_its_second_location(archive, first):
    assert fetch_sources.download(FILE, DIGEST, archive(first, "snapshot")) == b"right"


def test_a_source_with_no_good_location_names_each_one(archive):
    with pytest.raises(SystemExit, match=r"(?s)dropped.*404.*tampered.*SHA-256"):
        fetch_sources.download(FILE, DIGEST, archive("dropped", "tampered"))


def test_unpacking_keeps_what_is_named_and_drops_bazel_packages(project):
    with tarfile.open("a.tar.gz", "w:gz") as tar:
        for name in ("src/a.c", "src/BUILD", "gen/BUILD", "docs/a.md"):
            tar.add("chime.tflite", f"top/{name}")
    package = fetch_sources.SourcePackage("1", FILE, DIGEST, keep=["src", "gen/BUILD"])
    fetch_sources.unpack(Path("a.tar.gz"), package, Path("out"))
    assert sorted(str(p) for p in Path("out").glob("*/*")) == ["out/gen/BUILD", "out/src/a.c"]


def test_the_tag_follows_the_pins_and_not_the_network(monkeypatch):
    tag = toolchain_tag()
    monkeypatch.setenv("https_proxy", "http://proxy.example:3128")
    assert toolchain_tag.__wrapped__() == tag
    monkeypatch.setitem(pins().debian, "patch", "2.9-*")
    assert toolchain_tag.__wrapped__() != tag


def test_the_hosts_network_settings_reach_the_build(project, monkeypatch):
    certificate = b"-----BEGIN CERTIFICATE-----\nQ09NUEFOWQ==\n-----END CERTIFICATE-----"
    Path("company.pem").write_bytes(certificate)
    Path("pip.conf").write_text("[global]\nindex-url = https://pypi.example/simple\n")
    monkeypatch.delenv("PIP_INDEX_URL", raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", "pip.conf")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "company.pem")
    monkeypatch.setenv("https_proxy", "http://proxy.example:3128")
    monkeypatch.setenv("TFLITE_BUILDER_DEBIAN_MIRROR", "http://debian.example/debian")
    arguments = network.build_arguments()
    assert arguments["HTTPS_PROXY"] == "http://proxy.example:3128"
    assert arguments["PIP_INDEX_URL"] == "https://pypi.example/simple"
    assert arguments["DEBIAN_MIRROR"] == "http://debian.example/debian"
    assert certificate in network.ca_bundle()


def test_credentials_stay_out_of_the_image_and_the_log(monkeypatch):
    assert redacted("at https://me:secret@pypi.example/") == "at https://***@pypi.example/"
    monkeypatch.setenv("TFLITE_BUILDER_DEBIAN_MIRROR", "http://me:secret@debian.example/")
    with pytest.raises(SetupError, match="credentials"):
        network.build_arguments()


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
    """An image's history keeps its arguments. A Debian mirror with credentials is refused."""
    dockerfile = (DOCKERFILES / folder / "Dockerfile").read_text()
    assert arguments_of_the_shipped_stage(dockerfile) <= {"DEBIAN_MIRROR"}
