"""Full logs are kept out of the way until something fails."""

import os
import re
import time
from pathlib import Path

from builder.support.folders import state_folder

KEPT_LOGS = 100
# The state folder can be any folder of the user's, so only files named as ours are deleted.
_OUR_NAME = re.compile(r"\d{8}-\d{6}-\d+-[\w-]+\.(log|html)")


def new_log(subject: str) -> Path:
    """Return the path for a new log. The oldest logs are deleted to make room."""
    folder = state_folder("logs")
    ours = sorted(path for path in folder.iterdir() if _OUR_NAME.fullmatch(path.name))
    for old in ours[:-KEPT_LOGS]:
        old.unlink(missing_ok=True)
    return folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{subject}.log"
