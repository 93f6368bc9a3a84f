"""Asks the reference which ops and versions it registers, and writes registered.json.

python -m conformance.probe_versions PYTHON
"""

import json
import sys

import numpy as np
import tflite

from conformance.case import REGISTERED_FILE, Case
from conformance.running import REFERENCE_MODULE, LocalPython, reference_answers
from model_writer import Graph, Tensor

OPS = {name for name in dir(tflite.BuiltinOperator) if name.isupper()} - {"CUSTOM"}
OPS |= {"STABLEHLO_CASE"}
VERSIONS = range(1, 21)


def probe(op, version):
    graph = Graph()
    graph.op(op, [graph.input(Tensor("x", (1,)))], Tensor("y", (1,)), version)
    return Case(op, str(version), [graph], [[np.zeros(1, np.float32)]])


def main(python):
    probes = [probe(op, version) for op in sorted(OPS) for version in VERSIONS]
    answers = reference_answers(LocalPython(python, REFERENCE_MODULE), probes)
    found = {}
    for case, answer in zip(probes, answers, strict=True):
        # A registered op may still refuse this model, but in other words.
        if "Didn't find op for builtin opcode" not in answer.message:
            found.setdefault(case.op, []).append(int(case.name))
    lines = []
    for op, versions in found.items():
        assert versions == list(range(versions[0], versions[-1] + 1)), f"{op} has a gap"
        assert versions[-1] < VERSIONS[-1], f"{op} may have later versions"
        lines.append(f'  "{op}": {json.dumps([versions[0], versions[-1]])}')
    REGISTERED_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"{len(found)} ops in {sum(map(len, found.values()))} versions")


if __name__ == "__main__":
    main(sys.argv[1])
