"""Rewords pydantic's errors for someone who is writing YAML."""

import typing

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from builder.recipe.document import KeyPath
from builder.recipe.schema import Section
from builder.support.errors import suggest

_NOT_A_MAPPING = "expected keys and values.\nWrite `key: value`, with a space after the colon."
_NOT_AN_ARTIFACT = (
    "expected keys and values, true or false.\n"
    "Write options as `key: value`, with a space after the colon, or false to switch it off."
)

# A key is a type of error, or the first word of several, as `int` is of `int_parsing`.
_EXPLANATIONS = {
    "missing": "this key is required.\nAdd it; `tflite-builder init MODEL` writes an example.",
    "model_type": _NOT_A_MAPPING,
    "dict_type": _NOT_A_MAPPING,
    "bool": "expected true or false.\nWrite one of those.",
    "int": "expected a whole number.\nWrite digits only.",
}


def explain(error: ErrorDetails, schema: type[BaseModel]) -> str:
    """Return the cause on the first line, and the remedy after it."""
    error_type = error["type"]
    if error_type == "value_error":
        # Our own validators have worded these already.
        return str(error["ctx"]["error"])
    if error_type == "extra_forbidden":
        return f"unknown key.\n{_remedy_for_unknown_key(error['loc'], schema)}"
    if error_type == "model_type" and error["loc"][:-1] == ("artifacts",):
        return _NOT_AN_ARTIFACT
    first_word = error_type.partition("_")[0]
    explanation = _EXPLANATIONS.get(error_type) or _EXPLANATIONS.get(first_word)
    return explanation or f"{error['msg'].lower()}.\nCorrect the value."


def _remedy_for_unknown_key(key: KeyPath, schema: type[BaseModel]) -> str:
    """An unknown key is usually either misspelled or not indented far enough."""
    parent = key[:-1]
    unknown = str(key[-1])
    siblings = _keys_under(parent, schema)
    owners = [name for name in siblings if unknown in _keys_under((*parent, name), schema)]
    if owners:
        return f"Indent it under {' or '.join(owners)}."
    return suggest(unknown, siblings)


def _keys_under(key: KeyPath, schema: type[BaseModel]) -> list[str]:
    section = schema
    for part in key:
        if field := section.model_fields.get(str(part)):
            section = _section_in(field.annotation) or section
    return [field.alias or name for name, field in section.model_fields.items()]


def _section_in(annotation: object) -> type[BaseModel] | None:
    """Find the section in a type such as `Wheel | None` or `dict[str, CustomOp]`."""
    if arguments := typing.get_args(annotation):
        sections = (_section_in(argument) for argument in arguments)
        return next((section for section in sections if section), None)
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return None
