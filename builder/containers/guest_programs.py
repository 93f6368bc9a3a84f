"""Sends one of the programs in guest/ into a container."""

import json

from builder.containers.engine.archives import Files
from builder.support.folders import PACKAGE, files_under


def guest_command(program: str) -> list[str]:
    return ["python3", "-m", f"guest.{program}", "job.json"]


def guest_files(job: object) -> Files:
    programs = {f"guest/{name}": path for name, path in files_under(PACKAGE / "guest").items()}
    return {**programs, "job.json": json.dumps(job).encode()}
