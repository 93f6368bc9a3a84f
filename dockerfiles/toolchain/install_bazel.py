"""Installs Bazel and its JDK: install_bazel.py PINS.json PREFIX."""

import json
import os
import sys
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import conda_forge

# Bazel calls its installation corrupt unless every file is dated at least nine years ahead.
FAR_FUTURE = datetime(2100, 1, 1, tzinfo=timezone.utc).timestamp()

# Running Bazel and javac needs none of these. The pattern for share/ spares share/bazel.
UNUSED_FILES = (
    "include",
    "fonts",
    "share/[!b]*",
    "lib/*.a",
    "lib/jvm/jmods",
    "lib/jvm/lib/src.zip",
)


@dataclass(frozen=True)
class BazelPin:
    published_before: str
    packages: list[str]


def main(pins_file: Path, prefix: Path) -> None:
    pin = BazelPin(**json.loads(pins_file.read_text()))
    conda_forge.install(pin.packages, prefix, published_before=pin.published_before)
    conda_forge.prune(prefix, *UNUSED_FILES)
    # Only this unpacked copy of Bazel's helpers can find its libraries, so builds must use it.
    for path in prefix.glob("share/bazel/install/**/*"):
        os.utime(path, (FAR_FUTURE, FAR_FUTURE))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
