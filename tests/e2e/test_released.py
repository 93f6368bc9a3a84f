"""Real builds carry on in the store and the output folder that release 4235a2b wrote."""

import hashlib
import json
from pathlib import Path

import pytest

from helpers import build, one_op_model, run
from released.release import FIRST_NIGHT, MAVEN_MODULE, SECOND_NIGHT, copy_project, read_json


@pytest.fixture(autouse=True)
def _released_project(tmp_path, monkeypatch):
    """The project as the release left it, except that one model now has another op."""
    copy_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    one_op_model("models/tanh.tflite", "RELU")


def text_of(path):
    return Path(path).read_text("utf-8")


def test_nightly_carries_on_in_the_store():
    night = json.loads(run("nightly", "products", "--keep", 2, "--json").stdout)
    hub, porch = night["products"]
    for product in (hub, porch):
        assert product["status"] == "built"
        day, number = product["version"].removesuffix("-1.0.0").split(".")
        assert (int(day), int(number)) > (20261226, 2)
        assert Path("store", product["name"], "latest").resolve().name == product["version"]
        assert {"ops added: RELU", "ops removed: TANH"} <= set(product["changes"])

    # Both first builds are beyond --keep, but porch's is pinned.
    assert (hub["removed"], porch["removed"]) == ([FIRST_NIGHT], [])
    pip_index = text_of("store/porch/simple/tflite-runtime/index.html")
    page = text_of("store/index.html")
    for version in (FIRST_NIGHT, SECOND_NIGHT, porch["version"]):
        assert Path("store/porch", version).is_dir()
        assert f"../../{version}/" in pip_index
        assert f"porch/{version}/report.html" in page

    maven_index = text_of(f"store/{MAVEN_MODULE}/maven-metadata.xml")
    assert FIRST_NIGHT not in maven_index
    for version in (SECOND_NIGHT, hub["version"]):
        assert f"<version>{version}</version>" in maven_index
        assert Path("store", MAVEN_MODULE, version, f"hub-tflite-jvm-{version}.jar").is_file()


def test_build_replaces_the_output_folder():
    folder = Path("dist/bell/1.0.0")
    released = read_json(folder / "manifest.json")
    Path("bell.yaml").write_text(text_of("bell.yaml").replace("  c_library:\n", ""))

    assert build("bell.yaml")["rebuilt"]
    manifest = read_json(folder / "manifest.json")
    assert manifest["ops"] == ["RELU"]
    assert released.keys() <= manifest.keys()
    assert "ops removed: TANH" in text_of(folder / "report.html")

    released_paths = {artifact["kind"]: artifact["path"] for artifact in released["artifacts"]}
    assert not (folder / released_paths.pop("c_library")).exists()
    assert {a["kind"]: a["path"] for a in manifest["artifacts"]} == released_paths
    for artifact in manifest["artifacts"]:
        content = (folder / artifact["path"]).read_bytes()
        assert hashlib.sha256(content).hexdigest() == artifact["sha256"]
