"""The one line that tells the user how a run of Bazel is going."""

import re

from builder.guest.supervise_messages import BAZEL_PROGRESS, Sample
from builder.support.progress import Update
from builder.support.units import format_memory

# The first totals are tiny, because Bazel is still finding out what there is to do.
_LARGEST_EARLY_TOTAL = 50
# Bazel puts five letters of an action's state before it, as in [Scann], [Prepa] and [Sched].
_CLIPPED_TAG = re.compile(r"^\[\w{1,5}\] ")


class StatusLine:
    def __init__(self, update: Update) -> None:
        self._update = update
        self._title = ""
        self._activity = "starting Bazel"
        self._fraction_done: float | None = None

    def start_command(self, title: str) -> None:
        self._title = title
        self._activity = "analysing"
        self._fraction_done = None

    def note_output(self, line: str) -> None:
        if progress := BAZEL_PROGRESS.match(line):
            done = int(progress["done"].replace(",", ""))
            total = int(progress["total"].replace(",", ""))
            action, _, _timing = progress["activity"].partition(";")
            self._activity = f"{done}/{total} {_CLIPPED_TAG.sub('', action)}"
            self._fraction_done = done / total if total > _LARGEST_EARLY_TOTAL else None

    def show(self, sample: Sample) -> None:
        memory = format_memory(sample.used)
        if sample.limit:
            memory += f" of {format_memory(sample.limit)}"
        self._update(f"{memory} | {self._title} | {self._activity}", self._fraction_done)
