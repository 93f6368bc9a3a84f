"""`check` says whether models will run on an artifact that has already shipped."""

from dataclasses import asdict, dataclass
from pathlib import Path

import click

from builder.cli import options
from builder.cli.output import json_option, print_json, say
from builder.formats.op_list import OpList
from builder.models.reader import read_models
from builder.models.summary import ModelSummary
from builder.planning.accelerator_advice import needs_vendor_delegate
from builder.support.errors import CheckError
from builder.verify.compatibility import fixed_shape_notes, missing_for
from builder.workflows.verify import read_op_list

_REMEDY = "To get what is lacking, add the model to the recipe's `models` and build again."


@dataclass(frozen=True)
class _Answer:
    path: str
    runs: bool
    missing: list[str]
    notes: list[str]


@click.command("check")
@click.argument("artifact", type=options.PATH)
@click.argument("models", metavar="MODEL...", nargs=-1, required=True, type=options.PATH)
@json_option
def command(artifact: Path, models: tuple[Path, ...], as_json: bool) -> int:
    """Say whether these models will run on an artifact already shipped.

    Needs no engine: it reads the list of ops inside the artifact.
    """
    op_list = read_op_list(artifact)
    answers = [_answer(model, op_list) for model in read_models(models)]
    all_run = all(answer.runs for answer in answers)
    if as_json:
        print_json({"artifact": str(artifact), "models": [asdict(answer) for answer in answers]})
    else:
        for answer in answers:
            _print_answer(answer, op_list)
        if not all_run:
            say(_REMEDY)
    return 0 if all_run else CheckError.exit_code


def _answer(model: ModelSummary, op_list: OpList) -> _Answer:
    missing = list(missing_for(model, op_list))
    custom_ops_held = {op.name for op in op_list.ops if op.custom}
    notes = [
        f"{problem.message} {problem.remedy}"
        for op in model.ops
        if op.name not in custom_ops_held and (problem := needs_vendor_delegate(model.path, op))
    ]
    notes += fixed_shape_notes(model, op_list)
    return _Answer(str(model.path), not missing, missing, notes)


def _print_answer(answer: _Answer, op_list: OpList) -> None:
    verdict = "yes" if answer.runs else f"no. {op_list.name} {op_list.version} lacks:"
    say(f"{answer.path}: {verdict}")
    for gap in answer.missing:
        say(f"  {gap}")
    for note in answer.notes:
        say(f"  note: {note}")
