import click

from builder.cli.output import say
from builder.engine.client import connect
from builder.image.toolchain import ensure_toolchain, toolchain_tag
from builder.memory.admission import require_disk
from builder.memory.capacity import measure_capacity
from builder.progress import Progress


@click.group("image")
def command() -> None:
    """Manage the toolchain image."""


@command.command("build")
def build_image() -> None:
    """Build the image unless the engine has it, and print its tag."""
    with connect() as engine:
        if not engine.image_id(toolchain_tag()):
            require_disk(measure_capacity(engine, None), has_image=False)
        say(ensure_toolchain(engine, Progress()))
