"""The limits on one artifact. The archives inside it, and its links, count towards them too."""

from fnmatch import fnmatchcase

from builder.support.allowance import Allowance
from builder.support.errors import InputError
from builder.support.units import MIB
from builder.support.zip_files import directory_allowance

MAX_MEMBERS = 20_000
MAX_UNPACKED = 512 * MIB
"""An audit holds every file in memory. The stock Select TF ops AAR unpacks to about 400 MB."""

# Once parsed, these files take many times their size, so each kind has a smaller limit in all.
_MAX_PARSED = {
    "*tflite-builder-*.json": 1 * MIB,
    "*AndroidManifest.xml": 1 * MIB,
    "*.dist-info/[A-Z]*": 8 * MIB,
    "*.h": 32 * MIB,
}

# This allows one header of 45 KiB, or thousands that each hold a name of 900 letters.
_MAX_LONG_HEADER_WORK = 8192

_REMEDY = "No TensorFlow Lite runtime does. Do not install it."


class ArchiveBudget:
    def __init__(self, label: str, max_unpacked: int | None = None) -> None:
        max_unpacked = max_unpacked or MAX_UNPACKED
        self.zip_directories = directory_allowance(label, _REMEDY)
        self.long_tar_headers = _allowance(_MAX_LONG_HEADER_WORK, label, "has over-long headers")
        self.members = _allowance(MAX_MEMBERS, label, f"holds more than {MAX_MEMBERS:,} files")
        self.unpacked = _allowance(
            max_unpacked, label, f"unpacks to more than {max_unpacked // MIB} MiB"
        )
        self._parsed = {
            pattern: _allowance(limit, label, f"holds more than {limit // MIB} MiB of {pattern}")
            for pattern, limit in _MAX_PARSED.items()
        }

    def spend_on_parsing(self, name: str, size: int) -> None:
        for pattern, allowance in self._parsed.items():
            if fnmatchcase(name, pattern):
                allowance.spend(size)


def refusal(label: str, problem: str) -> InputError:
    return InputError(f"{label} {problem}.", _REMEDY)


def _allowance(limit: int, label: str, problem: str) -> Allowance:
    return Allowance(limit, f"{label} {problem}.", _REMEDY)
