"""Ten products over three nights, and the time to plan many recipes: bench_nightly.py [FOLDER].

FOLDER keeps the recipes and the store, to look at afterwards.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarking import COMMAND, print_header, print_row
from builder.workflows.nightly.products import find_recipes, plan_products

EXAMPLES = sorted((Path(__file__).parents[1] / "configs/models").glob("*.tflite"))


def write_products(folder: Path, count: int) -> None:
    folder.mkdir()
    (folder / "base.yaml").write_text("artifacts: {wheel: {python: 3.11}}\n")
    for number in range(count):
        name = f"product{number:03}"
        shutil.copy(EXAMPLES[number % len(EXAMPLES)], folder / f"{name}.tflite")
        recipe = f"extends: base.yaml\nname: {name}\nmodels: {name}.tflite\n"
        (folder / f"{name}.yaml").write_text(recipe)


def night(title: str) -> None:
    started = time.monotonic()
    output = subprocess.check_output([*COMMAND, "nightly", "recipes", "--json"])
    built = sum(product["status"] == "built" for product in json.loads(output)["products"])
    print_row(title, built, f"{time.monotonic() - started:.1f} s")


def main(folder: str) -> None:
    os.chdir(folder)
    write_products(Path("recipes"), 10)
    print_header("Night", "Products built", "Time")
    night("The first")
    night("Nothing has changed")
    shutil.copy(EXAMPLES[1], "recipes/product000.tflite")
    night("One model has changed")

    print_header("Recipes", "Time to plan", "Each")
    for count in (50, 100, 200):
        write_products(Path(str(count)), count)
        started = time.monotonic()
        products = plan_products(find_recipes(Path(str(count)))[0], None)
        seconds = time.monotonic() - started
        assert not any(product.problem for product in products)
        print_row(count, f"{seconds:.2f} s", f"{1000 * seconds / count:.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(next(iter(sys.argv[1:]), scratch))
