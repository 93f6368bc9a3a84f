"""A seeded sample of the conformance suite, on a runtime that is built for a few of its cases.

Every other case of the sampled ops then meets that runtime too. It must answer as the reference
does if `check` accepts the model, and give a clean error if not.
"""

import json
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from builder.formats.op_list import find_op_list
from builder.planning.selection import serving_kernels
from builder.toolchain.runtime_tables import our_kernels, slim_kernels
from builder.verify.audit.archive import read_archive
from conformance.case import REGISTERED, all_cases
from conformance.in_image import reference_python, wheel_python
from conformance.judging import FAILED, PASSED, REFUSED, judge_runtime, standing, summary_of
from conformance.running import reference_answers
from conformance.summary import describe
from conformance.tolerances import exception_for
from helpers import build, write_recipe

pytestmark = pytest.mark.usefixtures("project")

SEED = 1
OPS_WITH_OUR_KERNELS = 12
OPS_OF_THE_TREE = 2
CASES_PER_OP = 2
NUMPY_TYPES = {np.dtype(letter).name for letter in "?bBhHiIqQefdFD"}


def shuffled(items):
    """A new op or case leaves the order of the others as it was."""
    return sorted(items, key=lambda item: zlib.crc32(f"{item} {SEED}".encode()))


def runs_on_our_kernels(case):
    offer = {kernels[0].key: kernels for kernels in slim_kernels().values()}
    serving = serving_kernels(summary_of(case).ops, offer)
    return any(kernel.is_ours and kernel.op == case.op for kernel in serving)


def can_be_proved(case, reference):
    """A build's proof takes an .npz file, which holds only NumPy's own types."""
    if standing(case, reference).state != "ran" or exception_for(case, xnnpack=False):
        return False
    inputs, outputs = case.calls[0], reference.calls[0]
    declared = [case.graphs[0].tensors[index].shape for index in case.graphs[0].inputs]
    if not inputs or [array.shape for array in inputs] != list(map(tuple, declared)):
        return False
    return all(array.size and array.dtype.name in NUMPY_TYPES for array in [*inputs, *outputs])


def write_model_and_data(name, case, reference):
    arrays = {f"input_{index}": array for index, array in enumerate(case.calls[0])}
    arrays |= {f"output_{index}": array for index, array in enumerate(reference.calls[0])}
    np.savez(f"{name}.npz", **arrays)
    Path(f"{name}.tflite").write_bytes(case.model)
    return {"path": f"{name}.tflite", "test_data": f"{name}.npz"}


def test_a_selective_runtime_passes_a_sample_and_refuses_what_check_refuses(engine, image):
    ours = {kernel.op for kernel in our_kernels()} & REGISTERED.keys()
    ops = shuffled(ours)[:OPS_WITH_OUR_KERNELS]
    ops += shuffled(REGISTERED.keys() - ours)[:OPS_OF_THE_TREE]
    cases = all_cases(ops)
    answers = reference_answers(reference_python(engine, image), cases)
    references = dict(zip(cases, answers, strict=True))

    built_for = []
    for op in ops:
        provable = [c for c in cases if c.op == op and can_be_proved(c, references[c])]
        wanted = [case for case in provable if op not in ours or runs_on_our_kernels(case)]
        built_for += shuffled(wanted)[:CASES_PER_OP]
    assert sum(case.op in ours for case in built_for) >= OPS_WITH_OUR_KERNELS

    models = [
        write_model_and_data(f"case{number}", case, references[case])
        for number, case in enumerate(built_for)
    ]
    # XNNPACK would take most of the compile. test_delegate.py covers it.
    wheel_options = f'wheel: {{archs: {engine.facts.arch}, python: "3.11"}}'
    recipe = write_recipe(
        "runtime: {xnnpack: false}", models=json.dumps(models), artifacts=wheel_options
    )
    manifest = build(recipe)
    wheel = Path(manifest["folder"], manifest["artifacts"][0]["path"])

    op_list = find_op_list(read_archive(wheel, wheel.name))
    runtime = wheel_python(engine, image, wheel)
    verdicts = judge_runtime(runtime, op_list, cases, answers, [False], built_for)
    assert [describe(verdict) for verdict in verdicts if verdict.status == FAILED] == []

    statuses = {verdict.case: verdict.status for verdict in verdicts}
    assert {statuses[case] for case in built_for} == {PASSED}
    # Of the other cases that the reference runs, some must run here and some have been trimmed.
    held_ops = {case.op for case in built_for}
    unforeseen = Counter(
        statuses[case]
        for case in cases
        if case.op in held_ops and case not in built_for and can_be_proved(case, references[case])
    )
    assert min(unforeseen[PASSED], unforeseen[REFUSED]) >= len(held_ops), unforeseen
