"""`schema` prints the recipe format as a JSON Schema."""

import click

from builder.cli.output import print_json
from builder.recipe.json_schema import json_schema
from builder.workflows.plan import full_schema


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of a recipe, for editors."""
    print_json(json_schema(full_schema()))
