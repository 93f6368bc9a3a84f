"""Words a YAML syntax error by the slip that caused it, which the parser's message rarely names."""

import re
from pathlib import Path

import yaml

from builder.support.errors import InputError

_REMEDY_BY_SLIP = {
    r"^ *\t": "Indent with spaces, not tabs.",
    r"^```": "Remove the Markdown fences.",
    r"^\s*\w\w+:[^\s/]": "Put a space after the colon.",
    r'"[^"]*\\': "In double quotes, \\ starts an escape. Use single ones.",
    r"[:-] \*[./]": "Put 'single quotes' around a pattern that starts with *.",
}
# The parser often notices a slip only a line or two after it.
_LINES_SEARCHED = 3


def syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> InputError:
    error_line = error.problem_mark.line + 1 if error.problem_mark else 1
    lines = text.split("\n")[:error_line]
    suspects = list(enumerate(lines, start=1))[-_LINES_SEARCHED:]
    for number, line in reversed(suspects):
        for slip, remedy in _REMEDY_BY_SLIP.items():
            if re.search(slip, line):
                return InputError(f"{path}:{number}: not valid YAML: {_excerpt(line)}", remedy)

    message = f"{path}:{error_line}: not valid YAML: {error.problem}"
    if excerpt := _excerpt(lines[-1]):
        message += f": {excerpt}"
    return InputError(
        message,
        "Check the indentation and brackets. Put 'single quotes' around text with symbols in it.",
    )


def _excerpt(line: str) -> str:
    return line.strip()[:80]
