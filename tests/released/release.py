"""What release 4235a2b wrote and printed, and how today's answers are compared with it."""

import json
import shutil
from pathlib import Path

RELEASE = Path(__file__).parent / "4235a2b"
FIRST_NIGHT = "20261226.1-1.0.0"
SECOND_NIGHT = "20261226.2-1.0.0"
MAVEN_MODULE = "maven/com/example/hub-tflite-jvm"


def read_json(path):
    return json.loads(Path(path).read_bytes())


def copy_project(destination):
    shutil.copytree(RELEASE / "project", destination, symlinks=True, dirs_exist_ok=True)


def released_part(today, released):
    """Today's value without what has been added since, so that it should equal the released one.

    A mapping may gain keys. A recording marks what else is free to change: "<str>" and "<int>"
    stand for any value of that type, and a list that ends in "<more>" may gain items.
    """
    if released == f"<{type(today).__name__}>":
        return released
    if isinstance(released, dict) and isinstance(today, dict):
        return {key: released_part(today[key], released[key]) for key in released if key in today}
    if isinstance(released, list) and isinstance(today, list):
        if released[-1:] == ["<more>"]:
            return [_find(item, today) for item in released[:-1]] + ["<more>"]
        if len(today) == len(released):
            return list(map(released_part, today, released))
    return today


def _find(released, items):
    """The item that has the released one's name, wherever it now stands in the list."""
    for item in items:
        if _name(item) == _name(released):
            return released_part(item, released)
    return None


def _name(item):
    return item["name"] if isinstance(item, dict) else item
