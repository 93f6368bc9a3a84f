"""`extends`: a recipe on top of a base. Mappings merge, and anything else replaces."""

import os
from pathlib import Path

from builder.recipe.document import Document, KeyPath, read_document
from builder.support.errors import raise_together

MAX_BASES = 8


class InheritedText(str):
    """A base's value. If it is a path, it is relative to the base."""

    folder: Path


def base_of(document: Document) -> Path | None:
    named = document.data.get("extends") if isinstance(document.data, dict) else None
    if not isinstance(named, str) or not named.isprintable():
        return None
    return document.path.parent / os.path.expanduser(named.strip().replace("\\", "/"))  # noqa: PTH111


def read_with_bases(path: Path, heirs: tuple[Path, ...] = ()) -> Document:
    document = read_document(path)
    if not isinstance(document.data, dict) or document.data.get("extends") is None:
        return document
    base_path, chain = base_of(document), (*heirs, path.resolve())
    if base_path is None or not os.path.isfile(base_path):  # noqa: PTH113 (never raises)
        problem = f"no file matches {base_path}." if base_path else "expected one file."
        document.complain(("extends",), problem, "Name a YAML file, relative to this one.")
    elif base_path.resolve() in chain or len(chain) > MAX_BASES:
        problem = f"the bases form a circle, or a chain of more than {MAX_BASES}."
        document.complain(("extends",), problem, "Remove one `extends`.")
    elif not isinstance((base := read_with_bases(base_path, chain)).data, dict):
        document.complain(("extends",), f"{base_path} has no keys.", "Name a partial recipe.")
    else:
        document.errors += base.errors
        _inherit(document, document.data, base, base.data, ())
        return document
    # Without its base, everything else that is missing would be reported too.
    raise_together(error for _, error in document.errors)
    return document


def _inherit(
    heir: Document, own: dict[str, object], base: Document, given: dict[str, object], at: KeyPath
) -> None:
    for name, value in given.items():
        key, mine = (*at, name), own.get(name)
        if isinstance(value, dict) and isinstance(mine, dict):
            _inherit(heir, mine, base, value, key)
        elif name not in own or (mine is None and isinstance(value, dict)):
            own[name] = _marked(value, base.path.parent)
            for inner in (inner for inner in base.lines if inner[: len(key)] == key):
                heir.lines[inner] = base.lines[inner]
                heir.files[inner] = base.files.get(inner, base.path)


def _marked(value: object, folder: Path) -> object:
    if isinstance(value, dict):
        return {name: _marked(item, folder) for name, item in value.items()}
    if isinstance(value, list):
        return [_marked(item, folder) for item in value]
    if isinstance(value, str) and not isinstance(value, InheritedText):
        value = InheritedText(value)
        value.folder = folder
    return value
