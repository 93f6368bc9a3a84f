"""A real build with far more jobs than its memory holds."""

import json
from pathlib import Path

import pytest

from helpers import build, run, write_recipe
from sboms import Sbom

pytestmark = pytest.mark.usefixtures("project", "image")


def test_the_build_reports_the_kill_and_recovers_with_the_same_bytes():
    recipe = write_recipe("runtime: {xnnpack: false}", models="person_float.tflite")
    calm = build(recipe, "--out", "calm")
    linked = Sbom.in_folder(calm["folder"]).held_by(".whl")
    assert "tensorflow" in linked
    assert "xnnpack" not in linked
    done = run("build", recipe, "--json", "--no-cache", "--memory", "1536m", "--jobs", "16")
    (starved,) = json.loads(done.stdout)["builds"]
    print(done.stderr)

    assert starved["memory"]["oom_kills"] > 0
    assert "Out of memory: the kernel killed" in done.stderr
    assert 'class="kill"' in Path(starved["folder"], "report.html").read_text()
    assert starved["memory"]["history"][0]["jobs"] == 16 > starved["memory"]["jobs"]
    assert starved["artifacts"][0]["sha256"] == calm["artifacts"][0]["sha256"]
