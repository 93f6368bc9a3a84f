"""`extends` lays a recipe over a base. Mappings merge, and anything else replaces."""

import os
from pathlib import Path
from typing import NoReturn

from builder.recipe.document import Document, KeyPath
from builder.recipe.validators import as_switch, listed_names
from builder.recipe.yaml_reader import read_document
from builder.support.errors import combine_errors

MAX_BASES = 8

_ARTIFACTS = ("artifacts",)
# An heir can switch off an entry of these mappings with `false`.
_MAPPINGS_OF_SWITCHES = (_ARTIFACTS, ("runtime", "custom_ops"))


class InheritedText(str):
    """A base's value remembers the base's folder, because a path is relative to that."""

    folder: Path


def base_of(document: Document) -> Path | None:
    """Return the file that a document's `extends` names, whether or not it exists."""
    named = document.data.get("extends") if isinstance(document.data, dict) else None
    if not isinstance(named, str) or not named.isprintable():
        return None
    portable = named.strip().replace("\\", "/")
    # Unlike Path.expanduser, this does not raise for an unknown user.
    return document.path.parent / os.path.expanduser(portable)  # noqa: PTH111


def read_with_bases(path: Path, heirs: tuple[Path, ...] = ()) -> Document:
    """Read a recipe and fill it in from its bases. `heirs` are the files that led to it."""
    document = read_document(path)
    if not isinstance(document.data, dict) or document.data.get("extends") is None:
        return document

    base_path = base_of(document)
    # Unlike Path.is_file, this does not raise for a name that is too long.
    if base_path is None or not os.path.isfile(base_path):  # noqa: PTH113
        problem = f"no file matches {base_path}." if base_path else "expected one file."
        _refuse_base(document, problem, "Name a YAML file, relative to this one.")
    chain = (*heirs, path.resolve())
    if base_path.resolve() in chain or len(chain) > MAX_BASES:
        problem = f"the bases form a circle, or a chain of more than {MAX_BASES}."
        _refuse_base(document, problem, "Remove one `extends`.")
    base = read_with_bases(base_path, chain)
    if not isinstance(base.data, dict):
        _refuse_base(document, f"{base_path} has no keys.", "Name a partial recipe.")

    document.errors += base.errors
    _spell_out_listed_artifacts(document, document.data, base, base.data)
    _inherit(document, document.data, base, base.data, ())
    return document


def _refuse_base(document: Document, problem: str, remedy: str) -> NoReturn:
    """Stop at once, or every key that the base should have given would be reported as missing."""
    document.add_error(("extends",), problem, remedy)
    raise combine_errors([error for _, error in document.errors])


def _spell_out_listed_artifacts(
    heir: Document, heir_data: dict[str, object], base: Document, base_data: dict[str, object]
) -> None:
    """An heir's mapping replaces a base's list, unless it switches an artifact off."""
    listed = listed_names(base_data.get("artifacts"))
    stated = heir_data.get("artifacts")
    if listed is None or not isinstance(stated, dict):
        return
    for kind in listed:
        _warn_if_null((*_ARTIFACTS, kind), heir)
    if any(as_switch(value) is False for value in stated.values()):
        base_data["artifacts"] = dict.fromkeys(listed)
        for index, kind in enumerate(listed):
            # A lone name has no index.
            item = (*_ARTIFACTS, index) if (*_ARTIFACTS, index) in base.lines else _ARTIFACTS
            base.lines[(*_ARTIFACTS, kind)] = base.lines[item]
            base.inherited_from[(*_ARTIFACTS, kind)] = base.inherited_from.get(item, base.path)


def _warn_if_null(key: KeyPath, heir: Document) -> None:
    """Some other tools take null for the removal of an inherited key."""
    if key in heir.spelled_null:
        heir.add_warning(
            key,
            "null does not switch this off. It means the same as nothing after the colon, "
            "so this is built. Write false to leave it out, or true to keep it.",
        )


def _inherit(
    heir: Document,
    heir_mapping: dict[str, object],
    base: Document,
    base_mapping: dict[str, object],
    mapping_key: KeyPath,
) -> None:
    """Add to one of the heir's mappings what the base has under the same key."""
    for name, base_value in base_mapping.items():
        key = (*mapping_key, name)
        heir_value = heir_mapping.get(name)
        if mapping_key in _MAPPINGS_OF_SWITCHES:
            _warn_if_null(key, heir)
            if as_switch(heir_value):
                # Like nothing after the colon, `true` keeps the base's options.
                heir_value = None
        if isinstance(base_value, dict) and isinstance(heir_value, dict):
            _inherit(heir, heir_value, base, base_value, key)
        elif name not in heir_mapping or (heir_value is None and isinstance(base_value, dict)):
            heir_mapping[name] = _mark_as_inherited(base_value, base.path.parent)
            _copy_places(key, base_value, base, heir)


def _copy_places(key: KeyPath, value: object, base: Document, heir: Document) -> None:
    """A problem in an inherited value must name the file and the line where it is written."""
    if key in base.lines:
        heir.lines[key] = base.lines[key]
        heir.inherited_from[key] = base.inherited_from.get(key, base.path)
    if key in base.warnings:
        heir.warnings.setdefault(key, base.warnings[key])
    if isinstance(value, dict | list):
        for part, item in value.items() if isinstance(value, dict) else enumerate(value):
            _copy_places((*key, part), item, base, heir)


def _mark_as_inherited(value: object, folder: Path) -> object:
    if isinstance(value, dict):
        return {name: _mark_as_inherited(item, folder) for name, item in value.items()}
    if isinstance(value, list):
        return [_mark_as_inherited(item, folder) for item in value]
    if isinstance(value, str) and not isinstance(value, InheritedText):
        value = InheritedText(value)
        value.folder = folder
    return value
