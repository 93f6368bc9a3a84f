"""Reads a task's job, and writes its answer where the host will look for it."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import tensorflow as tf

from ..messages import encode, read_job
from ..tensorflow_messages import FINDINGS_FILE, OUTPUT_FOLDER, REFUSAL_FILE, Refusal
from .refusal import RefusalError, cause_of

Job = TypeVar("Job")

OUT = Path(OUTPUT_FOLDER)


def answer(job_type: type[Job], task: Callable[[Job], object]) -> None:
    """Exit with 0 after a refusal too, so that any other code tells the host of a crash."""
    job = read_job(job_type, sys.argv[1])
    OUT.mkdir()
    # With its own frames hidden, an error of TensorFlow's would be taken for ours.
    tf.debugging.disable_traceback_filtering()
    try:
        findings = task(job)
    except RefusalError as error:
        (OUT / REFUSAL_FILE).write_text(encode(Refusal(str(error), error.remedy)))
    except tf.errors.OpError as error:
        # An op can fail wherever the model is run, such as on a later calibration sample.
        problem = f"TensorFlow stopped on it: {cause_of(error)}"
        (OUT / REFUSAL_FILE).write_text(encode(Refusal(problem, "Check its inputs and data.")))
    else:
        (OUT / FINDINGS_FILE).write_text(encode(findings))
