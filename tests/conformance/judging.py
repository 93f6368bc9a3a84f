"""Holds a runtime, and what `check` says of it, to the reference."""

import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from builder.models.reader import read_model
from builder.support.errors import InputError
from builder.verify.compatibility import missing_for
from conformance.case import REGISTERED, Case
from conformance.running import Answer, our_answers
from conformance.tolerances import difference, exception_for

PASSED = "passed"
FAILED = "failed"
REFUSED = "refused"  # The reference has no right answer, and ours gives a clean error.
BEYOND = "beyond the reference"  # The reference has no right answer, and ours matches NumPy's.


class Verdict(NamedTuple):
    case: Case
    reference: Answer
    status: str
    problems: tuple[str, ...] = ()


def judge_runtime(runtime, op_list, cases, references, modes=(False, True), built_for=None):
    """Run the cases with XNNPACK off and on. With no op list, `check` is left unjudged.

    A selective runtime is `built_for` some cases. It may lack the others, if `check` says so.
    """
    answers = our_answers(runtime, cases, modes)
    verdicts = []
    for case, reference, ours in zip(cases, references, answers, strict=True):
        may_lack = built_for is not None and case not in built_for
        missing = op_list and objections(case, op_list)
        verdicts.append(judge(case, reference, ours, missing, may_lack))
    return verdicts


@cache
def summary_of(case):
    """Read the case's model as the product does, once for all the parts."""
    with tempfile.NamedTemporaryFile(suffix=".tflite", buffering=0) as file:
        file.write(case.model)
        return read_model(Path(file.name))


def objections(case, op_list):
    """Return what `check` would say that the runtime lacks."""
    try:
        return list(missing_for(summary_of(case), op_list))
    except InputError as error:
        return [str(error)]


def standing(case, reference):
    """Overrule the reference where the case knows better."""
    if reference.state != "ran":
        return reference
    if reason := case.undefined or case.invalid:
        return Answer("undefined", reason)
    if case.expected is not None:
        problem = difference(case, reference.calls, _supplied(case))
        return Answer("wrong", problem) if problem else reference
    return reference


def judge(case, reference, ours, missing, may_lack=False):
    """`ours` has an answer for each setting of XNNPACK. `missing` is None if it is unknown."""
    reference = standing(case, reference)
    right_calls = reference.calls or _supplied(case)
    is_ours_alone = case.op not in REGISTERED and case.expected is not None
    must_run = (reference.state == "ran" or is_ours_alone) and not (may_lack and missing)

    problems = []
    if missing and must_run:
        problems.append(f"check refuses what must run: {'; '.join(missing)}")
    for xnnpack, answer in ours.items():
        if problem := _problem(case, answer, right_calls, missing, must_run, xnnpack):
            problems.append(f"XNNPACK {'on' if xnnpack else 'off'}: {problem}")

    if problems:
        return Verdict(case, reference, FAILED, tuple(problems))
    ran = any(answer.state == "ran" for answer in ours.values())
    return Verdict(case, reference, PASSED if must_run else BEYOND if ran else REFUSED)


def _problem(case, answer, right_calls, missing, must_run, xnnpack):
    if answer.state == "refused":
        if must_run:
            return f"refused: {answer.message}"
        is_accepted = missing == [] and not (case.invalid or case.may_refuse)
        return f"check accepts it, but it is refused: {answer.message}" if is_accepted else None
    if answer.state != "ran":
        return f"{answer.state}: {answer.message}"
    if case.invalid:
        return f"answered, although {case.invalid}"
    if missing and not must_run:
        return f"answered, although check misses {'; '.join(missing)}"
    if right_calls is None:
        return "answered, and nothing says that the answer is right"
    return difference(case, answer.calls, right_calls, exception_for(case, xnnpack))


def _supplied(case):
    return None if case.expected is None else [case.expected] * len(case.calls)
