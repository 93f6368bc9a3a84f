"""Runs cases on an unpacked wheel, with this machine's Pythons. README.md has examples."""

import argparse
import sys
from pathlib import Path

from builder.formats.op_list import FILENAME, find_op_list
from conformance.case import all_cases
from conformance.judging import FAILED, judge_runtime, standing
from conformance.running import OUR_MODULE, REFERENCE_MODULE, LocalPython, reference_answers
from conformance.summary import print_summary


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m conformance", description=__doc__)
    add = parser.add_argument
    add("--reference", required=True, metavar="PYTHON", help="a Python that has ai-edge-litert")
    add("--runtime", type=Path, metavar="FOLDER", help="without it, only the reference runs")
    add("--python", default=sys.executable, help="the Python that imports the runtime")
    add("--op", nargs="+", action="extend", default=[], metavar="NAME")
    add("--family", nargs="+", action="extend", default=[], help="a file's name in families/")
    add("--name", default="", metavar="WORDS", help="only cases with these words in their names")
    add("--verbose", "-v", action="store_true", help="print every case, not only the failures")
    add("--values", action="store_true", help="print the inputs and the reference's outputs")
    add("--save", type=Path, metavar="FOLDER", help="write each case's model there")
    return parser.parse_args()


def print_reference(cases, references, with_values):
    for case, answer in zip(cases, references, strict=True):
        held = standing(case, answer)
        print(f"{case}: {held.state} {' '.join(held.message.split())[:160]}")
        if with_values:
            print("  inputs", *case.calls[0], sep="\n")
            print("  outputs", *(answer.calls[0] if answer.calls else []), sep="\n")


def main():
    arguments = parse_arguments()
    cases = all_cases(arguments.op, arguments.family)
    cases = [case for case in cases if arguments.name in case.name]
    if not cases:
        sys.exit("No case matches.")
    if arguments.save:
        arguments.save.mkdir(parents=True, exist_ok=True)
        for case in cases:
            name = "".join(letter if letter.isalnum() else "_" for letter in str(case))
            (arguments.save / f"{name}.tflite").write_bytes(case.model)

    reference = LocalPython(arguments.reference, REFERENCE_MODULE)
    references = reference_answers(reference, cases)
    if arguments.values or not arguments.runtime:
        print_reference(cases, references, arguments.values)
    if not arguments.runtime:
        return

    lists = {str(path): path.read_bytes() for path in arguments.runtime.rglob(FILENAME)}
    if not lists:
        print("The runtime has no op list, so what `check` says is not judged.")
    runtime = LocalPython(arguments.python, OUR_MODULE, arguments.runtime)
    verdicts = judge_runtime(runtime, find_op_list(lists), cases, references)
    print_summary(verdicts, arguments.verbose)
    sys.exit(any(verdict.status == FAILED for verdict in verdicts))


main()
