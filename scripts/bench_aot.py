"""Prints the sizes of MobileNetV2 compiled ahead of time, as float and quantised.

Usage: bench_aot.py MODELS
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarking import build, print_header, print_row

_QUANTIZATIONS = ("none", "dynamic")
# The manifest has each of these as NAME_bytes.
_SIZES = ("weights", "constants", "program", "scratch", "runtime", "tflite")


def main(models: Path) -> None:
    model = str(models / "mobilenet_v2_035_96.keras")
    entries = [
        {"path": model, "quantize": quantize, "class": quantize.title()}
        for quantize in _QUANTIZATIONS
    ]
    manifest = build("aot", {"models": entries, "artifacts": "aot"})
    print_header("quantize", *map(str.title, _SIZES))
    for record in manifest["artifacts"][0]["classes"]:
        sizes = [record[f"{name}_bytes"] for name in _SIZES]
        print_row(record["cpp_class"].lower(), *(f"{size:,}" for size in sizes))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(folder)
