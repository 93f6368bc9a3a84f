"""`verify` audits an artifact, whoever built it."""

from pathlib import Path

import click

from builder.cli import options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.formats.checks import Check
from builder.support.errors import CheckError
from builder.verify.board.ssh import Board
from builder.workflows.verify import verify_artifact


@click.command("verify")
@click.argument("artifact", type=options.PATH)
@click.option(
    "--model",
    "model_paths",
    multiple=True,
    type=options.PATH,
    help="Also run this model, which needs an engine. May be repeated.",
)
@click.option("--host", metavar="USER@HOST", help="Run the models on this Linux board, over SSH.")
@options.ndk_options
@json_option
def command(
    artifact: Path,
    model_paths: tuple[Path, ...],
    host: str | None,
    ndk: Path | None,
    accept_android_licenses: bool,
    as_json: bool,
) -> int:
    """Audit a wheel, AAR, jar, C or AOT library, whoever built it."""
    verification = verify_artifact(
        artifact,
        model_paths,
        own_ndk=ndk,
        accept_android_licenses=accept_android_licenses,
        board=None if host is None else Board(host),
    )
    kind, checks, passed = verification.kind, verification.checks, verification.passed
    verdict = verification.verdict
    if as_json:
        listed = [check.model_dump(exclude_none=True) for check in checks]
        summary = {"path": str(artifact), "kind": kind, "passed": passed, "verdict": verdict}
        print_json({**summary, "checks": listed})
    else:
        headline = "its native code was not checked" if verdict == "not checked" else verdict
        counts = tally(check.status for check in checks)
        say(f"{artifact} ({kind}): {headline} ({counts})", bold=True)
        print_rows((check.status, _explained(check)) for check in checks)
    return 0 if passed else CheckError.exit_code


def _explained(check: Check) -> str:
    explanation = check.reason or check.detail
    return f"{check.name}: {explanation}" if explanation else check.name
