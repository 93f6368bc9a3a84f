"""The store and the run around it. The compile is stood in for; tests/e2e has the real one."""

import errno
import itertools
import os
import random
import re
import shutil
import signal
import sys
import time
from datetime import date
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from builder.formats.nightly_version import NightlyVersion, next_version, parse_version
from builder.publish.store.retention import Retention
from builder.publish.store.store import Store
from builder.support.digests import file_digest
from builder.support.errors import CheckError
from fuzz.containers import write_zip
from no_engine import compile_nothing, stand_in_for_the_engine
from sboms import Sbom

STORE = Path("store")


@pytest.fixture(autouse=True)
def _products(project, monkeypatch):
    stand_in_for_the_engine(monkeypatch)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    Path("base.yaml").write_text("artifacts: {wheel: {python: 3.11}, jar: {}}\n")
    for name in ("bell", "lock"):
        shutil.copy("chime.tflite", f"{name}.tflite")
        Path(f"{name}.yaml").write_text(f"extends: base.yaml\nname: {name}\nmodels: {name}.tflite")


@pytest.fixture
def night(cli):
    def run(*flags, expect=0):
        result = cli("nightly", ".", "--json", *flags)
        assert result.code == expect, result.err
        return {product["name"]: product for product in result.json["products"]}

    return run


def statuses(products):
    return {name: product["status"] for name, product in products.items()}


def retrain(name="bell"):
    model = Path(f"{name}.tflite")
    model.write_bytes(model.read_bytes() + bytes(4))


def builds_of(name):
    return sorted(filter(None, (parse_version(path.name) for path in (STORE / name).glob("*/"))))


def assert_sound():
    """Every build is whole, and everything that points at one finds it."""
    for product in (STORE / "bell", STORE / "lock"):
        assert (product / "latest/manifest.json").is_file()
        for build in (product / str(version) for version in builds_of(product.name)):
            for line in (build / "SHA256SUMS").read_text().splitlines():
                assert file_digest(build / line[66:]) == line[:64]
        page = product / "simple/tflite-runtime/index.html"
        for link, digest in re.findall(r'href="(.+)#sha256=(\w+)"', page.read_text()):
            assert file_digest(page.parent / unquote(link)) == digest
    for metadata in STORE.glob("maven/**/maven-metadata.xml"):
        for version in ElementTree.parse(metadata).iter("version"):
            assert len(list((metadata.parent / version.text).iterdir())) == 4


def test_only_what_has_changed_is_built(night):
    first = night()
    assert statuses(first) == {"bell": "built", "lock": "built"}
    assert statuses(night()) == {"bell": "unchanged", "lock": "unchanged"}
    shutil.copy("person_float.tflite", "bell.tflite")
    third = night()
    assert statuses(third) == {"bell": "built", "lock": "unchanged"}
    assert third["bell"]["changes"][0] == "models changed: bell.tflite"
    assert third["bell"]["changes"][1].startswith("ops added: ADD; CONV_2D")
    assert list(map(str, builds_of("bell"))) == [first["bell"]["version"], third["bell"]["version"]]
    assert (STORE / "bell/latest").resolve().name == third["bell"]["version"]
    assert_sound()


def test_the_index_has_a_page_for_each_name_that_the_wheels_have_had(night):
    def links(page):
        return re.findall(r">([^<]+)</a>", (STORE / "bell/simple" / page).read_text())

    night()
    assert links("index.html") == ["tflite-runtime"]
    Path("base.yaml").write_text("artifacts: {wheel: {python: 3.11, package: ai_edge_litert}}")
    night()
    assert links("index.html") == ["tflite-runtime", "ai-edge-litert"]
    (old,), (new,) = links("tflite-runtime/index.html"), links("ai-edge-litert/index.html")
    assert old.startswith("tflite_runtime-2.14.1+bell.")
    assert new.startswith("ai_edge_litert-2.4.1+bell.")
    assert "pkg:pypi/ai-edge-litert@2.4.1" in (STORE / "bell/latest/sbom.cdx.json").read_text()
    night("--keep=1", "--keep-days=0")
    assert links("tflite-runtime/index.html") == []


def test_a_bundle_is_built_again_only_if_one_of_its_models_changes(night):
    def write_bundle(labels, model):
        members = {"a.tflite": Path(model).read_bytes(), "labels.txt": labels}
        Path("b.task").write_bytes(write_zip(members))

    Path("bell.yaml").write_text("extends: base.yaml\nname: bell\nmodels: b.task")
    write_bundle(b"cat", "chime.tflite")
    night()
    write_bundle(b"dog", "chime.tflite")
    assert night()["bell"]["status"] == "unchanged"
    write_bundle(b"dog", "person_float.tflite")
    assert night()["bell"]["changes"][0] == "models changed: b.task/a.tflite"


def test_a_failure_stops_nothing_else_and_moves_nothing(night, monkeypatch):
    good = night()["bell"]["version"]

    def fail_bell(build, *rest):
        if build.product.name == "bell":
            raise CheckError("wrong\noutputs 100%", "Mend it.")
        return compile_nothing(build, *rest)

    monkeypatch.setattr("builder.workflows.making.compile_build", fail_bell)
    retrain("bell"), retrain("lock")
    Path("broken.yaml").write_text("name: [")
    assert statuses(night("--keep=1", "--keep-days=0", expect=5)) == {
        "bell": "failed",
        "broken": "failed",
        "lock": "built",
    }
    assert (STORE / "bell/latest").resolve().name == good
    failed = ElementTree.parse(STORE / "junit.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in failed] == [
        "wheel linux-aarch64 3.11",
        "jar linux-aarch64",
        "recipe",
    ]
    assert_sound()


