"""Runs the models on a board, with a runner that is compiled in the container."""

import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from builder.containers.engine.archives import Files, unpack
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_programs
from builder.containers.images.parts import ensure_parts
from builder.guest.wire import encode_calls
from builder.models.model import Model
from builder.models.test_data import Case
from builder.support.errors import SetupError
from builder.support.folders import files_under
from builder.support.units import MIB
from builder.verify.board.ssh import Board
from builder.verify.proof.cases import as_call
from builder.verify.proof.judge import ModelRun, read_model_run
from builder.verify.proof.prover import Prover
from builder.verify.proof.runners import RUNNERS_FOLDER, Runner

_COMPILE_MEMORY = 512 * MIB
# A login may print a greeting, so the archive of results comes after this line.
_START_OF_RESULTS = "tflite-builder: results follow"
# Each model has a process of its own, so that a crash is pinned on the right one.
_RUN_ONE_MODEL = """
{command} {number}.tflite {number}.calls results/{number} > log 2>&1 ||
  {{ echo "exit code $?:"; tail -c 1500 log; }} > results/{number}.crash
"""


def run_on_board(
    board: Board,
    runner: Runner,
    models: Sequence[Model],
    cases: Sequence[Sequence[Case]],
    prover: Prover,
) -> list[ModelRun]:
    with tempfile.TemporaryDirectory() as scratch:
        files = _compiled(runner, prover, Path(scratch, "compiled"))
        if isinstance(files, str):
            return [ModelRun(failure=f"the runner does not link with it: {files}")] * len(models)
        sent = {**files, **guest_programs()}
        for number, model in enumerate(models):
            sent[f"{number}.tflite"] = model.content()
            sent[f"{number}.calls"] = encode_calls([as_call(case) for case in cases[number]])

        with prover.progress.step(f"Running the models on {board.name}"):
            output = board.output_of(_script(runner, len(models)), sent)
        _, marker, archive = output.partition(f"{_START_OF_RESULTS}\n".encode())
        if not marker or not archive:
            said = output.decode(errors="replace").strip()[-500:]
            raise SetupError(f"{board.name} sent no results: {said}", "Check its free space.")
        results = Path(scratch, "results")
        unpack([archive], results)
        return [_read_run(results / str(number)) for number in range(len(models))]


def _compiled(runner: Runner, prover: Prover, folder: Path) -> Files | str:
    """Return the runner's files with what its setup makes, or else the compiler's complaint."""
    if not runner.setup:
        return runner.files
    ensure_parts(prover.engine, prover.image, runner.parts, prover.progress)
    command = ["sh", "-c", " && ".join(map(shlex.join, runner.setup))]
    with prover.engine.container(
        ContainerSpec(prover.image, command, _COMPILE_MEMORY)
    ) as container:
        container.send(runner.files)
        output = " ".join(container.run())
        if container.wait().code:
            return output[-500:]
        container.fetch(RUNNERS_FOLDER, folder / RUNNERS_FOLDER)
    return files_under(folder)


def _script(runner: Runner, model_count: int) -> str:
    variables = (f"{name}={value}" for name, value in runner.environment.items())
    command = shlex.join(["env", *variables, *runner.argv])
    lines = [
        f"mkdir results && chmod -R u+x {RUNNERS_FOLDER}",
        *(_RUN_ONE_MODEL.format(command=command, number=number) for number in range(model_count)),
        f"echo '{_START_OF_RESULTS}'",
        "tar -cf - results 2> /dev/null",
    ]
    return "\n".join(lines)


def _read_run(path: Path) -> ModelRun:
    has_answer = any(path.with_suffix(suffix).exists() for suffix in ("", ".error", ".crash"))
    return read_model_run(path) if has_answer else ModelRun(failure="no result", crashed=True)
