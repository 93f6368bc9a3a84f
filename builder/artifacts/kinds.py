"""The list of the kinds of artifact. Each is the folder beside this file that has its name.

A kind's two modules are imported when first needed. `plan` needs only options.py, and stays quick
because kind.py, which brings in the Docker SDK, is never loaded.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from builder.planning.artifact_options import ArtifactOptions

if TYPE_CHECKING:
    from builder.artifacts.kind import Kind

KIND_NAMES = ("wheel", "aar", "jar", "c_library", "aot")

# Any archive might hold a C library, so the audit of that kind says best what is wrong with it.
_WHEN_UNRECOGNISED = "c_library"


def options_of(kind: str) -> type[ArtifactOptions]:
    return cast(type[ArtifactOptions], import_module(f"builder.artifacts.{kind}.options").OPTIONS)


def kind_named(kind: str) -> "Kind[Any]":
    return cast("Kind[Any]", import_module(f"builder.artifacts.{kind}.kind").KIND)


def kind_of(path: Path, members: dict[str, bytes]) -> str:
    """Tell a file's kind by its suffix or, if it has been renamed, by what it holds."""
    kinds = {name: kind_named(name) for name in KIND_NAMES}
    by_suffix = [name for name, kind in kinds.items() if kind.suffix == path.suffix.lower()]
    if by_suffix:
        return by_suffix[0]
    by_content = (name for name, kind in kinds.items() if kind.recognises(members))
    return next(by_content, _WHEN_UNRECOGNISED)
