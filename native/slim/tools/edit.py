"""The action behind `edited_source`: edit.py SOURCE OUTPUT EDITS_JSON."""

import json
import re
import sys
from pathlib import Path


def main(source: str, output: str, edits_json: str) -> None:
    edits = json.loads(edits_json)
    text = Path(source).read_text(encoding="utf-8")
    for anchor, replacement in edits["replace"].items():
        if anchor not in text:
            sys.exit(f"{source}: error: the slim workspace needs this text here: {anchor!r}")
        text = text.replace(anchor, replacement)
    for pattern, replacement in edits["substitute"].items():
        text = re.sub(pattern, replacement, text)
    if edits["includes"]:
        includes = "".join(f'#include "{header}"\n' for header in edits["includes"])
        text = f'{includes}#line 1 "{source}"\n{text}'
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
