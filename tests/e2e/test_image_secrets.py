"""What the engine keeps of the settings that an image was built with."""

import os
import tarfile
import uuid
from pathlib import Path

import pytest

from builder.containers.engine.ownership import OURS
from builder.containers.images.base import ensure_base
from builder.containers.images.building import ensure_image
from builder.containers.images.debian import ensure_debian
from builder.containers.images.parts import ensure_parts
from builder.guest.parts.messages import Part
from builder.support.progress import Progress
from helpers import run
from planted_token import TOKEN, files_with_token, holds_token

pytestmark = pytest.mark.usefixtures("project")

MIRRORS = ("PIP_INDEX_URL", "CONDA_CHANNEL_ALIAS")
PROXIES = ("http_proxy", "https_proxy")

# The first stage shows that the settings do arrive.
STAND_IN = """
ARG BASE
FROM ${BASE} AS downloads
ARG PIP_INDEX_URL
ARG CONDA_CHANNEL_ALIAS
RUN echo "using $PIP_INDEX_URL $CONDA_CHANNEL_ALIAS $https_proxy" && echo UNIQUE > /downloaded

FROM ${BASE}
DECLARED
COPY ca-bundle.pem /
COPY --from=downloads /downloaded /
RUN test -n "$https_proxy"
"""


@pytest.fixture
def build_stand_in(engine, monkeypatch):
    with Path(os.devnull).open("w") as log:
        base = ensure_base(engine, lambda *_: None, log)
    tag = f"tflite-builder:test-{uuid.uuid4().hex}"

    def build(declared):
        dockerfile = STAND_IN.replace("DECLARED", declared).replace("UNIQUE", tag)
        context = {"Dockerfile": dockerfile.encode()}
        with monkeypatch.context() as patch:
            for name in (*MIRRORS, *PROXIES):
                patch.setenv(name, f"http://me:{TOKEN}@mirror.example")
            patch.setenv("TFLITE_BUILDER_STATE", "state")
            patch.setenv("PIP_CERT", "key.pem")
            Path("key.pem").write_text(f"-----BEGIN PRIVATE KEY-----\n{TOKEN}\n")
            return ensure_image(
                engine, tag, "test", lambda *_: (base, context), Progress(), {OURS: ""}
            )

    yield build
    engine.images.remove(tag)


def records_of(engine, tag):
    return f"{engine._api.history(tag)} {engine._api.inspect_image(tag)}"


def test_a_saved_image_holds_no_secret(build_stand_in):
    run("image", "save", "image.tar", "--tag", build_stand_in(declared=""))
    with tarfile.open("image.tar") as archive:
        parts = [member for member in archive if member.isfile()]
        assert not [part.name for part in parts if holds_token(archive.extractfile(part).read())]
    (log,) = Path("state/logs").iterdir()
    assert "using" + " http://***@mirror.example" * 3 in log.read_text()
    assert not files_with_token("state")


@pytest.mark.parametrize("name", ["PIP_INDEX_URL", "https_proxy"])
def test_an_argument_that_the_last_stage_declares_does_reach_the_history(
    engine, build_stand_in, name
):
    """This is why tests/unit/test_image.py forbids it in the real Dockerfiles."""
    assert TOKEN in records_of(engine, build_stand_in(declared=f"ARG {name}"))


def test_the_toolchain_image_records_no_setting_that_can_hold_a_secret(engine, image):
    records = records_of(engine, image).lower()
    assert "guest.parts.install" in records
    assert not [name for name in (*MIRRORS, *PROXIES) if name.lower() in records]


def test_a_part_gets_the_settings_and_leaves_none_in_the_image(engine, monkeypatch):
    tag = ensure_debian(engine, f"tflite-builder:test-{uuid.uuid4().hex}", "test", Progress())
    for name in (*MIRRORS, *PROXIES):
        monkeypatch.setenv(name, f"http://me:{TOKEN}@mirror.example")
    monkeypatch.setenv("TFLITE_BUILDER_STATE", "state")
    has_them = ("sh", "-c", 'test -n "$https_proxy" && test -n "$PIP_INDEX_URL"')
    try:
        ensure_parts(engine, tag, [Part("nothing", finish=(has_them,))], Progress())
        run("image", "save", "image.tar", "--tag", tag)
    finally:
        engine.images.remove(tag)
    assert TOKEN.encode() not in Path("image.tar").read_bytes()
    assert not files_with_token("state")
