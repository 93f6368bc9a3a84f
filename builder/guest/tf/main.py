"""Does one task on one model, and writes out/findings.json: main JOB.json."""

import json
import sys
from pathlib import Path

from . import tasks
from .refusal import RefusalError


def main(job_file: str) -> None:
    job = json.loads(Path(job_file).read_text())
    tasks.OUT.mkdir()
    try:
        findings = getattr(tasks, job["task"])(job)
    except RefusalError as refusal:
        findings = {"refusal": [str(refusal), refusal.remedy]}
    (tasks.OUT / "findings.json").write_text(json.dumps(findings))


if __name__ == "__main__":
    main(*sys.argv[1:])
