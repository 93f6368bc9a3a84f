"""Reads a task's job, and writes its answer where the host will look for it."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..messages import encode, read_job
from ..tensorflow_messages import FINDINGS_FILE, OUTPUT_FOLDER, REFUSAL_FILE, Refusal
from .refusal import RefusalError

Job = TypeVar("Job")

OUT = Path(OUTPUT_FOLDER)


def answer(job_type: type[Job], task: Callable[[Job], object]) -> None:
    """Exit with 0 after a refusal too, so that any other code tells the host of a crash."""
    job = read_job(job_type, sys.argv[1])
    OUT.mkdir()
    try:
        findings = task(job)
    except RefusalError as error:
        (OUT / REFUSAL_FILE).write_text(encode(Refusal(str(error), error.remedy)))
    else:
        (OUT / FINDINGS_FILE).write_text(encode(findings))
