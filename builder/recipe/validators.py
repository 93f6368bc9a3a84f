"""These are the parts from which values.py puts together each type of value.

A validator raises ValueError. Its first line is the cause, and the rest is the remedy.
"""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    GetJsonSchemaHandler,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from builder.support.errors import suggest

T = TypeVar("T")

_BOOLEAN = TypeAdapter(bool)


def single_text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("expected a single value.\nWrite it after the key, with no [ ] or { }.")
    return value.strip()


def as_list(value: object) -> list[object]:
    """A list of one item may be written without its brackets."""
    return value if isinstance(value, list) else [value]


def as_switch(value: object) -> bool | None:
    """Read true or false in any spelling, such as `off`. Any other value gives None."""
    try:
        return _BOOLEAN.validate_python(value)
    except ValidationError:
        return None


def listed_names(value: object) -> list[str] | None:
    """Read `wheel` or `[wheel, aar]`, which are short for a mapping with no options."""
    names = as_list(value)
    texts = [name for name in names if isinstance(name, str)]
    return texts if texts == names else None


def parsed_by(parse: Callable[[str], object]) -> PlainValidator:
    return PlainValidator(lambda value: parse(single_text(value)))


def list_item_parsed_by(parse: Callable[[str], object]) -> PlainValidator:
    """YAML reads `a, b` without brackets as one value, so a comma gets an error of its own."""

    def check(text: str) -> object:
        if "," in text:
            raise ValueError(f"this reads as one value.\nWrite a list in brackets: [{text[:80]}].")
        return parse(text)

    return parsed_by(check)


def matching(pattern: str, what: str, remedy: str) -> PlainValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"{text[:80]!r} is not {what}.\n{remedy}")
        return text

    return parsed_by(check)


def choice(*choices: str) -> BeforeValidator:
    """Let a Literal be written in any letter case."""

    def check(value: object) -> str:
        text = single_text(value).lower()
        if text not in choices:
            raise ValueError(f"{text[:80]!r} is not a choice here.\n{suggest(text, choices)}")
        return text

    return BeforeValidator(check)


def written_as(*json_types: str) -> WithJsonSchema:
    """Tell editors what a value looks like in YAML, which its parsed type does not show."""
    if len(json_types) == 1:
        return WithJsonSchema({"type": json_types[0]})
    return WithJsonSchema({"type": list(json_types)})


class _ListOrOneItem:
    """Tells editors that a lone item may stand for a list."""

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        array = handler(schema)
        return {"anyOf": [array, array["items"]]}


@dataclass(eq=False)
class AlsoWrittenAs:
    """Tells editors of a short form, which is spelled out before the value is validated."""

    short_form: JsonSchemaValue

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        full_form = handler(schema)
        return {"anyOf": [*full_form.get("anyOf", [full_form]), self.short_form]}


def _without_repeats(items: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    return tuple(dict.fromkeys(items))


def _at_least_one(items: tuple[T, ...]) -> tuple[T, ...]:
    if not items:
        raise ValueError("the list is empty.\nName at least one.")
    return items


ZeroOrMore = Annotated[
    tuple[T, ...], BeforeValidator(as_list), AfterValidator(_without_repeats), _ListOrOneItem()
]
"""This list may be empty. An item that is given twice, in any spelling, counts once."""

OneOrMore = Annotated[ZeroOrMore[T], AfterValidator(_at_least_one)]
"""This list needs an item. An item that is given twice, in any spelling, counts once."""

OneOrMoreWithRepeats = Annotated[
    tuple[T, ...], BeforeValidator(as_list), AfterValidator(_at_least_one), _ListOrOneItem()
]
"""This list needs an item, and keeps repeats. It suits sections, which cannot be hashed."""
