"""Checks an artifact that already exists, whoever built it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from builder.artifacts.kinds import kind_named, kind_of, options_of
from builder.artifacts.proving import ArtifactFile, run_models, run_models_on_board
from builder.containers.engine.client import connect
from builder.containers.images.android import ensure_android
from builder.containers.images.toolchain import ensure_toolchain
from builder.formats.checks import Check
from builder.formats.op_list import OpList, find_op_list
from builder.models.model import Model
from builder.models.reader import read_models
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.toolchain.ndk import find_ndk
from builder.verify.audit.archive import read_artifact
from builder.verify.audit.libraries import NATIVE_LIBRARIES
from builder.verify.audit.systems import without_macos_litter
from builder.verify.board.facts import describe_board
from builder.verify.board.ssh import Board
from builder.verify.proof.prover import Prover


@dataclass(frozen=True)
class Verification:
    kind: str
    checks: Sequence[Check]

    @property
    def passed(self) -> bool:
        return not any(check.blocks for check in self.checks)

    @property
    def verdict(self) -> Literal["sound", "sound, with warnings", "not checked", "failed"]:
        """Unlike `passed`, this tells a sound artifact from one whose code could not be read."""
        if not self.passed:
            return "failed"
        if any(each.name == NATIVE_LIBRARIES and each.status == "skipped" for each in self.checks):
            return "not checked"
        has_warnings = any(check.status == "warning" for check in self.checks)
        return "sound, with warnings" if has_warnings else "sound"


def verify_artifact(
    path: Path,
    model_paths: Sequence[Path],
    *,
    own_ndk: Path | None,
    accept_android_licenses: bool,
    board: Board | None = None,
) -> Verification:
    """Audit the artifact and, if any models are given, run them on it."""
    if board and not model_paths:
        raise InputError("--host runs models, and none is given.", "Add --model MODEL.")
    members = without_macos_litter(read_artifact(path))
    models = [Model(str(summary.path), summary) for summary in read_models(model_paths)]
    kind = kind_of(path, members)
    if models:
        _require_interpreter(kind, remedy="Leave out --model.")
    file = ArtifactFile(kind_named(kind), path, members)
    checks = list(file.kind.audit(path.name, members))
    if not models:
        return Verification(kind, checks)

    ndk = None
    if file.kind.android_libraries(path, members):
        ndk = find_ndk(own_ndk, licence_accepted=accept_android_licenses)
    facts = describe_board(board) if board else None
    progress = Progress()
    with connect() as engine:
        prover = Prover(engine, ensure_toolchain(engine, progress), progress)
        if facts:
            checks += run_models_on_board(file, models, prover, facts)
        else:
            android_image = partial(ensure_android, engine, ndk, progress) if ndk else None
            checks += run_models([file], models, prover, android_image)[file]
    return Verification(kind, checks)


def read_op_list(path: Path) -> OpList:
    """Read an artifact's own account of what it can run."""
    members = without_macos_litter(read_artifact(path))
    if op_list := find_op_list(members):
        return op_list
    _require_interpreter(kind_of(path, members), remedy="A new model needs a new build.")
    raise InputError(
        f"{path} has no list of its ops, so tflite-builder did not build it.",
        "`tflite-builder verify ARTIFACT --model MODEL` finds out by running the model.",
    )


def _require_interpreter(kind: str, remedy: str) -> None:
    if not options_of(kind).has_interpreter:
        raise InputError(f"An artifact of the kind {kind} runs only the models inside it.", remedy)
