"""Reads a YAML file into a document.

Every scalar stays text. The schema knows what each key means, and YAML's guesses would turn Python
3.10 into 3.1, version 1.10 into 1.1 and a product named `no` into false.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import yaml

from builder.recipe.document import Document, KeyPath
from builder.recipe.text_file import read_recipe_text
from builder.recipe.yaml_errors import syntax_error
from builder.recipe.yaml_limits import require_within_limits
from builder.recipe.yaml_tags import refuse_unknown_tags
from builder.support.errors import InputError

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LONGEST_LINE_SALVAGED = 4096
_NULL_TAG = "tag:yaml.org,2002:null"
_MERGE_TAG = "tag:yaml.org,2002:merge"


def read_document(path: Path) -> Document:
    text = read_recipe_text(path)
    try:
        require_within_limits(path, yaml.parse(text, _Loader))
        refuse_unknown_tags(path, yaml.parse(text, _Loader))
        root = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        raise syntax_error(path, text, error) from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not a text file.", "Pass a YAML recipe.") from error
    if root is None:
        raise InputError(f"{path} is empty.", "`tflite-builder init MODEL` writes a starter.")
    document = Document(path)
    document.data = _plain_data(root, (), document)
    return document


def salvage_value(path: Path, key: str) -> str | None:
    """Read one top-level key of a file that is not valid YAML.

    The parser gets only that key's line. Given the whole file, it would stop at a slip above the
    key, or take a wrongly indented line below it for more of the value.
    """
    for line in read_recipe_text(path).splitlines():
        if line.startswith(f"{key}:"):
            with suppress(yaml.YAMLError):
                events = yaml.parse(line[:_LONGEST_LINE_SALVAGED], _Loader)
                scalars = (event.value for event in events if isinstance(event, yaml.ScalarEvent))
                if next(scalars, None) == key:
                    return next(scalars, None)
    return None


class _MappingEntry(NamedTuple):
    line: int
    node: yaml.Node


def _plain_data(node: yaml.Node, key: KeyPath, document: Document) -> object:
    """Turn a node into dicts, lists and text, and note each line in the document."""
    document.lines.setdefault(key, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_plain_data(item, (*key, index), document) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        mapping = {}
        for name, entry in _entries(node, key, document).items():
            document.lines[(*key, name)] = entry.line
            mapping[name] = _plain_data(entry.node, (*key, name), document)
        return mapping
    if node.tag != _NULL_TAG:
        return node.value
    if node.value:
        document.spelled_null.add(key)
    return None


def _entries(node: yaml.MappingNode, key: KeyPath, document: Document) -> dict[str, _MappingEntry]:
    """A mapping's own entries win over those merged in with `<<`, and earlier merges over later."""
    own: dict[str, _MappingEntry] = {}
    merged: dict[str, _MappingEntry] = {}
    for name_node, value_node in node.value:
        name = name_node.value
        line = name_node.start_mark.line + 1
        if not isinstance(name, str):
            document.add_error(key, "a key must be plain text.", "Write `key: value`.", line)
        elif name_node.tag == _MERGE_TAG:
            is_list = isinstance(value_node, yaml.SequenceNode)
            sources = value_node.value if is_list else [value_node]
            for source in sources:
                if isinstance(source, yaml.MappingNode):
                    merged = _entries(source, key, document) | merged
                else:
                    document.add_error(key, "`<<` merges mappings only.", "Remove it.", line)
        elif name in own:
            problem = f"duplicate key, first given on line {own[name].line}."
            document.add_error((*key, name), problem, "Keep one of the two.", line)
        else:
            own[name] = _MappingEntry(line, value_node)
    return merged | own
