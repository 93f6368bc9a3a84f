import shutil
import subprocess
from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from builder.formats.maven import Coordinates, metadata_files
from builder.formats.nightly_version import NightlyVersion
from builder.formats.product_version import pip_local_version, pkg_config_version

IN_ORDER = [
    *["0.0.0-rc1", "0.0.0", "1.3.9", "1.3.20261225", "1.4.0-dev1", "1.4.0-alpha", "1.4.0-BETA.2"],
    *["1.4.0-M1", "1.4.0-rc1-SNAPSHOT", "1.4.0rc1", "1.4.0-rc2", "1.4.0-rc10", "1.4.0"],
    *["1.4.0.post1", "1.4.0.7", "1.4.1-rc1", "1.4.1", "2.0.0-SNAPSHOT", "2.0.0-rc.1", "2.0.0"],
]


def for_pip(version):
    return Version(f"2.14.1+{pip_local_version('bell', version)}")


@pytest.mark.parametrize("versions", [IN_ORDER, ["v1.9.0", "v2.0.0-rc1", "v2.0.0", "v2.1.0-b1"]])
def test_pip_puts_a_candidate_before_its_release(versions):
    for earlier, later in pairwise(versions):
        assert for_pip(earlier) < for_pip(later)


@st.composite
def pep_440_versions(draw):
    numbers = st.sampled_from([0, 1, 2, 10, 20261225])
    text = ".".join(map(str, draw(st.lists(numbers, min_size=1, max_size=4))))
    for stages in (["a", "alpha", "b", "Beta", "c", "rc", "RC", "pre"], ["dev"]):
        if draw(st.booleans()):
            before, after = draw(st.sampled_from(["", "-", "."])), draw(st.sampled_from(["", "."]))
            text += f"{before}{draw(st.sampled_from(stages))}{after}{draw(numbers)}"
    return text


@given(st.lists(pep_440_versions(), min_size=2, max_size=12, unique_by=Version))
def test_wheels_sort_as_their_products_versions_do(versions):
    for earlier, later in pairwise(sorted(versions, key=Version)):
        assert for_pip(earlier) < for_pip(later)


@pytest.mark.parametrize(
    ("version", "local"),
    [
        ("1.4.0", "bell.1.4.0"),
        ("1.4.0-hotfix", "bell.1.4.0.hotfix"),
        ("1.4.0-a1b2c3d", "bell.1.4.0.a1b2c3d"),
        ("1.4.0+rc1", "bell.1.4.0.rc1"),
        ("20261225.1-1.4.0-rc1", "bell.20261225.1.1.4.0.rc1"),
        ("1.4.0-rc1", "bell.1.3.99999999999999.4rc.1.of.1.4.0"),
    ],
)
def test_only_a_pre_release_is_respelled(version, local):
    assert for_pip(version).local == local


@given(st.lists(st.sampled_from([*IN_ORDER, "dev", "rc1"]), min_size=4, max_size=4))
def test_nightlies_sort_by_date_and_number_whatever_their_base(bases):
    builds = [(25, 1), (25, 2), (25, 10), (26, 1)]
    versions = [
        str(NightlyVersion(date(2026, 12, day), number, base))
        for (day, number), base in zip(builds, bases, strict=True)
    ]
    for earlier, later in pairwise(versions):
        assert for_pip(earlier) < for_pip(later)


@pytest.mark.skipif(not shutil.which("pkgconf"), reason="needs pkgconf")
def test_pkg_config_puts_a_candidate_before_its_release(tmp_path):
    description = tmp_path / "bell.pc"
    for earlier, later in pairwise(map(pkg_config_version, IN_ORDER)):
        description.write_text(f"Name: bell\nDescription: bell\nVersion: {earlier}\n")
        answers = [
            subprocess.call(["pkgconf", f"--atleast-version={wanted}", description])
            for wanted in (earlier, later)
        ]
        assert answers == [0, 1], (earlier, later)


def test_maven_is_not_told_that_a_snapshot_is_a_release():
    def metadata(version):
        return next(iter(metadata_files(Coordinates("a", "b", version), [version]).values()))

    assert b"<release>2.0</release>" in metadata("2.0")
    assert b"<release>" not in metadata("2.0-SNAPSHOT")
