"""YAML as people save it, read into plain data that remembers its lines.

Every scalar stays text. The schema knows what each key means, and YAML's guesses would turn Python
3.10 into 3.1, version 1.10 into 1.1 and a product named `no` into false.
"""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from builder.support.errors import InputError

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_VALUES = 20_000  # counted after aliases are expanded

KeyPath = tuple[str | int, ...]

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_SLIPS = {
    r"^ *\t": "Indent with spaces, not tabs.",
    r"^```": "Remove the Markdown fences.",
    r"^\s*\w\w+:[^\s/]": "Put a space after the colon.",
    r'"[^"]*\\': "In double quotes, \\ starts an escape. Use single ones.",
    r"[:-] \*[./]": "Put 'single quotes' around a pattern that starts with *.",
}
# Text pasted from a web page or a chat has no-break spaces where YAML needs plain ones.
_PASTED_SPACES = re.compile(r"(?:^|(?<=[:,-]))[ \xa0]+", re.MULTILINE)


@dataclass
class Document:
    path: Path
    data: object = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    errors: list[tuple[int, InputError]] = field(default_factory=list)
    files: dict[KeyPath, Path] = field(default_factory=dict)  # of the keys that a base gave

    def complain(self, key: KeyPath, message: str, remedy: str, line: int | None = None) -> None:
        written = self._nearest(key)
        line, file = line or self.lines.get(written, 1), self.files.get(written, self.path)
        name = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:60]}" for p in key).lstrip(".")
        place = f"{file}:{line}: " if self.lines else f"{file}: "
        place += f"{name}: " if name else ""
        self.errors.append((line, InputError(place + message, remedy)))

    def _nearest(self, key: KeyPath) -> KeyPath:
        """`key`, or the nearest thing around it that the file has."""
        found: KeyPath = ()
        for part in key:
            if (*found, part) in self.lines:
                found = (*found, part)
        return found


def read_document(path: Path) -> Document:
    text = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), _read_text(path))
    try:
        _check_events(path, text)
        root = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not a text file.", "Pass a YAML recipe.") from error
    if root is None:
        raise InputError(f"{path} is empty.", "`tflite-builder init MODEL` writes a starter.")
    document = Document(path)
    document.data = _plain(root, (), document)
    return document


def _syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> InputError:
    number = error.problem_mark.line + 1 if error.problem_mark else 1
    lines = text.split("\n")[:number]
    # The parser often notices a line or two after the slip.
    for culprit in range(len(lines), max(0, len(lines) - 3), -1):
        for pattern, remedy in _SLIPS.items():
            if re.search(pattern, lines[culprit - 1]):
                shown = lines[culprit - 1].strip()[:80]
                return InputError(f"{path}:{culprit}: not valid YAML: {shown}", remedy)
    return InputError(
        f"{path}:{number}: not valid YAML: {error.problem}: {lines[-1].strip()[:80]}".removesuffix(
            ": "
        ),
        "Check the indentation and brackets. Put 'single quotes' around text with symbols in it.",
    )


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the recipe {path}: {error.strerror}.", "Check the path."
        ) from error
    if raw[4:8] == b"TFL3":
        raise InputError(
            f"{path} is a model, not a recipe.", "`tflite-builder init MODEL` writes a recipe."
        )
    if len(raw) > MAX_BYTES:
        raise InputError(
            f"{path} is larger than a recipe may be ({MAX_BYTES // 1024} KiB).",
            "Name many models with a pattern, such as models/*.tflite.",
        )
    for encoding in _likely_encodings(raw):
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InputError(f"{path} is not a text file.", "Save the recipe as UTF-8.")


def _likely_encodings(raw: bytes) -> tuple[str, ...]:
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return ("utf-32",)
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ("utf-16",)
    if b"\0" in raw[:2]:
        return ("utf-16-le" if raw[0] else "utf-16-be",)
    return ("utf-8-sig", "cp1252")


def _check_events(path: Path, text: str) -> None:
    """Enforce the limits on the stream, before anything is built from it."""
    anchored: dict[str, tuple[int, int]] = {}  # values and levels under each finished anchor
    open_nodes: list[tuple[str | None, int]] = []  # anchor, and the count when it opened
    deepest = [0]  # the level reached so far under each open node
    count = 0
    for event in yaml.parse(text, _Loader):
        level = len(open_nodes)
        if isinstance(event, yaml.AliasEvent):
            # An alias inside its own anchor is endless. An unknown one fails later, by name.
            endless = any(anchor == event.anchor for anchor, _ in open_nodes)
            values, levels = (
                (MAX_VALUES, 0) if endless else anchored.get(event.anchor or "", (1, 0))
            )
            count, level = count + values, level + levels
        elif isinstance(event, yaml.ScalarEvent):
            count += 1
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
            count, level = count + 1, level + 1
            deepest.append(level)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, count_before = open_nodes.pop()
            level = deepest.pop()
            if anchor:
                anchored[anchor] = (count - count_before, level - len(open_nodes))
        deepest[-1] = max(deepest[-1], level)

        if level > MAX_DEPTH or count > MAX_VALUES:
            place = f"{path}:{event.start_mark.line + 1 if event.start_mark else 1}"
            if level > MAX_DEPTH:
                raise InputError(
                    f"{place}: nested more than {MAX_DEPTH} levels deep.", "No key needs as many."
                )
            raise InputError(
                f"{place}: more than {MAX_VALUES:,} values once aliases are expanded.",
                "Use fewer aliases, and none inside its own anchor.",
            )


def _plain(node: yaml.Node, key: KeyPath, document: Document) -> object:
    document.lines.setdefault(key, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*key, index), document) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        mapping = {}
        for name, (line, value) in _entries(node, key, document).items():
            document.lines[(*key, name)] = line
            mapping[name] = _plain(value, (*key, name), document)
        return mapping
    return None if node.tag == _NULL else node.value


def _entries(
    node: yaml.MappingNode, key: KeyPath, document: Document
) -> dict[str, tuple[int, yaml.Node]]:
    """A mapping's own entries and those merged in with `<<`, each with its line."""
    own: dict[str, tuple[int, yaml.Node]] = {}
    merged: dict[str, tuple[int, yaml.Node]] = {}
    for name_node, value in node.value:
        name, line = name_node.value, name_node.start_mark.line + 1
        if not isinstance(name, str):
            document.complain(key, "a key must be plain text.", "Write `key: value`.", line)
        elif name_node.tag == _MERGE:
            for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                if isinstance(source, yaml.MappingNode):
                    merged = _entries(source, key, document) | merged
                else:
                    document.complain(key, "`<<` merges mappings only.", "Remove it.", line)
        elif name in own:
            problem = f"duplicate key, first given on line {own[name][0]}."
            document.complain((*key, name), problem, "Keep one of the two.", line)
        else:
            own[name] = (line, value)
    return merged | own
