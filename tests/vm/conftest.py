from contextlib import ExitStack
from pathlib import Path

import pytest

from builder.containers.engine.client import connect
from builder.containers.images import sharing
from builder.containers.images.debian import ensure_debian
from builder.containers.images.parts import ensure_parts
from builder.guest.parts.messages import Part
from builder.support.progress import Progress
from builder.toolchain import image_paths
from builder.toolchain.parts.core import bazel_part, source_archive
from builder.toolchain.pins import pins
from vm.machine import make_disk, running

THREE_ENGINES = ["docker", "rootless-docker", "rootless-podman"]
PYTHON_IMAGE = "tflite-builder:only-python"
BAZEL_IMAGE = "tflite-builder:only-bazel"


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    with running(make_disk(), tmp_path_factory.mktemp("vm") / "console") as started:
        yield started


@pytest.fixture(scope="session")
def archive_of_images(engine, tmp_path_factory):
    """This machine's engine makes an image with no parts, which is quick to load."""
    ensure_debian(engine, PYTHON_IMAGE, "test", Progress())
    return moved_to_an_archive(engine, PYTHON_IMAGE, tmp_path_factory)


def moved_to_an_archive(engine, tag, tmp_path_factory):
    archive = tmp_path_factory.mktemp("images") / "images.tar"
    sharing.save(engine, [tag], archive, lambda *_: None)
    engine.images.remove(tag)
    return archive


@pytest.fixture(scope="session", params=THREE_ENGINES)
def engine_name(request):
    return request.param


@pytest.fixture(scope="session")
def guest_engine(machine, engine_name, archive_of_images):
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DOCKER_HOST", machine.address_of(engine_name))
            connected = stack.enter_context(connect())
        sharing.load(connected, archive_of_images, lambda *_: None)
        yield connected


@pytest.fixture(scope="session")
def python_image(guest_engine):
    return PYTHON_IMAGE


@pytest.fixture
def bazel_image(engine, guest_engine, engine_name, tmp_path_factory):
    if engine_name != "docker":
        pytest.skip("under emulation Bazel takes half an hour, so only one engine runs it")
    skylib = source_archive("skylib", pins().sources.packages["skylib"])
    bazel = bazel_part("bazel", pins().bazel, image_paths.BAZEL, engine.facts.arch)
    ensure_debian(engine, BAZEL_IMAGE, "test", Progress())
    ensure_parts(engine, BAZEL_IMAGE, [bazel, Part("skylib", pool=(skylib,))], Progress())
    archive = moved_to_an_archive(engine, BAZEL_IMAGE, tmp_path_factory)
    sharing.load(guest_engine, archive, lambda *_: None)
    return BAZEL_IMAGE


@pytest.fixture
def log(project):
    with Path("log").open("w", buffering=1) as file:
        yield file
    print(Path("log").read_text()[-3000:])
