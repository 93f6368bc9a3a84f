"""`check` says whether models will run on an artifact that has already shipped."""

from pathlib import Path

import click

from builder.cli import options
from builder.cli.output import json_option, print_json, say
from builder.models.reader import read_models
from builder.support.errors import CheckError
from builder.verify.compatibility import missing_for
from builder.workflows.verify import read_op_list


@click.command("check")
@click.argument("artifact", type=options.PATH)
@click.argument("models", metavar="MODEL...", nargs=-1, required=True, type=options.PATH)
@json_option
def command(artifact: Path, models: tuple[Path, ...], as_json: bool) -> int:
    """Say whether these models will run on an artifact already shipped.

    Needs no engine: it reads the list of ops inside the artifact.
    """
    op_list = read_op_list(artifact)
    answers = [(model.path, list(missing_for(model, op_list))) for model in read_models(models)]
    if as_json:
        rows = [{"path": str(path), "runs": not gaps, "missing": gaps} for path, gaps in answers]
        print_json({"artifact": str(artifact), "models": rows})
    else:
        for path, gaps in answers:
            say(f"{path}: no. {op_list.name} {op_list.version} lacks:" if gaps else f"{path}: yes")
            for gap in gaps:
                say(f"  {gap}")
    return CheckError.exit_code if any(gaps for _, gaps in answers) else 0