def test_a_base_stays_one_when_its_heirs_are_broken(night):
    for name in ("bell", "lock"):
        Path(f"{name}.yaml").write_text("extends: base.yaml\nname: [")
    assert list(night(expect=2)) == ["bell", "lock"]


def test_a_product_that_hangs_is_timed_out(night, monkeypatch):
    def hang_on_bell(build, *rest):
        time.sleep(600 * (build.product.name == "bell"))
        return compile_nothing(build, *rest)

    monkeypatch.setattr("builder.workflows.making.compile_build", hang_on_bell)
    products = night("--total-timeout=0.2s", expect=3)
    assert all("Timed out" in product["error"]["message"] for product in products.values())


def test_runs_do_not_overlap(cli, night):
    night()
    with Store(STORE).lock("run"):
        assert "Another run" in cli("nightly", ".").err


def test_a_folder_of_the_users_own_is_not_made_a_store(cli):
    assert "is not a store" in cli("nightly", ".", "--out", ".").err


def test_two_products_cannot_share_a_name(night):
    shutil.copy("bell.yaml", "copy.yml")
    assert "both use the name bell" in night(expect=2)["bell"]["error"]["message"]


def test_shards_cover_every_product_once(night):
    assert [list(night("--shard", f"{i}/3")) for i in (1, 2, 3)] == [["bell"], ["lock"], []]
    assert len(re.findall(r"<th>\d", (STORE / "index.html").read_text())) == 1  # one night
    assert_sound()


def test_retention_spares_pinned_builds_and_the_newest(cli, night):
    first = night()["bell"]["version"]
    assert cli("pin", STORE / "bell/latest").code == 0
    for _ in range(3):
        retrain()
        last = night("--keep=1")["bell"]["version"]
    assert list(map(str, builds_of("bell"))) == [first, last]
    assert sorted(p.name for p in STORE.glob("maven/**/bell-tflite-jvm/2*")) == [first, last]
    assert_sound()


def test_a_maven_module_goes_with_its_last_build(night):
    night()
    Path("base.yaml").write_text("artifacts: {wheel: {python: 3.11}}")
    night("--keep=1")
    assert [path for path in STORE.glob("maven/**/*") if path.is_file()] == []


def test_retention_by_age():
    versions = [NightlyVersion(date(2026, 1, day), 1, "1") for day in (1, 10, 20)]
    assert Retention(days=15).expired(versions, date(2026, 1, 21)) == versions[:1]
    assert versions[-1] not in Retention(days=1).expired(versions, date(2027, 1, 1))


@given(
    st.lists(
        st.tuples(
            st.dates(date(2026, 1, 1), date(2026, 1, 3)), st.sampled_from(["1.4", "1.4.1", "0-rc1"])
        ),
        max_size=24,
    )
)
def test_pip_orders_versions_as_they_were_made_whatever_the_clock_and_the_recipe_do(nights):
    versions = [None]
    for today, base in nights:
        versions.append(next_version(versions[-1], today, base))
    for_pip = [Version(f"2.14.1+name.{version}") for version in versions[1:]]
    assert for_pip == sorted(set(for_pip))


def faults_at(step, fault):
    """Calls `fault` at that call, counted from here, which may change the store."""
    calls = itertools.count()
    events = ("open", "os.rename", "os.mkdir", "os.link", "os.symlink", "os.remove", "os.rmdir")

    def hook(event, arguments):
        writes = event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in events and writes and "store" in str(arguments[0]) and next(calls) >= step:
            fault(event)

    sys.addaudithook(hook)


def kill(_event):
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk(event):
    if event not in ("os.remove", "os.rmdir", "os.rename"):
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(("fault", "code"), [(kill, -signal.SIGKILL), (fill_the_disk, 3)])
def test_a_crash_at_any_point_loses_nothing(cli, night, fault, code):
    kept = night()["bell"]["version"]
    cli("pin", STORE / "bell/latest")
    for step in random.Random(0).sample(range(64), 24):
        retrain()
        if (child := os.fork()) == 0:
            faults_at(step, fault)
            os._exit(cli("nightly", ".", "--keep=1").code)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == code
        assert str(builds_of("bell")[0]) == kept
        assert_sound()
        newest = night("--keep=1")["bell"]["version"]
        assert (STORE / "bell/latest").resolve().name == newest


def test_names_stay_text_on_every_page(cli, night, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    night()
    shutil.copy("chime.tflite", "<img src=x>.tflite")
    Path("bell.yaml").write_text("extends: base.yaml\nname: bell\nmodels: <img src=x>.tflite")
    Path("<script>\x1b\n::stop.yaml").write_text("name: <b>")
    annotations = [line for line in cli("nightly", ".").err.splitlines() if line.startswith("::e")]
    assert len(annotations) == 1
    for page in (STORE / "index.html", Path("summary.md"), STORE / "junit.xml"):
        assert not re.search("<(img|script|b>)", page.read_text())
        assert "&lt;script&gt;" in page.read_text()
    assert "&lt;img src=x&gt;" in (STORE / "index.html").read_text()
    assert ElementTree.parse(STORE / "junit.xml").find(".//failure") is not None


def test_each_build_has_a_valid_sbom(night):
    night()
    sbom = Sbom.in_folder(STORE / "bell/latest")
    assert sbom.held_by(".whl").keys() == {"tensorflow", "xnnpack", "ruy", "python"}
    assert "bell.tflite" in [part["name"] for part in sbom.parts_of(sbom.product)]
