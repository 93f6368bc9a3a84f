"""Loads a recipe, and explains everything that is wrong with it in one pass."""

import typing
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import ErrorDetails, core_schema

from builder.recipe.document import Document, KeyPath
from builder.recipe.inheritance import read_with_bases
from builder.recipe.schema import Recipe
from builder.support.errors import InputError, raise_together, suggest

_MAX_ERRORS = 50

_EXPLANATIONS = {
    "missing": "this key is required.\nAdd it; `tflite-builder init MODEL` writes an example.",
    "model_type": "expected keys and values.\nWrite `key: value`, with a space after the colon.",
    "bool": "expected true or false.\nWrite one of those.",
    "int": "expected a whole number.\nWrite digits only.",
}
_EXPLANATIONS["dict_type"] = _EXPLANATIONS["model_type"]


def load_recipe(path: Path, schema: type[Recipe]) -> Recipe:
    return validate_document(read_with_bases(path), schema)


def validate_document(document: Document, schema: type[Recipe]) -> Recipe:
    try:
        recipe = schema.model_validate(document.data, context={"folder": document.path.parent})
    except ValidationError as invalid:
        for error in invalid.errors()[:_MAX_ERRORS]:
            message, _, remedy = _explain(error, schema).partition("\n")
            document.complain(_as_written(error["loc"], document), message, remedy)
    raise_together(_in_file_order(document))
    return recipe


def json_schema(recipe: type[Recipe]) -> JsonSchemaValue:
    schema = recipe.model_json_schema(schema_generator=_SchemaForEditors)
    # A base may give any of the keys that a recipe needs.
    schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["extends"]}]
    return {"$schema": _SchemaForEditors.schema_dialect, **schema}


class _SchemaForEditors(GenerateJsonSchema):
    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Defaults are parsed values, which do not look like what a user would write."""
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def _in_file_order(document: Document) -> list[InputError]:
    return [error for _, error in sorted(document.errors, key=lambda entry: entry[0])]


def _as_written(key: KeyPath, document: Document) -> KeyPath:
    """`key` without the list indexes that short forms leave out of the file."""
    written: KeyPath = ()
    for part in key:
        if isinstance(part, str) or (*written, part) in document.lines:
            written = (*written, part)
    return written


def _explain(error: ErrorDetails, schema: type[Recipe]) -> str:
    kind, key = error["type"], error["loc"]
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind == "extra_forbidden":
        return f"unknown key.\n{_remedy_for_unknown(key, schema)}"
    explanation = _EXPLANATIONS.get(kind) or _EXPLANATIONS.get(kind.partition("_")[0])
    return explanation or f"{error['msg'].lower()}.\nCorrect the value."


def _remedy_for_unknown(key: KeyPath, schema: type[Recipe]) -> str:
    beside = _keys_beside(key, schema)
    if owners := [
        name for name in beside if key[-1] in _keys_beside((*key[:-1], name, ""), schema)
    ]:
        return f"Indent it under {' or '.join(owners)}."
    return suggest(str(key[-1]), beside)


def _keys_beside(key: KeyPath, schema: type[Recipe]) -> list[str]:
    section: type[BaseModel] = schema
    for part in key[:-1]:
        if field := section.model_fields.get(str(part)):
            section = _section_in(field.annotation) or section
    return [field.alias or name for name, field in section.model_fields.items()]


def _section_in(annotation: object) -> type[BaseModel] | None:
    if arguments := typing.get_args(annotation):
        return next(filter(None, map(_section_in, arguments)), None)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return None
