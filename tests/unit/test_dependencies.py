"""Every package that the host imports is declared, so that an install has all that it needs."""

import sys
from importlib.metadata import packages_distributions

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers import ROOT

tomllib = pytest.importorskip("tomllib", reason="it needs Python 3.11")


def imported_packages():
    graph = grimp.build_graph("builder", include_external_packages=True, cache_dir=None)
    # These programs run only in containers, whose packages have pins of their own.
    in_containers = {*graph.find_descendants("builder.guest.tf"), "builder.guest.parts.conda_forge"}
    host_modules = graph.find_descendants("builder") - in_containers
    imported = {
        name.partition(".")[0]
        for module in host_modules
        for name in graph.find_modules_directly_imported_by(module)
    }
    return imported - sys.stdlib_module_names - {"builder"}


def test_every_import_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    distributions = packages_distributions()
    needed = {canonicalize_name(distributions[package][0]) for package in imported_packages()}
    assert needed - declared == set()
