"""Refuses YAML tags that ask for something which the reader does not do.

Ignored, the tag in `version: !ENV VERSION` would leave a product whose version is VERSION.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import yaml

from builder.support.errors import InputError, raise_together

_STANDARD_PREFIX = "tag:yaml.org,2002:"
# These only state a value's type. `!!binary`, for one, would change what its text means.
_TYPES = ("str", "int", "float", "bool", "null", "timestamp", "seq", "map", "set", "merge")
_UNDERSTOOD = {None, "!", *(_STANDARD_PREFIX + name for name in _TYPES)}

_REMEDY_BY_WORD = {
    "env": "A recipe does not read the environment. Write the value itself, or have a script "
    "write it to a recipe that `extends` this one.",
    "include": "To share keys between files, use `extends: FILE`.",
}
_MAX_ERRORS = 20


def refuse_unknown_tags(path: Path, events: Iterable[yaml.Event]) -> None:
    raise_together(islice(_unknown_tags(path, events), _MAX_ERRORS))


def _unknown_tags(path: Path, events: Iterable[yaml.Event]) -> Iterator[InputError]:
    for event in events:
        if not isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent):
            continue
        if event.tag not in _UNDERSTOOD:
            line = event.start_mark.line + 1 if event.start_mark else 1
            tag = str(event.tag).replace(_STANDARD_PREFIX, "!!")[:80]
            yield InputError(f"{path}:{line}: the YAML tag {tag} is not supported.", _remedy(tag))


def _remedy(tag: str) -> str:
    for word, remedy in _REMEDY_BY_WORD.items():
        if tag.lower().startswith(f"!{word}"):
            return remedy
    return "Write the value with no tag. Put 'single quotes' around text that starts with !."
