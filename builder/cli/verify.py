from functools import partial
from pathlib import Path

import click

from builder.android.ndk import find_ndk
from builder.artifacts.kinds import KINDS, kind_of
from builder.artifacts.running import Subject, run_models
from builder.audit.archive import read_artifact
from builder.cli import options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.engine.client import connect
from builder.errors import CheckError, InputError
from builder.image.android import ensure_android
from builder.image.toolchain import ensure_toolchain
from builder.models.model import Model
from builder.models.reader import read_models
from builder.progress import Progress
from builder.proof.prover import Prover


@click.command("verify")
@click.argument("artifact", type=options.PATH)
@click.option(
    "--model",
    "model_paths",
    multiple=True,
    type=options.PATH,
    help="Also run this model, which needs an engine. May be repeated.",
)
@options.ndk_options
@json_option
def command(
    artifact: Path,
    model_paths: tuple[Path, ...],
    ndk: Path | None,
    accept_android_licenses: bool,
    as_json: bool,
) -> int:
    """Audit a wheel, AAR, jar, C or AOT library, whoever built it."""
    members = read_artifact(artifact)
    models = [Model(str(summary.path), summary) for summary in read_models(model_paths)]
    kind = kind_of(artifact, members)
    if kind == "aot" and models:
        raise InputError("An AOT library runs only the models inside it.", "Leave out --model.")
    subject = Subject(
        KINDS[kind], artifact, members, list(KINDS[kind].audit(artifact.name, members))
    )
    if models:
        found, progress = None, Progress()
        if subject.kind.android_libraries(artifact, members):
            found = find_ndk(ndk, licence_accepted=accept_android_licenses)
        with connect() as engine:
            prover = Prover(engine, ensure_toolchain(engine, progress), progress)
            android_image = partial(ensure_android, engine, found, progress) if found else None
            run_models([subject], models, prover, android_image)

    checks = subject.checks
    passed = not any(check.blocks for check in checks)
    if as_json:
        listed = [check.model_dump(exclude_none=True) for check in checks]
        print_json({"path": str(artifact), "kind": kind, "passed": passed, "checks": listed})
    else:
        say(f"{artifact} ({kind}): {tally(check.status for check in checks)}", bold=True)
        print_rows(
            (c.status, ": ".join(filter(None, [c.name, c.reason or c.detail]))) for c in checks
        )
    return 0 if passed else CheckError.exit_code
