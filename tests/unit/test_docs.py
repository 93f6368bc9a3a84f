"""The manual points only at pages, headings and files that exist."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("native/*.md"))]
TOP_FOLDERS = r"\.ci|\.github|builder|configs|dockerfiles|docs|native|scripts|tests"

FENCED_CODE = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
LINK_TARGET = re.compile(r"\]\(([^)\s]+)\)")
REPOSITORY_PATH = re.compile(rf"(?<![\w./-])(?:{TOP_FOLDERS})/[\w./*-]*")
PLACEHOLDER = re.compile(r"\b(KIND|NAME|PLATFORM)\b")
WRITTEN_BY_THE_READER = {
    "configs/trial.yaml",
    "builder/artifacts/c_zip",
    "tests/unit/test_c_zip.py",
}


def prose(page):
    return FENCED_CODE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """Name each heading as GitHub does."""
    headings = HEADING.findall(prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for target in LINK_TARGET.findall(prose(page)):
        url = urlsplit(target)
        if url.scheme:
            continue
        file = page.parent / url.path if url.path else page
        if not file.exists() or (url.fragment and url.fragment not in anchors(file)):
            broken.append(target)
    return broken


def missing_paths(page):
    """Look only at prose, because an example may name a file that its reader is to write."""
    named = {path.rstrip("./") for path in REPOSITORY_PATH.findall(prose(page))}
    paths = sorted(named - WRITTEN_BY_THE_READER)
    return [path for path in paths if not any(ROOT.glob(PLACEHOLDER.sub("*", path)))]


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    assert broken_links(page) == []


@each_page
def test_paths_in_the_repository_exist(page):
    assert missing_paths(page) == []


def test_each_sort_of_mistake_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Bazel's `cache`\n"
        "[good](#bazels-cache) [good](page.md) [good](https://example.com/gone)\n"
        "[bad](gone.md) [bad](page.md#comment)\n"
        "`builder/cli/` and `builder/artifacts/KIND/kind.py` exist, and builder/gone.py does not.\n"
        "```sh\n# comment\n```\n"
    )
    assert broken_links(page) == ["gone.md", "page.md#comment"]
    assert missing_paths(page) == ["builder/gone.py"]
