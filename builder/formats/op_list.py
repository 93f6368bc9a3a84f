"""Every artifact carries a list of what it can run, for whoever holds only the artifact."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from builder.formats.stored_list import StoredList
from builder.support.errors import InputError

FILENAME = "tflite-builder-ops.json"
FORMAT = 1

# Each node of a model is held to each form of its op, so a damaged list must not have many.
_MOST_FORMS = 200
_FormText = Annotated[str, Field(max_length=10_000)]


class ListedNode(BaseModel):
    """XLA compiled a Flex node for exactly these inputs."""

    digest: str
    inputs: str


class ListedOp(BaseModel):
    """The runtime has this op in every version from the minimum to the maximum."""

    name: str
    custom: bool
    min_version: int
    max_version: int
    types: tuple[str, ...] | None = None
    """These are given only if the op serves fewer types than the runtime has."""
    forms: Annotated[list[_FormText], Field(max_length=_MOST_FORMS)] | None = None
    """A node runs if it fits one of these. Lists from the first release have none."""
    compiled: Annotated[list[ListedNode], Field(fail_fast=True)] | None = None
    """A node also runs if it is one of these."""


class OpList(BaseModel):
    format: int = FORMAT
    name: str
    """The name and the version are the product's."""
    version: str
    runtime: str
    """This is the version of TensorFlow Lite."""
    xnnpack: bool
    ops: StoredList[ListedOp]
    types: StoredList[str]
    """The runtime knows tensors of these types."""
    platforms: StoredList[str] = []
    """The artifact has a library for each of these."""
    cpus: dict[str, str] | None = None
    """Each platform that is named here has a runtime that is tuned for this processor."""
    min_sdk: int | None = None
    """An Android artifact needs at least this API level."""
    api: str | None = None
    """For an AAR, this says whether the Java API is bundled or split."""


def find_op_list(members: Mapping[str, bytes]) -> OpList | None:
    """Read the list among an archive's files. Return None if the archive has none."""
    name = next((name for name in members if PurePosixPath(name).name == FILENAME), None)
    if name is None:
        return None
    try:
        found = OpList.model_validate_json(members[name])
    except ValidationError:
        found = None
    if found is None or found.format > FORMAT:
        raise unreadable_list()
    return found


def unreadable_list() -> InputError:
    return InputError(
        f"The artifact's {FILENAME} is damaged, or from a later release.",
        "Upgrade tflite-builder, or build the artifact again.",
    )
