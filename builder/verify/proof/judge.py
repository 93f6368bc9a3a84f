"""Turns what a runner left behind into checks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.formats.checks import Check, skipped, verdict
from builder.guest.wire import Results, Tensors, decode_results
from builder.models.model import Model
from builder.models.port_values import from_runner
from builder.models.test_data import Case
from builder.planning.apis import C_API, Api, cannot_carry, uncarried_ports
from builder.verify.proof.cases import passes_handles
from builder.verify.proof.compare import Comparison, compare

_REMEDY = "Check any test_data. To accept the difference, give the model a `tolerance`."
_REMEDY_IF_QUANTIZED = (
    f"{_REMEDY} In a deep quantised model, rounding alone can cause one: see docs/proof.md."
)
_RANDOM_OPS = {"MULTINOMIAL", "RANDOM_STANDARD_NORMAL", "RANDOM_UNIFORM"}


@dataclass(frozen=True)
class ModelRun:
    """Holds the results of one model on one runner, or the reason why there are none."""

    results: Results | None = None
    failure: str = ""
    crashed: bool = False


def read_model_run(path: Path) -> ModelRun:
    """Read the results at `path`, unless a note beside it says that the run failed."""
    for suffix in (".crash", ".error"):
        note = path.with_suffix(suffix)
        if note.exists():
            on_one_line = " ".join(note.read_text("utf-8", errors="replace").split())
            return ModelRun(failure=on_one_line, crashed=suffix == ".crash")
    return ModelRun(decode_results(path.read_bytes()))


def judge(
    model: Model,
    cases: Sequence[Case],
    where: str,
    outcome: ModelRun,
    reference: ModelRun,
    api: Api = C_API,
) -> list[Check]:
    """Check a model's run, and show as skipped whatever the API could not carry."""
    uncarried = uncarried_ports(model.summary, api)
    if not uncarried:
        return _judge_calls(model, cases, where, outcome, reference)

    reason = cannot_carry(api, uncarried)
    was_refused = not outcome.crashed and api.refusal and api.refusal in outcome.failure
    if was_refused or (outcome.results and not cases):
        return [
            skipped(f"{check} {model.name} ({where})", reason) for check in ("runs", "outputs of")
        ]
    checks = _judge_calls(model, cases, where, outcome, reference)
    if any(map(passes_handles, (model.summary.main, *model.summary.signatures))):
        checks.append(skipped(f"other calls of {model.name} ({where})", reason))
    return checks


def _judge_calls(
    model: Model, cases: Sequence[Case], where: str, outcome: ModelRun, reference: ModelRun
) -> list[Check]:
    """Check first that the model ran, and then that its outputs are right."""
    run_check = f"runs {model.name} ({where})"
    outputs_check = f"outputs of {model.name} ({where})"
    if outcome.results is None:
        return [
            verdict(run_check, [_describe_failure(model, outcome, reference)]),
            skipped(outputs_check, "the model did not run"),
        ]

    checks = [_passed_run(run_check, len(cases), outcome.results.xnnpack)]
    expected = _expected_outputs(model, cases, reference)
    # This is shown only if some case has nothing to be compared with.
    why_no_reference = f"the reference cannot run it ({reference.failure})"
    if _draws_random_numbers(model):
        why_no_reference = "it draws random numbers"
    if not any(expected):
        return [*checks, skipped(outputs_check, f"{why_no_reference}, and it has no test_data")]

    checks.append(_check_outputs(outputs_check, model, cases, outcome.results.outputs, expected))
    if None in expected:
        reason = f"test_data leaves out a signature, and {why_no_reference}"
        checks.append(skipped(f"other {outputs_check}", reason))
    return checks


def _describe_failure(model: Model, outcome: ModelRun, reference: ModelRun) -> str:
    problem = f"{'crashed' if outcome.crashed else 'refused it'}: {outcome.failure}"
    if reference.results is None and not model.test_data:
        problem += " (The reference fails too. If it needs special inputs, give it test_data.)"
    return problem


def _passed_run(name: str, call_count: int, xnnpack: bool | None) -> Check:
    detail = f"{call_count} calls"
    if xnnpack is not None:
        detail += "; XNNPACK applied" if xnnpack else "; XNNPACK not applied"
    return Check(name=name, status="passed", detail=detail, xnnpack=xnnpack)


def _draws_random_numbers(model: Model) -> bool:
    return any(op.name in _RANDOM_OPS for op in model.summary.ops)


def _expected_outputs(
    model: Model, cases: Sequence[Case], reference: ModelRun
) -> list[Tensors | None]:
    """Say what each case should give. The user's test data comes before the reference."""
    from_reference: Sequence[Tensors] = []
    if reference.results and not _draws_random_numbers(model):
        from_reference = reference.results.outputs
    if not from_reference:
        return [case.expected or None for case in cases]
    return [case.expected or from_reference[number] for number, case in enumerate(cases)]


def _check_outputs(
    name: str,
    model: Model,
    cases: Sequence[Case],
    actual: Sequence[Tensors],
    expected: Sequence[Tensors | None],
) -> Check:
    comparisons = []
    wrong = []
    calls = zip(cases, actual, expected, strict=True)
    for number, (case, outputs, wanted) in enumerate(calls, 1):
        signature = f" of {case.entry.key}" if case.entry.key else ""
        for output, comparison in _compare_call(model, case, outputs, wanted or []):
            comparisons.append(comparison)
            if comparison.problem:
                wrong.append(f"{output!r}{signature} in call {number} {comparison.problem}")

    source = "TensorFlow" if model.answers else "the reference"
    if model.test_data:
        source = model.test_data.origin
    if wrong:
        problem = f"{len(wrong)} of {len(comparisons)} differ from {source}: {wrong[0]}"
        remedy = _REMEDY_IF_QUANTIZED if model.summary.quantized else _REMEDY
        return verdict(name, [problem], remedy=remedy)

    worst = max((comparison.share_of_allowed for comparison in comparisons), default=0)
    detail = f"match {source}; the largest error is {worst:.1%} of what is allowed"
    if all(comparison.is_weak for comparison in comparisons):
        detail += ". These inputs give outputs near zero, so test_data would prove more"
    return Check(name=name, status="passed", detail=detail)


def _compare_call(
    model: Model, case: Case, outputs: Tensors, wanted: Tensors
) -> Iterator[tuple[str, Comparison]]:
    """Compare each output that has an expected value. Test data may leave some out."""
    remaining = list(wanted)
    for port, (_name, actual) in zip(case.entry.outputs, outputs, strict=True):
        if not remaining:
            return
        # Position counts as well as name, because a model with stripped names calls them all "".
        expected_name, expected = remaining[0]
        if expected_name == port.name:
            del remaining[0]
            comparison = compare(
                from_runner(actual, port.type),
                from_runner(expected, port.type),
                port,
                quantized=model.summary.quantized,
                tolerance=model.tolerance,
            )
            yield port.name, comparison
