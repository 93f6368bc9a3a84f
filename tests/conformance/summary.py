"""Counts what a run shows, and prints it."""

from collections import Counter

from conformance.case import REGISTERED
from conformance.judging import FAILED
from conformance.records import record_of, version_statuses


def describe(verdict):
    reference = f"{verdict.reference.state} {_one_line(verdict.reference.message)}".strip()
    lines = [f"{verdict.status.upper()} {verdict.case}", f"reference {reference}"]
    return "\n    ".join([*lines, *map(_one_line, verdict.problems)])


def print_summary(verdicts, verbose=False):
    for verdict in verdicts:
        if verbose or verdict.status == FAILED:
            print(describe(verdict))
    records = [record_of(verdict) for verdict in verdicts]
    statuses = {op: version_statuses(op, records) for op in sorted({each.op for each in records})}
    for op, versions in statuses.items():
        if lacking := [str(number) for number, status in versions.items() if status == FAILED]:
            print(f"{op} does not pass in version {', '.join(lacking)}")
    if failing := [record.family for record in records if record.status == FAILED]:
        print(f"Failures: {_counts(failing)}")
    print(f"{len(verdicts)} cases: {_counts(verdict.status for verdict in verdicts)}")
    print(f"The reference: {_counts(verdict.reference.state for verdict in verdicts)}")
    built_in = [op for op in statuses if op in REGISTERED]
    versions = [status for op in built_in for status in statuses[op].values()]
    print(f"{len(versions)} versions of {len(built_in)} built-in ops: {_counts(versions)}")


def _counts(words):
    return ", ".join(f"{count} {word}" for word, count in Counter(words).most_common())


def _one_line(message):
    return " ".join(message.split())[:400]
