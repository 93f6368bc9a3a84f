"""Our edits, held against the TensorFlow sources in the toolchain image. Nothing is compiled."""

import re

import pytest

from builder.containers.engine.container import ContainerSpec
from builder.planning.selection import Selection
from builder.planning.trimming.kernels import TRIMMABLE_FILES, trimmed_files
from builder.support.folders import NATIVE
from builder.support.units import GIB
from builder.toolchain import image_paths
from builder.toolchain.runtime_tables import TREE_TYPES, stock_kernels
from native.slim.rules import edit

LITE = "tensorflow/lite/"
PARSERS = LITE + "core/api/flatbuffer_conversions.cc"
PATCHES = sorted((NATIVE / "slim/patches/tensorflow").rglob("*.patch"))
EVERY_OP = Selection(tuple(stock_kernels().values()), {}, xnnpack=True, all_ops=True)


def patched_file(patch):
    (path,) = re.findall(r"^--- a/(.*)", patch.read_text(), re.MULTILINE)
    return path


@pytest.fixture(scope="module")
def source(engine, image, tmp_path_factory):
    """Returns the text of a file that we edit."""
    paths = {PARSERS, *map(patched_file, PATCHES), *(LITE + f for f in TRIMMABLE_FILES)}
    tree, folder = image_paths.TENSORFLOW_TREE, tmp_path_factory.mktemp("sources")
    copy = f"mkdir out && tar -cC {tree} {' '.join(paths)} | tar -xC out"
    with engine.container(ContainerSpec(image, ["sh", "-c", copy], GIB)) as container:
        assert list(container.run()) == []
        container.fetch("out", folder)
    return lambda path: (folder / path).read_text(encoding="utf-8")


@pytest.mark.parametrize("patch", PATCHES, ids=lambda patch: patch.name)
def test_each_hunk_quotes_one_line_that_occurs_once(source, patch):
    lines = [line.split() for line in source(patched_file(patch)).splitlines()]
    _, *hunks = re.split(r"^@@.*\n", patch.read_text(), flags=re.MULTILINE)
    assert hunks
    for hunk in hunks:
        (quoted,) = [line[1:] for line in hunk.splitlines() if not line.startswith("+")]
        assert lines.count(quoted.split()) == 1, quoted


@pytest.mark.parametrize("name", sorted(TRIMMABLE_FILES))
def test_each_trimmable_kernel_has_something_to_trim(source, name):
    text = source(LITE + name)
    assert edit.cut_types(text, TREE_TYPES) != text
    assert edit.keep_functions(text, trimmed_files(EVERY_OP)[name].functions) != text


def test_each_op_of_our_tables_has_a_parser_to_keep(source):
    text, prefix = source(PARSERS), "BuiltinOperator_"
    label = f"case {prefix}"
    ops = [kernel.op for kernel in EVERY_OP.kernels if not kernel.custom]
    assert label not in edit.keep_cases(text, prefix, [])
    assert [op for op in ops if label not in edit.keep_cases(text, prefix, [op])] == []


def test_abs_is_no_template_once_patched(source):
    """Recent releases of libc++ have no such template, and the image has only libstdc++."""
    patch = NATIVE / "slim/patches/tensorflow/kernels/elementwise.patch"
    quoted = re.findall(r"^-(?!--)(.*)", patch.read_text(), re.MULTILINE)
    lines = source(patched_file(patch)).splitlines()
    assert [line for line in lines if "std::abs<" in line] == quoted
