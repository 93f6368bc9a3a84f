"""Tells a slip in a guest program from an error in the library that it drives."""

import sys
import traceback

EXIT_BUG = 70

# Whoever calls these is answerable for what they raise.
_GENERAL_MODULES = {*sys.stdlib_module_names, "numpy"}


def raised_by_us(error: BaseException) -> bool:
    """Go by the innermost frame. A compiled function has none, so its errors seem its caller's."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in reversed(frames):
        package = str(frame.f_globals.get("__package__") or frame.f_globals.get("__name__"))
        if f"{package}.".startswith(f"{__package__}."):
            return True
        if package.partition(".")[0] not in _GENERAL_MODULES:
            return False
    return False
