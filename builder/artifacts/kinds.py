"""Lists the kinds of artifact. Each is the folder beside this file that has its name.

A kind's two modules are imported when first needed. `plan` needs only options.py, and stays quick
because kind.py, which brings in the Docker SDK, is never loaded.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from builder.planning.artifact_options import ArtifactOptions

if TYPE_CHECKING:
    from builder.artifacts.kind import Kind

# If several kinds recognise a file, the first of them gets it.
KIND_NAMES = ("wheel", "aar", "jar", "c_library", "aot")

# Any archive might hold a C library, so the audit of that kind says best what is wrong with it.
_WHEN_UNRECOGNISED = "c_library"


def options_of(kind: str) -> type[ArtifactOptions]:
    return cast(type[ArtifactOptions], import_module(f"builder.artifacts.{kind}.options").OPTIONS)


def kind_named(kind: str) -> "Kind[Any]":
    return cast("Kind[Any]", import_module(f"builder.artifacts.{kind}.kind").KIND)


def kind_of(path: Path, members: dict[str, bytes]) -> str:
    """Tell a file's kind by its suffix or, if it has been renamed, by what it holds."""
    for name in KIND_NAMES:
        if kind_named(name).suffix == path.suffix.lower():
            return name
    for name in KIND_NAMES:
        if kind_named(name).recognises(members):
            return name
    return _WHEN_UNRECOGNISED
