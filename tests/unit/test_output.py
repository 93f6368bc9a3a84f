import errno
import hashlib
import shutil
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from builder.artifacts.wheel.kind import wheel_version
from builder.compile.compiled_build import CompiledBuild
from builder.compile.compiler import Attempt
from builder.compile.diagnosis import Cause
from builder.compile.evidence import Evidence
from builder.formats.checks import verdict
from builder.formats.manifest import ArtifactRecord
from builder.guest.supervise_messages import Sample
from builder.planning.memory.budget import Budget
from builder.planning.memory.profile import shipped_profile
from builder.publish.manifest_writer import manifest_for
from builder.publish.output_folder import OutputFolder
from builder.publish.report import render_report
from builder.support.errors import InputError, SetupError
from builder.support.templates import c_string
from builder.support.units import GIB
from builder.workflows.plan import plan_recipe
from helpers import write_recipe
from stages import prepared, resolved

pytestmark = pytest.mark.usefixtures("project")


def attempt(kills, cause):
    peaks = {"server": 1, "compile": 1, "link": 1}
    samples = [Sample(t, GIB // 2, GIB, kills * (t > 400), peaks, GIB) for t in range(500)]
    return Attempt(Budget(shipped_profile("slim"), GIB, 2), Evidence(samples), cause)


def staged_build(content, recipe=None, reason="wrong"):
    staged = Path(f"staged-{content.decode()}")
    staged.mkdir()
    (staged / "a.whl").write_bytes(content)
    artifact = ArtifactRecord(
        kind="wheel",
        path="a.whl",
        archs=[],
        bytes=len(content),
        sha256=hashlib.sha256(content).hexdigest(),
        checks=[verdict("check", [reason])],
        inputs="",
    )
    attempts = [attempt(1, Cause.COMPILER_KILLED), attempt(0, None)]
    recipe = recipe or write_recipe()
    compiled = CompiledBuild(prepared(recipe), staged, "image", attempts, Path("log"))
    return staged, manifest_for(plan_recipe(recipe), compiled, [artifact])


@pytest.fixture
def folder():
    published = OutputFolder(Path("dist/demo/1"))
    published.replace(*staged_build(b"old"), None)
    return published


def test_the_folder_is_replaced_whole(folder):
    folder.replace(*staged_build(b"new"), None)
    assert sorted(p.name for p in folder.path.iterdir()) == [
        "SHA256SUMS",
        "a.whl",
        "manifest.json",
        "report.html",
        "sbom.cdx.json",
    ]
    sums = (folder.path / "SHA256SUMS").read_text()
    assert sums.startswith(f"{hashlib.sha256(b'new').hexdigest()}  a.whl\n")
    assert list(folder.path.parent.iterdir()) == [folder.path]


def test_a_full_disk_leaves_the_folder_alone(folder, monkeypatch):
    def fill_up(_, destination):
        destination.mkdir()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copytree", fill_up)
    with pytest.raises(SetupError, match="No space left"):
        folder.replace(*staged_build(b"new"), None)
    assert (folder.path / "a.whl").read_bytes() == b"old"
    assert list(folder.path.parent.iterdir()) == [folder.path]


def test_a_kill_between_the_two_renames_loses_nothing(folder):
    folder.path.rename("dist/demo/.1.outgoing")
    assert folder.is_intact(folder.previous().artifacts[0])


def test_a_changed_artifact_is_not_intact(folder):
    (folder.path / "a.whl").write_bytes(b"odd")
    assert not folder.is_intact(folder.previous().artifacts[0])


def test_a_folder_of_the_users_own_is_never_replaced():
    with pytest.raises(InputError, match="no build put there"):
        OutputFolder(Path.cwd()).previous()


def test_the_report_marks_kills_and_keeps_text_as_text():
    shutil.copy("chime.tflite", "<img src=x>.tflite")
    _, manifest = staged_build(b"a", write_recipe(models="<img src=x>.tflite"), "<script>")
    report = render_report(manifest, None)
    assert (manifest.memory.attempts, manifest.memory.oom_kills) == (2, 1)
    assert report.count('class="kill"') == 1
    assert "&lt;img src=x&gt;.tflite" in report
    assert "<img" not in report
    assert "<script" not in report


def test_an_op_name_stays_text_in_cpp():
    assert c_string('a"); é??/1') == r'"a\042\051\073 \303\251\077\077\0571"'


def test_the_wheel_meets_a_requirement_on_the_stock_package():
    version = wheel_version(
        prepared(write_recipe("version: 1.10-RC1", name="My__Door-")), "tflite_runtime"
    )
    assert version == "2.14.1+my.door.1.9.99999999999999.4rc.1.of.1.10"
    assert version in SpecifierSet("==2.14.1")


def test_the_fingerprint_follows_content_and_not_resources():
    def fingerprint(extra=""):
        return resolved(write_recipe(extra)).fingerprint("wheel")

    original = fingerprint()
    assert fingerprint("resources: {memory: 3g, jobs: 7}") == original
    assert fingerprint("runtime: {xnnpack: false}") != original
    shutil.copy("person_int8.tflite", "chime.tflite")
    assert fingerprint() != original
