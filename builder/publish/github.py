"""A run's results, in the forms that GitHub Actions shows."""

import os
import sys
from pathlib import Path

from builder.formats.nightly_run import NightlyRun
from builder.support.templates import template_renderer
from builder.support.terminal_text import printable

render = template_renderer("builder.publish")


def report_to_github(run: NightlyRun) -> None:
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            # Markdown leaves HTML with no blank line alone, so users' text in it stays text.
            file.write(printable(render("store/summary.html", night=run)) + "\n")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for result in run.products:
            if error := result.error:
                title = _escaped(f"{result.name} failed").replace(":", "%3A").replace(",", "%2C")
                text = _escaped(f"{error.message}\n{error.remedy}".rstrip())
                print(f"::error title={title}::{text}", file=sys.stderr)


def _escaped(text: str) -> str:
    """Escape text for a workflow command, which must fit on one line."""
    return printable(text).replace("%", "%25").replace("\n", "%0A")
