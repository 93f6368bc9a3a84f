"""Writes the manual's page of ops from the records of a run."""

from collections import Counter, defaultdict
from pathlib import Path

import jinja2

from builder.models.model import FLOAT_TOLERANCE, QUANTIZED_TOLERANCE
from builder.toolchain.pins import pins
from conformance.case import REGISTERED, all_families
from conformance.judging import BEYOND, FAILED, PASSED, REFUSED
from conformance.operands import TYPES
from conformance.records import NO_CASE, version_statuses
from conformance.tolerances import exceptions_of

TEMPLATE = Path(__file__).with_name("ops.md.jinja")
MARKS = {PASSED: "", BEYOND: " (against NumPy)", FAILED: " (**fails**)", NO_CASE: " (no case)"}


def ops_page(runs):
    """`runs` has the run of each part, by its name."""
    records = _worst_of_each_case(runs.values())
    by_op = {op: [] for op in REGISTERED}
    for record in records:
        by_op.setdefault(record.op, []).append(record)
    statuses = {op: version_statuses(op, own) for op, own in by_op.items()}
    rows = {op: _row(by_op[op], statuses[op]) for op in sorted(by_op)}
    template = jinja2.Template(
        TEMPLATE.read_text(),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return template.render(
        reference=pins().pypi.reference["ai-edge-litert"],
        built_in={op: row for op, row in rows.items() if op in REGISTERED},
        custom={op: row for op, row in rows.items() if op not in REGISTERED},
        passing_ops=sum(_passes(by_op[op]) for op in REGISTERED),
        versions=Counter(status for op in REGISTERED for status in statuses[op].values()),
        parts={name: _counts(run.records) for name, run in runs.items()},
        sources_differ=len({run.sources for run in runs.values()}) > 1,
        failures=_failures(runs),
        exceptions=_exceptions(),
        overruled=_overruled(records),
        float_share=f"{FLOAT_TOLERANCE:.1%}",
        hybrid_share=f"{QUANTIZED_TOLERANCE:.0%}",
        PASSED=PASSED,
        BEYOND=BEYOND,
        NO_CASE=NO_CASE,
    )


def _worst_of_each_case(runs):
    worst = {}
    for record in (record for run in runs for record in run.records):
        if record.status == FAILED or (record.op, record.name) not in worst:
            worst[record.op, record.name] = record
    return list(worst.values())


def _passes(records):
    statuses = {record.status for record in records}
    return PASSED in statuses and FAILED not in statuses


def _row(records, statuses):
    versions = []
    for number, status in statuses.items():
        added = next((each.added for each in records if each.version == number and each.added), "")
        versions.append(f"**{number}** {added}".strip() + MARKS[status])
    types = {name for each in records if each.status in (PASSED, BEYOND) for name in each.types}
    listed = (
        "all" if types.issuperset(TYPES) else ", ".join(name for name in TYPES if name in types)
    )
    return f"{_cell('; '.join(versions))} | {listed} | {_counts(records)}"


def _counts(records):
    counts = Counter(record.status for record in records)
    return " | ".join(str(counts[status]) for status in (PASSED, BEYOND, REFUSED, FAILED))


def _failures(runs):
    parts = defaultdict(list)
    for name, run in runs.items():
        for record in run.records:
            if record.status == FAILED:
                parts[record.op, _cell(record.name)].append((name, _cell(record.problems[0])[:160]))
    return [
        (op, case, ", ".join(name for name, _ in found), found[0][1])
        for (op, case), found in sorted(parts.items())
    ]


def _exceptions():
    """Ops that share an exception share its row."""
    ops = defaultdict(list)
    for allowance in (each for family in all_families() for each in exceptions_of(family)):
        bound = f"{allowance.steps} step{'s' * (allowance.steps != 1)}"
        if allowance.share is not None:
            bound = f"{allowance.share * 100:g}% of the peak"
        where = " with XNNPACK" if allowance.only_xnnpack else ""
        ops[_cell(allowance.words) or "all", bound + where, _cell(allowance.why)].append(
            allowance.op
        )
    return sorted((_listed(names), *fields) for fields, names in ops.items())


def _overruled(records):
    ops = defaultdict(list)
    for record in records:
        if record.overruled:
            ops[_cell(record.overruled)].append(record.op)
    return sorted((_listed(names), len(names), reason) for reason, names in ops.items())


def _listed(ops):
    return ", ".join(f"`{op}`" for op in sorted(set(ops)))


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|")
