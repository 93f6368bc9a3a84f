"""`doctor` lists what is wrong with this machine, and the remedy for each problem."""

from dataclasses import asdict

import click

from builder.cli.output import json_option, print_json, say
from builder.workflows.doctor import examine

_COLOURS = {"ok": "green", "note": "cyan", "warning": "yellow", "problem": "red"}


@click.command("doctor")
@json_option
def command(as_json: bool) -> int:
    """Check the engine, memory, disk and toolchains."""
    findings = list(examine())
    if as_json:
        print_json({"findings": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            click.secho(f"{finding.status:8}", fg=_COLOURS[finding.status], nl=False)
            say(f"{finding.subject:8}{finding.message}")
            for line in finding.remedy.splitlines():
                say(" " * 16 + line)
    return next((finding.exit_code for finding in findings if finding.exit_code), 0)
