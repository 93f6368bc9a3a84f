"""MobileNetV2 compiled ahead of time, as float and quantised: bench_aot.py MODELS."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarking import build, print_header, print_row


def main(models: Path) -> None:
    model = str(models / "mobilenet_v2_035_96.keras")
    entries = [
        {"path": model, "quantize": how, "class": how.title()} for how in ("none", "dynamic")
    ]
    manifest = build("aot", {"models": entries, "artifacts": "aot"})
    columns = ("weights", "constants", "program", "scratch", "runtime", "tflite")
    print_header("quantize", *map(str.title, columns))
    for row in manifest["artifacts"][0]["classes"]:
        print_row(row["cpp_class"].lower(), *(f"{row[f'{name}_bytes']:,}" for name in columns))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(folder)
