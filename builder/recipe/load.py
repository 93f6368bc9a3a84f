"""Loads a recipe, and explains everything that is wrong with it in one pass."""

from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from builder.recipe.document import Document, KeyPath
from builder.recipe.explanations import explain
from builder.recipe.inheritance import read_with_bases
from builder.recipe.paths import PathContext
from builder.recipe.schema import Recipe
from builder.support.errors import InputError, raise_together

_MAX_ERRORS = 50


def load_recipe(path: Path, schema: type[Recipe], warn: Callable[[str], None]) -> Recipe:
    document = read_with_bases(path)
    for warning in document.warnings.values():
        warn(warning)
    return validate_document(document, schema)


def validate_document(document: Document, schema: type[Recipe]) -> Recipe:
    """Return the recipe, or raise the reader's errors together with the schema's."""
    try:
        recipe = schema.model_validate(document.data, context=PathContext(document.path.parent))
    except ValidationError as invalid:
        for error in invalid.errors()[:_MAX_ERRORS]:
            message, _, remedy = explain(error, schema).partition("\n")
            document.add_error(_as_written(error["loc"], document), message, remedy)
    raise_together(_in_file_order(document))
    return recipe


def _in_file_order(document: Document) -> list[InputError]:
    return [error for _, error in sorted(document.errors, key=lambda entry: entry[0])]


def _as_written(key: KeyPath, document: Document) -> KeyPath:
    """Drop the index of a lone item that was written without brackets, as the file has none."""
    written: KeyPath = ()
    for part in key:
        if isinstance(part, str) or (*written, part) in document.lines:
            written = (*written, part)
    return written
