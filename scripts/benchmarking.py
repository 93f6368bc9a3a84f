"""What the benchmark scripts share."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

COMMAND = [sys.executable, "-m", "builder"]


def build(name: str, recipe: dict[str, Any], *flags: str) -> Any:
    """Build a recipe in the current folder, and return its manifest."""
    Path(f"{name}.yaml").write_text(json.dumps({"name": name, **recipe}))
    output = subprocess.check_output([*COMMAND, "build", f"{name}.yaml", "--json", *flags])
    return json.loads(output)["builds"][0]


def print_header(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|---{'|--:' * (len(titles) - 1)}|")


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
