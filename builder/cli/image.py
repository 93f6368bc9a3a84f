"""`image` builds, lists, shares and prunes the container images."""

import os
from pathlib import Path

import click

from builder.cli import options
from builder.cli.output import json_option, print_json, print_rows, say
from builder.containers.engine.client import connect
from builder.containers.images import sharing, source_archives
from builder.containers.images.outdated import outdated_images
from builder.containers.images.parts import parts_in
from builder.containers.images.tensorflow import ensure_tensorflow
from builder.containers.images.toolchain import ensure_toolchain, existing_toolchain, toolchain_tag
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.support.units import format_memory
from builder.workflows.images import build_images, images_to_share, survey_images
from builder.workflows.plan import plan_recipes

_recipe_option = click.option(
    "--recipe",
    "recipes",
    multiple=True,
    type=options.PATH,
    help="Fetch what this recipe needs, in place of all for aarch64 and x86_64. May be repeated.",
)
_tag_option = click.option(
    "--tag", "tags", multiple=True, help="Just this image of `image list`. May be repeated."
)


@click.group("image")
def command() -> None:
    """Build, list, share and prune the images."""


@command.command("build")
@click.option("--tensorflow", is_flag=True, help="Also the image for TensorFlow models.")
@_recipe_option
def build_image(tensorflow: bool, recipes: tuple[Path, ...]) -> None:
    """Fetch now what builds would fetch later, and print each image's tag."""
    plans = plan_recipes(recipes)
    with connect() as engine:
        for tag in build_images(engine, plans, Progress()):
            say(tag)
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
            {"tag": image.tag, "bytes": image.size, "current": is_current, "parts": parts_in(image)}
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
@_recipe_option
def save_images(file: Path, tags: tuple[str, ...], recipes: tuple[Path, ...]) -> None:
    """Write the current images to FILE, which is compressed if it ends in .gz."""
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}.", "Make it first.")
    plans, progress = plan_recipes(recipes), Progress()
    with connect() as engine:
        chosen = images_to_share(engine, tags, plans, progress)
        with progress.step(f"Saving {', '.join(chosen)}") as step:
            sharing.save(engine, chosen, file, step.update)
    say(str(file))


@command.command("load")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def load_images(file: Path) -> None:
    """Load the images that `image save` wrote."""
    progress = Progress()
    with connect() as engine:
        with progress.step(f"Loading {file}") as step:
            sharing.load(engine, file, step.update)
        if not existing_toolchain(engine):
            needed = toolchain_tag(engine.facts.arch)
            progress.warn(f"this release needs {needed}, which the file did not hold.")


@command.command("push")
@click.argument("repository", envvar=sharing.SETTING)
@_tag_option
@_recipe_option
def push_images(repository: str, tags: tuple[str, ...], recipes: tuple[Path, ...]) -> None:
    """Push the current images, for machines that set TFLITE_BUILDER_IMAGE_REPOSITORY."""
    # This refuses a bad name before any image is built.
    sharing.require_repository(repository)
    plans, progress = plan_recipes(recipes), Progress()
    # An image that has yet to be pushed must be built here, and not pulled.
    os.environ.pop(sharing.SETTING, None)
    with connect() as engine:
        for tag in images_to_share(engine, tags, plans, progress):
            say(sharing.push(engine, repository, tag, progress))


@command.command("sources")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def copy_sources(folder: Path) -> None:
    """Fill FOLDER with the source archives, for machines that set TFLITE_BUILDER_SOURCES."""
    with connect() as engine:
        source_archives.copy_out(engine, ensure_toolchain(engine, Progress()), folder)
    say(str(folder))


@command.command("prune")
def prune_images() -> None:
    """Remove this program's outdated images."""
    with connect() as engine:
        for tag in outdated_images(engine):
            engine.images.remove(tag)
            say(f"Removed {tag}")
