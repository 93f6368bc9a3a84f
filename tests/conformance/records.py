"""What is kept of a run: a record for each case, which needs neither its model nor its arrays."""

import json
from typing import NamedTuple

from conformance.case import REGISTERED, UNEXPLAINED_VERSIONS
from conformance.judging import BEYOND, FAILED, PASSED, REFUSED

NO_CASE = "without a case"


class Record(NamedTuple):
    family: str
    op: str
    name: str
    version: int
    added: str  # This is what the version added, if the case is the one to show it.
    types: list[str]
    status: str
    problems: list[str]
    reference_state: str
    overruled: str  # This is the case's own reason to disbelieve the reference.


class Run(NamedTuple):
    sources: str  # This is a digest of the runtime's sources and of the cases.
    records: list[Record]

    def write(self, path):
        path.write_text(json.dumps(self))

    @classmethod
    def read(cls, path):
        sources, records = json.loads(path.read_text())
        return cls(sources, [Record(*fields) for fields in records])


def versions_of(op):
    first, last = REGISTERED.get(op, (1, 1))
    return range(first, last + 1)


def record_of(verdict):
    case = verdict.case
    version, added = case.version or (versions_of(case.op)[0], "")
    return Record(
        family=case.family,
        op=case.op,
        name=case.name,
        version=version,
        added=added,
        types=sorted({tensor.type for tensor in case.outputs}),
        status=verdict.status,
        problems=list(verdict.problems),
        reference_state=verdict.reference.state,
        overruled=case.undefined or "",
    )


def version_statuses(op, records):
    """Say how each version of an op fares. One whose cases never ran has failed too."""
    # The reference lists no versions for a custom op, so those of the cases that must run count.
    of_cases = {each.version for each in records if each.op == op and each.status != REFUSED}
    statuses = {}
    for number in versions_of(op) if op in REGISTERED else sorted(of_cases):
        seen = {record.status for record in records if (record.op, record.version) == (op, number)}
        unseen = NO_CASE if (op, number) in UNEXPLAINED_VERSIONS else FAILED
        statuses[number] = next((each for each in (FAILED, PASSED, BEYOND) if each in seen), unseen)
    return statuses
