"""The list that every artifact carries of what it can run, for whoever holds only the artifact."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from pydantic import BaseModel, ValidationError

from builder.audit.archive import Members
from builder.errors import InputError
from builder.models.summary import ModelSummary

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

    def lacks(self, model: ModelSummary) -> Iterator[str]:
        """Each thing that the model needs and this runtime does not have."""
        listed = {(op.name, op.custom): op for op in self.ops}
        for op in model.ops:
            if (held := listed.get((op.name, op.custom))) is None:
                sort = "Flex op" if op.flex else "custom op" if op.custom else "op"
                yield f"the {sort} {op.name}"
            elif not held.min_version <= op.version <= held.max_version:
                yield (
                    f"version {op.version} of {op.name} "
                    f"(it has {held.min_version} to {held.max_version})"
                )
            elif held.types and (missing := [t for t in op.types if t not in held.types]):
                yield f"{', '.join(missing)} in {op.name} (it has {', '.join(held.types)})"
        yield from (f"the type {name}" for name in model.types if name not in self.types)


def find_op_list(members: Members) -> OpList | None:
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
