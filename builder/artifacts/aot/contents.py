"""The file in which an AOT artifact says what it holds, so that `verify` needs no recipe."""

from pathlib import PurePosixPath

from pydantic import BaseModel, ValidationError

from builder.formats.stored_list import StoredList
from builder.models.summary import Port
from builder.support.errors import InputError
from builder.verify.audit.archive import Members

CONTENTS_FILE = "tflite-builder-aot.json"


class AotContents(BaseModel):
    format: int = 1
    name: str
    version: str
    platform: str
    outputs: dict[str, StoredList[Port]]  # Each key is the name of a C++ class.


def library_name(product_name: str) -> str:
    return f"{product_name}_aot"


def header_member(product_name: str) -> str:
    return f"include/{library_name(product_name)}.h"


def library_member(product_name: str) -> str:
    return f"lib/lib{library_name(product_name)}.a"


def find_contents(members: Members) -> AotContents | None:
    """Return None if the archive is not an AOT artifact."""
    path = next((name for name in members if PurePosixPath(name).name == CONTENTS_FILE), None)
    if path is None:
        return None
    try:
        return AotContents.model_validate_json(members[path])
    except ValidationError as error:
        message = f"The artifact's {CONTENTS_FILE} is damaged."
        raise InputError(message, "Build it again.") from error
