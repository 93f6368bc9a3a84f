"""Runtimes for one processor. `make boards` builds the other platforms."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from board_programs import BoardProgram, artifact_path, places_proved, run_script
from builder.artifacts.kinds import kind_named
from builder.containers.guest_programs import guest_programs
from builder.guest.wire import encode_calls
from builder.verify.audit.archive import read_archive
from builder.verify.proof.runners import ProofSite
from helpers import EXAMPLES, build, write_recipe
from sboms import Sbom

pytestmark = pytest.mark.usefixtures("project", "image")

LACKING = "built for cortex-a76, and this processor lacks fphp (float16 arithmetic), asimdhp"


@pytest.fixture(scope="module")
def for_a_pi_5(tmp_path_factory, image):
    folder = tmp_path_factory.mktemp("pi5")
    shutil.copy(EXAMPLES / "models/chime.tflite", folder)
    (folder / "pi.yaml").write_text(
        "name: pi\nmodels: chime.tflite\nruntime: {cpu: raspberry-pi-5}\n"
        "artifacts: {c_library: {}, jar: {}, wheel: {python: 3.13}}\n"
    )
    return build(folder / "pi.yaml", "--out", folder)


def test_a_library_for_a_cortex_a53_holds_only_its_microkernels():
    recipe = write_recipe(
        "runtime: {cpu: cortex-a53}", models="person_int8.tflite", artifacts="c_library"
    )
    manifest = build(recipe)
    assert places_proved(manifest) == {"C, aarch64 under qemu's cortex-a53"}
    assert manifest["artifacts"][0]["sizes"][0]["bytes"] <= 543_648

    (symbols,) = Path(manifest["folder"]).rglob("*.debug")
    names = set(re.findall(rb"xnn_\w+gemm_minmax\w+", symbols.read_bytes()))
    assert any(b"cortex_a53" in name for name in names)
    assert not [name for name in names if re.search(rb"dot|i8mm|cortex_a[57]5", name)]
    sbom = Sbom.in_folder(manifest["folder"])
    assert "cpuinfo" not in sbom.held_by(".tar.gz")
    assert sbom.composition_of(".tar.gz") == "complete"


def test_every_language_is_proved_on_the_boards_processor(for_a_pi_5):
    places = places_proved(for_a_pi_5)
    assert len(places) == 3
    assert all(place.endswith("under qemu's cortex-a76") for place in places)


def test_a_c_library_says_what_an_older_processor_lacks(for_a_pi_5, engine):
    output = BoardProgram(for_a_pi_5, engine).output("chime.tflite", processor="cortex-a53")
    assert LACKING in output
    assert "asimddp (dot products). Build it again" in output
    assert output.endswith("exit 127")


@pytest.mark.parametrize(("kind", "error"), [("wheel", "ImportError"), ("jar", "UnsatisfiedLink")])
def test_python_and_java_get_an_exception_there(for_a_pi_5, engine, image, kind, error):
    path = artifact_path(for_a_pi_5, kind)
    members = read_archive(path, path.name)
    (runner,) = kind_named(kind).runners(path, members, ProofSite(engine.facts.arch))
    on_an_a53 = [word.replace("cortex-a76", "cortex-a53") for word in runner.argv]
    commands = [*runner.setup, [*on_an_a53, "chime.tflite", "calls", "results"]]
    script = "; ".join(map(shlex.join, commands))
    files = {**runner.files, **guest_programs(), "chime.tflite": EXAMPLES / "models/chime.tflite"}
    files["calls"] = encode_calls([])
    output = run_script(engine, image, script, files, environment=runner.environment)
    assert error in output
    assert LACKING in output
