"""The conformance suite covers the reference's ops, and its judge fails what is wrong."""

from collections import defaultdict

import numpy as np
import pytest

from builder.toolchain.runtime_tables import stock_kernels
from conformance.case import (
    REGISTERED,
    UNEXPLAINED_VERSIONS,
    Version,
    all_cases,
    all_families,
    one_op,
)
from conformance.judging import BEYOND, FAILED, PASSED, REFUSED, Verdict, judge
from conformance.operands import fed
from conformance.records import Run, record_of, version_statuses, versions_of
from conformance.running import Answer
from conformance.table import ops_page
from conformance.tolerances import Allowance, difference, exceptions_of

VALUES = np.array([100, -50, 0])
REFUSAL = Answer("refused", "no such kernel")


@pytest.fixture(scope="module")
def cases():
    return all_cases()


def case_of(op="NEG", kind="float32", version=None):
    source = fed(VALUES, kind)
    return one_op(op, kind, [source], [source.like()], version)


def answer(case, error=0):
    return Answer("ran", calls=[[(VALUES + error).astype(case.outputs[0].type)]] * 2)


def test_every_op_has_cases(cases):
    assert (REGISTERED.keys() | stock_kernels().keys()) - {case.op for case in cases} == set()


def test_every_later_version_has_a_case_that_says_what_it_added(cases):
    shown = {
        (case.op, case.version.number) for case in cases if case.version and case.version.added
    }
    later = {(op, number) for op in REGISTERED for number in versions_of(op)[1:]}
    assert later - shown == UNEXPLAINED_VERSIONS


def test_a_case_has_a_node_of_its_op_in_its_version(cases):
    for case in cases:
        codes = [node.code for graph in case.graphs for node in graph.nodes]
        versions = [version for op, version in codes if op == case.op]
        assert versions, case
        assert not case.version or case.version.number in versions, case


def test_each_exception_has_a_reason_and_a_case(cases):
    names = defaultdict(list)
    for case in cases:
        names[case.family, case.op].append(case.name)
    for family in all_families():
        for allowance in exceptions_of(family):
            assert allowance.why, allowance
            assert any(allowance.words in name for name in names[family, allowance.op]), allowance


@pytest.mark.parametrize(
    ("op", "kind", "error", "status"),
    [
        ("NEG", "float32", 0.05, PASSED),
        ("NEG", "float32", 0.2, FAILED),
        ("NEG", "float32", np.nan, FAILED),
        ("NEG", "qint8", 1, PASSED),
        ("NEG", "qint8", 2, FAILED),
        ("NEG", "int32", 1, FAILED),
        ("TRANSPOSE", "float32", 0, PASSED),
        ("TRANSPOSE", "float32", 0.001, FAILED),
        ("TRANSPOSE", "qint8", 1, FAILED),
    ],
)
@pytest.mark.parametrize("xnnpack", [False, True])
def test_an_output_must_be_close_enough(op, kind, error, status, xnnpack):
    case = case_of(op, kind)
    ours = {xnnpack: answer(case, error), not xnnpack: answer(case)}
    assert judge(case, answer(case), ours, []).status == status


def test_the_second_call_and_the_shape_count():
    case = case_of()
    (right,), _ = calls = answer(case).calls
    assert difference(case, calls, calls) is None
    assert "call 2" in difference(case, [[right], [-right]], calls)
    assert "(1, 3)" in difference(case, [[right[None]]] * 2, calls)


def test_an_exception_has_its_own_bound():
    case, allowance = case_of(kind="qint8"), Allowance("NEG", "", "", steps=2)
    assert difference(case, answer(case, 2).calls, answer(case).calls, allowance) is None
    assert difference(case, answer(case, 3).calls, answer(case).calls, allowance)


CASE = case_of()
RIGHT, WRONG = answer(CASE), answer(CASE, 9)
KNOWN = CASE.but(expected=RIGHT.calls[0])
INVALID = CASE.but(invalid="an index is out of range")
ACCEPTED, MISSED = [], ["the op NEG"]


@pytest.mark.parametrize(
    ("case", "reference", "ours", "missing", "status"),
    [
        (CASE, RIGHT, RIGHT, MISSED, FAILED),
        (CASE, RIGHT, REFUSAL, MISSED, FAILED),
        (CASE, RIGHT, REFUSAL, ACCEPTED, FAILED),
        (CASE, REFUSAL, REFUSAL, MISSED, REFUSED),
        (CASE, REFUSAL, REFUSAL, ACCEPTED, FAILED),
        (CASE, REFUSAL, RIGHT, ACCEPTED, FAILED),
        (CASE, REFUSAL, Answer("crashed"), MISSED, FAILED),
        (KNOWN, REFUSAL, RIGHT, ACCEPTED, BEYOND),
        (KNOWN, REFUSAL, RIGHT, MISSED, FAILED),
        (KNOWN, WRONG, RIGHT, ACCEPTED, BEYOND),
        (KNOWN, WRONG, WRONG, ACCEPTED, FAILED),
        (INVALID, RIGHT, REFUSAL, ACCEPTED, REFUSED),
        (INVALID, RIGHT, RIGHT, ACCEPTED, FAILED),
    ],
)
def test_the_runtime_and_check_must_agree(case, reference, ours, missing, status):
    assert judge(case, reference, {False: ours}, missing).status == status


@pytest.mark.parametrize(
    ("ours", "missing", "status"),
    [(REFUSAL, MISSED, REFUSED), (REFUSAL, ACCEPTED, FAILED), (RIGHT, MISSED, FAILED)],
)
def test_a_selective_runtime_may_lack_only_what_check_misses(ours, missing, status):
    assert judge(CASE, RIGHT, {False: ours}, missing, may_lack=True).status == status


def record(status, kind, version=None):
    problems = ("is off by 2 steps",) if status == FAILED else ()
    return record_of(Verdict(case_of("TANH", kind, version), RIGHT, status, problems))


def test_a_version_passes_only_if_a_case_ran_and_none_failed():
    int8, int16 = Version(2, "int8"), Version(3, "int16")
    records = [record(PASSED, "float32"), record(REFUSED, "qint16", int16)]
    records += [record(PASSED, "qint8", int8), record(FAILED, "int8", int8)]
    assert version_statuses("TANH", records) == {1: PASSED, 2: FAILED, 3: FAILED}


def test_the_page_shows_a_failure_in_any_part(tmp_path):
    good = Run("digest", [record(PASSED, "float32"), record(PASSED, "qint8", Version(2, "int8"))])
    Run("digest", [record(FAILED, "qint8", Version(2, "int8"))]).write(tmp_path / "bad.json")
    assert "1 of the 172 built-in ops" in ops_page({"one": good})

    page = ops_page({"one": Run.read(tmp_path / "bad.json"), "other": good})
    assert "0 of the 172 built-in ops" in page
    assert (
        "| `TANH` | **1**; **2** int8 (**fails**); **3** (**fails**) | float32 | 1 | 0 | 0 | 1 |"
        in page
    )
    assert "| TANH | qint8 | one | is off by 2 steps |" in page
