"""Builds a wheel with every op, runs the cases on it, and writes docs/ops.md.

Each part keeps its verdicts, and the page is written once every part has some.
"""

import argparse
import shutil
import subprocess
import sys

from builder.containers.engine.client import connect
from builder.containers.images.toolchain import ensure_toolchain
from builder.formats.op_list import find_op_list
from builder.support.digests import tree_digest
from builder.support.folders import files_under
from builder.support.progress import Progress
from builder.verify.audit.archive import read_archive
from builder.workflows.images import usual_parts
from conformance.case import all_cases
from conformance.in_image import reference_python, wheel_python
from conformance.judging import FAILED, judge_runtime
from conformance.records import Run, record_of
from conformance.running import reference_answers
from conformance.sanitizers import sanitized_python
from conformance.summary import print_summary
from conformance.table import ops_page
from helpers import COMMAND, EXAMPLES, ROOT

SANITIZERS = "sanitizers"
PARTS = ("x86_64", "aarch64", "armv7l", SANITIZERS)
FOLDER = ROOT / "dist" / "conformance"
PAGE = ROOT / "docs" / "ops.md"
SOURCES = ("native/slim", "configs/toolchain/forms", "tests/conformance/families")
RECIPE = """\
name: every-op-{name}
version: 1.0.0
models: chime.tflite
runtime: {{ops: all}}
artifacts:
  wheel: {{archs: {arch}, python: "3.11"}}
"""


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m conformance.suite", description=__doc__)
    add = parser.add_argument
    add("--part", nargs="*", choices=PARTS, default=PARTS, help="with none, only write the page")
    add("--op", nargs="+", default=[], help="run only these, and keep no verdicts")
    add("--family", nargs="+", default=[], help="likewise")
    return parser.parse_args()


def build_wheel(arch):
    """Return a recipe for every op, and the wheel that the product makes of it."""
    name = arch.replace("_", "-")
    recipe = FOLDER / f"{arch}.yaml"
    recipe.write_text(RECIPE.format(name=name, arch=arch))
    shutil.copy(EXAMPLES / "models" / "chime.tflite", FOLDER)
    subprocess.run([*COMMAND, "build", recipe, "--out", FOLDER], check=True)
    (wheel,) = (FOLDER / f"every-op-{name}").rglob("*.whl")
    return recipe, wheel


def run_part(part, cases, engine):
    image = ensure_toolchain(engine, Progress(), usual_parts(engine.facts.arch))
    recipe, wheel = build_wheel(engine.facts.arch if part == SANITIZERS else part)
    if part == SANITIZERS:
        python = sanitized_python(engine, image, recipe, wheel, FOLDER)
    else:
        python = wheel_python(engine, image, wheel)
    print(f"Running {len(cases)} cases for the part {part}", flush=True)
    references = reference_answers(reference_python(engine, image), cases)
    op_list = find_op_list(read_archive(wheel, wheel.name))
    return judge_runtime(python, op_list, cases, references)


def sources_digest():
    return tree_digest({name: tree_digest(files_under(ROOT / name)).encode() for name in SOURCES})


def verdicts_file(part):
    return FOLDER / f"{part}.json"


def write_page():
    if lacking := [part for part in PARTS if not verdicts_file(part).exists()]:
        print(f"{PAGE.name} is left as it is, because these have not run: {', '.join(lacking)}")
        return
    PAGE.write_text(ops_page({part: Run.read(verdicts_file(part)) for part in PARTS}))
    print(f"Wrote {PAGE.relative_to(ROOT)}")


def main():
    arguments = parse_arguments()
    cases = all_cases(arguments.op, arguments.family)
    if not cases:
        sys.exit("No case matches.")
    is_whole = not arguments.op and not arguments.family
    FOLDER.mkdir(parents=True, exist_ok=True)
    has_failed = False
    for part in arguments.part:
        sources = sources_digest()
        with connect() as engine:
            verdicts = run_part(part, cases, engine)
        print_summary(verdicts)
        has_failed |= any(verdict.status == FAILED for verdict in verdicts)
        if is_whole:
            Run(sources, [record_of(verdict) for verdict in verdicts]).write(verdicts_file(part))
    if is_whole:
        write_page()
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
