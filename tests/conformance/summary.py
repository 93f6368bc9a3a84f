"""Counts what a run shows, and prints it."""

from collections import Counter

from conformance.case import REGISTERED
from conformance.judging import FAILED, PASSED


def versions_of(op):
    first, last = REGISTERED.get(op, (1, 1))
    return range(first, last + 1)


def version_of(case):
    return case.version.number if case.version else versions_of(case.op)[0]


def passed_versions(op, verdicts):
    """A version passes if a case that shows it passes, and none of its cases fails."""
    numbers = {PASSED: set(), FAILED: set()}
    for verdict in verdicts:
        if verdict.case.op == op and verdict.status in numbers:
            numbers[verdict.status].add(version_of(verdict.case))
    return sorted((numbers[PASSED] - numbers[FAILED]) & set(versions_of(op)))


def describe(verdict):
    reference = f"{verdict.reference.state} {_one_line(verdict.reference.message)}".strip()
    lines = [f"{verdict.status.upper()} {verdict.case}", f"reference {reference}"]
    return "\n    ".join([*lines, *map(_one_line, verdict.problems)])


def print_summary(verdicts, verbose=False):
    for verdict in verdicts:
        if verbose or verdict.status == FAILED:
            print(describe(verdict))
    ops = sorted({verdict.case.op for verdict in verdicts})
    passed = {op: passed_versions(op, verdicts) for op in ops}
    for op in ops:
        if lacking := [number for number in versions_of(op) if number not in passed[op]]:
            print(f"{op} does not pass in version {', '.join(map(str, lacking))}")
    built_in = [op for op in ops if op in REGISTERED]
    print(f"{len(verdicts)} cases: {_counts(verdict.status for verdict in verdicts)}")
    print(f"The reference: {_counts(verdict.reference.state for verdict in verdicts)}")
    print(
        f"{sum(len(passed[op]) for op in built_in)} of "
        f"{sum(len(versions_of(op)) for op in built_in)} versions of {len(built_in)} ops pass"
    )


def _counts(words):
    return ", ".join(f"{count} {word}" for word, count in Counter(words).most_common())


def _one_line(message):
    return " ".join(message.split())[:260]
