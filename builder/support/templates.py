"""Fills in Jinja templates. Users' text enters only through a filter that quotes it."""

import json
import string
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from builder.support.units import format_file_size, format_memory

if TYPE_CHECKING:
    import jinja2

_PLAIN_IN_C = string.ascii_letters + string.digits + "_ "
_IRREGULAR_TYPES = {
    "bfloat16": "BFloat16",
    "float8_e4m3fn": "Float8E4M3FN",
    "float8_e5m2": "Float8E5M2",
}


def template_renderer(package: str) -> Callable[..., str]:
    """Return a function that fills in a file of the package's templates/ folder."""

    def render(template: str, **values: object) -> str:
        return _environment(package).get_template(f"{template}.jinja").render(values)

    return render


def c_string(text: str | bytes) -> str:
    """Quote text as a C string literal."""
    characters = "".join(map(_c_character, text.encode() if isinstance(text, str) else text))
    return f'"{characters}"'


def _c_character(byte: int) -> str:
    if chr(byte) in _PLAIN_IN_C:
        return chr(byte)
    # An octal escape has a fixed length, so the next character cannot extend it.
    return f"\\{byte:03o}"


def c_type(name: str) -> str:
    """Spell a tensor type as the C API does, such as kTfLiteUInt8."""
    return "kTfLite" + _IRREGULAR_TYPES.get(name, name.capitalize().replace("Uint", "UInt"))


@cache
def _environment(package: str) -> "jinja2.Environment":
    import jinja2  # Quick commands import this module, and fill in no template.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=jinja2.select_autoescape(["html.jinja", "xml.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        c_string=c_string,
        c_type=c_type,
        starlark=json.dumps,
        file_size=format_file_size,
        memory=format_memory,
    )
    return environment
