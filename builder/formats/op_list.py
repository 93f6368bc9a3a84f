"""The list that every artifact carries of what it can run, for whoever holds only the artifact."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from pydantic import BaseModel, ValidationError

from builder.support.errors import InputError

FILENAME = "tflite-builder-ops.json"
FORMAT = 1


class ListedOp(BaseModel):
    name: str
    custom: bool
    min_version: int
    max_version: int
    types: tuple[str, ...] | None = None  # if it has fewer than the runtime


class OpList(BaseModel):
    format: int = FORMAT
    name: str
    version: str
    runtime: str
    xnnpack: bool
    ops: list[ListedOp]
    types: list[str]
    platforms: list[str] = []
    min_sdk: int | None = None
    api: str | None = None  # of an AAR: bundled or split


def find_op_list(members: Mapping[str, bytes]) -> OpList | None:
    name = next((name for name in members if PurePosixPath(name).name == FILENAME), None)
    if name is None:
        return None
    try:
        found = OpList.model_validate_json(members[name])
    except ValidationError:
        found = None
    if found is None or found.format > FORMAT:
        raise InputError(
            f"The artifact's {FILENAME} is damaged, or from a later release.",
            "Upgrade tflite-builder, or build the artifact again.",
        )
    return found
