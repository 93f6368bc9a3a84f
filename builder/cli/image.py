import os
from collections.abc import Sequence
from pathlib import Path

import click

from builder.cli.output import json_option, print_json, print_rows, say
from builder.containers.capacity.admission import require_disk
from builder.containers.capacity.measuring import measure_capacity
from builder.containers.engine.client import Engine, connect
from builder.containers.engine.images import Image
from builder.containers.images import sharing
from builder.containers.images.tensorflow import ensure_tensorflow, tensorflow_tag
from builder.containers.images.toolchain import ensure_toolchain, toolchain_tag
from builder.support.errors import InputError, suggest
from builder.support.progress import Progress
from builder.support.units import format_memory

_tag_option = click.option(
    "--tag", "tags", multiple=True, help="Just this image of `image list`. May be repeated."
)


@click.group("image")
def command() -> None:
    """Build, list, share and prune the images."""


@command.command("build")
@click.option("--tensorflow", is_flag=True, help="Also the image for TensorFlow models.")
def build_image(tensorflow: bool) -> None:
    """Build the toolchain image unless the engine has it, and print its tag."""
    with connect() as engine:
        say(_toolchain(engine))
        if tensorflow:
            say(ensure_tensorflow(engine, Progress()))


@command.command("list")
@json_option
def list_images(as_json: bool) -> None:
    """Show this program's images, and which of them this release uses."""
    with connect() as engine:
        images = _images(engine)
    if as_json:
        rows = [{"tag": i.tag, "bytes": i.size, "current": used} for i, used in images.items()]
        print_json({"images": rows})
    else:
        states = {True: "current", False: "outdated"}
        print_rows(((i.tag, format_memory(i.size), states[used]) for i, used in images.items()), 0)


@command.command("save")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@_tag_option
def save_images(file: Path, tags: tuple[str, ...]) -> None:
    """Write the current images to FILE, which is compressed if it ends in .gz."""
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}.", "Make it first.")
    with connect() as engine:
        chosen = _chosen(engine, tags)
        with Progress().step(f"Saving {', '.join(chosen)}"):
            sharing.save(engine, chosen, file)
    say(str(file))


@command.command("load")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def load_images(file: Path) -> None:
    """Load the images that `image save` wrote."""
    progress = Progress()
    with connect() as engine:
        with progress.step(f"Loading {file}"):
            sharing.load(engine, file)
        if not engine.images.has(toolchain_tag()):
            progress.warn(f"this release needs {toolchain_tag()}, which the file did not hold.")


@command.command("push")
@click.argument("repository", envvar=sharing.SETTING)
@_tag_option
def push_images(repository: str, tags: tuple[str, ...]) -> None:
    """Push the current images, for machines that set TFLITE_BUILDER_IMAGE_REPOSITORY."""
    sharing.name_in(repository, toolchain_tag())  # refuses a bad name before any build
    os.environ.pop(sharing.SETTING, None)  # what is to be pushed cannot be pulled
    with connect() as engine:
        for tag in _chosen(engine, tags):
            say(sharing.push(engine, repository, tag, Progress()))


@command.command("prune")
def prune_images() -> None:
    """Remove this program's outdated images."""
    with connect() as engine:
        for image, current in _images(engine).items():
            if not current:
                engine.images.remove(image.tag)
                say(f"Removed {image.tag}")


def _toolchain(engine: Engine) -> str:
    if not engine.images.has(toolchain_tag()):
        require_disk(measure_capacity(engine, None), has_image=False)
    return ensure_toolchain(engine, Progress())


def _images(engine: Engine) -> dict[Image, bool]:
    """Each image, and whether it is one of this release's or is built on one."""
    images = sorted(engine.images.ours(), key=lambda image: image.tag)
    roots = [image.layers for image in images if image.tag in (toolchain_tag(), tensorflow_tag())]
    return {image: any(image.layers[: len(root)] == root for root in roots) for image in images}


def _chosen(engine: Engine, tags: Sequence[str]) -> list[str]:
    if not tags:
        _toolchain(engine)
    images = {image.tag: current for image, current in _images(engine).items()}
    for tag in tags:
        if tag not in images:
            raise InputError(f"The engine has no image {tag} of ours.", suggest(tag, images))
    return list(tags) or [tag for tag, current in images.items() if current]
