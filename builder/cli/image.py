"""`image` builds, lists, shares and prunes the container images."""

import os
from pathlib import Path

import click

from builder.cli.output import json_option, print_json, print_rows, say
from builder.containers.engine.client import connect
from builder.containers.images import sharing
from builder.containers.images.tensorflow import ensure_tensorflow
from builder.containers.images.toolchain import toolchain_tag
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.support.units import format_memory
from builder.workflows.images import (
    build_toolchain_image,
    images_to_share,
    prunable_images,
    survey_images,
)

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
        say(build_toolchain_image(engine))
        if tensorflow:
            say(ensure_tensorflow(engine, Progress()))


@command.command("list")
@json_option
def list_images(as_json: bool) -> None:
    """Show this program's images, and which of them this release uses."""
    with connect() as engine:
        images = survey_images(engine)
    if as_json:
        rows = [
            {"tag": image.tag, "bytes": image.size, "current": is_current}
            for image, is_current in images.items()
        ]
        print_json({"images": rows})
    else:
        table = [
            (image.tag, format_memory(image.size), "current" if is_current else "outdated")
            for image, is_current in images.items()
        ]
        print_rows(table, indent=0)


@command.command("save")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@_tag_option
def save_images(file: Path, tags: tuple[str, ...]) -> None:
    """Write the current images to FILE, which is compressed if it ends in .gz."""
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}.", "Make it first.")
    with connect() as engine:
        chosen = images_to_share(engine, tags)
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
    # This refuses a bad name before any image is built.
    sharing.name_in(repository, toolchain_tag())
    # An image that has yet to be pushed must be built here, and not pulled.
    os.environ.pop(sharing.SETTING, None)
    with connect() as engine:
        for tag in images_to_share(engine, tags):
            say(sharing.push(engine, repository, tag, Progress()))


@command.command("prune")
def prune_images() -> None:
    """Remove this program's outdated images."""
    with connect() as engine:
        for tag in prunable_images(engine):
            engine.images.remove(tag)
            say(f"Removed {tag}")
