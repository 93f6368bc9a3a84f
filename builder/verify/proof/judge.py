"""Turns what a runner left behind into checks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.formats.checks import Check, skipped, verdict
from builder.guest.wire import Results, Tensors, decode_results
from builder.models.model import Model
from builder.models.test_data import Case
from builder.verify.proof.compare import Comparison, compare

_XNNPACK = {True: "; XNNPACK applied", False: "; XNNPACK not applied", None: ""}
_REMEDY = "Check any test_data. To accept the difference, give the model a `tolerance`."
_RANDOM_OPS = {"MULTINOMIAL", "RANDOM_STANDARD_NORMAL", "RANDOM_UNIFORM"}


@dataclass(frozen=True)
class ModelRun:
    """One model's run on one runner: its results, or why there are none."""

    results: Results | None = None
    failure: str = ""
    crashed: bool = False


def read_model_run(path: Path) -> ModelRun:
    for suffix in (".crash", ".error"):
        if (note := path.with_suffix(suffix)).exists():
            text = " ".join(note.read_text("utf-8", errors="replace").split())
            return ModelRun(failure=text, crashed=suffix == ".crash")
    return ModelRun(decode_results(path.read_bytes()))


def judge(
    model: Model, cases: Sequence[Case], where: str, outcome: ModelRun, reference: ModelRun
) -> list[Check]:
    """Two checks: that the model runs, and that its outputs are right."""
    runs, matches = f"runs {model.name} ({where})", f"outputs of {model.name} ({where})"
    if outcome.results is None:
        problem = f"{'crashed' if outcome.crashed else 'refused it'}: {outcome.failure}"
        if reference.results is None and not model.test_data:
            problem += " (The reference fails too. If it needs special inputs, give it test_data.)"
        return [verdict(runs, [problem]), skipped(matches, "the model did not run")]

    applied = outcome.results.xnnpack
    detail = f"{len(cases)} calls{_XNNPACK[applied]}"
    ran = Check(name=runs, status="passed", detail=detail, xnnpack=applied)

    is_random = any(op.name in _RANDOM_OPS for op in model.summary.ops)
    by_reference = reference.results.outputs if reference.results and not is_random else None
    expected = [
        case.expected or (by_reference[number] if by_reference else None)
        for number, case in enumerate(cases)
    ]
    why_not = (
        "it draws random numbers"
        if is_random
        else f"the reference cannot run it ({reference.failure})"
    )
    if not any(expected):
        return [ran, skipped(matches, f"{why_not}, and it has no test_data")]

    found = list(_comparisons(model, cases, outcome.results.outputs, expected))
    worst = max((comparison.share_of_allowed for _, comparison in found), default=0)
    source = model.test_data.origin if model.test_data else "the reference"
    detail = f"match {source}; the largest error is {worst:.1%} of what is allowed"
    if all(comparison.weak for _, comparison in found):
        detail += ". These inputs give outputs near zero, so test_data would prove more"
    wrong = [f"{output} {comparison.problem}" for output, comparison in found if comparison.problem]
    problems = [
        f"{len(wrong)} of {len(found)} differ from {source}: {first}" for first in wrong[:1]
    ]
    checks = [ran, verdict(matches, problems, detail, remedy=_REMEDY)]
    if None in expected:
        checks.append(
            skipped(f"other {matches}", f"test_data leaves out a signature, and {why_not}")
        )
    return checks


def _comparisons(
    model: Model,
    cases: Sequence[Case],
    actual: Sequence[Tensors],
    expected: Sequence[Tensors | None],
) -> Iterator[tuple[str, Comparison]]:
    for number, (case, outputs, wanted) in enumerate(zip(cases, actual, expected, strict=True), 1):
        remaining = list(wanted or [])
        # By position as well as by name: a model with stripped names calls every output "".
        for port, (_, value) in zip(case.entry.outputs, outputs, strict=True):
            if remaining and remaining[0][0] == port.name:
                comparison = compare(
                    value,
                    remaining.pop(0)[1],
                    port,
                    quantized=model.summary.quantized,
                    tolerance=model.tolerance,
                )
                signature = f" of {case.entry.key}" if case.entry.key else ""
                yield f"{port.name!r}{signature} in call {number}", comparison
