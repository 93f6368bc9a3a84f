"""Tasks on a TensorFlow model outside a build."""

import tempfile
from pathlib import Path
from typing import Any

from builder.containers.engine.client import connect
from builder.planning.tensorflow_model import TensorFlowModel
from builder.prepare.conversion.worker import FINDINGS, TensorFlowWorker
from builder.support.progress import Progress


def run_task(
    title: str, model: TensorFlowModel, memory: int | None = None, **task: Any
) -> tuple[Any, dict[str, bytes]]:
    """The task's findings, and its files."""
    with connect() as engine, tempfile.TemporaryDirectory() as folder:
        findings = TensorFlowWorker(lambda: engine, Progress(), memory).run(
            title, model, Path(folder), **task
        )
        paths = (path for path in Path(folder).iterdir() if path.name != FINDINGS)
        return findings, {path.name: path.read_bytes() for path in paths}
