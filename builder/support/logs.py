"""Full logs are kept out of the way until something fails."""

import os
import time
from pathlib import Path

from builder.support.folders import state_folder

KEPT_LOGS = 100


def new_log(subject: str) -> Path:
    """Return the path for a new log. The oldest logs are deleted to make room."""
    folder = state_folder("logs")
    for old in sorted(folder.iterdir())[:-KEPT_LOGS]:
        old.unlink(missing_ok=True)
    return folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{subject}.log"
