"""Sends one of the programs in guest/ into a container."""

from builder.containers.engine.archives import Files
from builder.guest.messages import encode
from builder.support.folders import PACKAGE, files_under

_JOB_FILE = "job.json"


def guest_command(program: str) -> list[str]:
    return ["python3", "-m", f"guest.{program}", _JOB_FILE]


def guest_files(job: object) -> Files:
    """Return the guest's programs, with the job (a dataclass) for the one that will run."""
    programs = {f"guest/{name}": path for name, path in files_under(PACKAGE / "guest").items()}
    return {**programs, _JOB_FILE: encode(job).encode()}
