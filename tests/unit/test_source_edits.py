"""native/slim/rules/edit.py, and the patches that it applies.

tests/e2e/test_pinned_sources.py holds both against TensorFlow's real sources.
"""

import json
import shutil

import pytest

from builder.support.folders import NATIVE
from builder.support.templates import c_type
from builder.toolchain.runtime_tables import TREE_TYPES
from native.slim.rules import edit

needs_patch = pytest.mark.skipif(not shutil.which("patch"), reason="`patch` is not installed")

PATCHES = sorted((NATIVE / "slim/patches").glob("*/*.patch"))
SOURCE = "int Sum() {\n  int total = 0;\n  return total;\n}\n"
PATCH = """Count one more.

--- a/sum.cc
+++ b/sum.cc
@@ -3,1 +3,2 @@
+  ++total;
   return total;
"""


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Runs the script as Bazel does, in a folder that has fix.patch."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fix.patch").write_text(PATCH)

    def run(text, name="sum.cc", **edits):
        (tmp_path / name).write_bytes(text.encode())
        edit.main(name, "output", json.dumps(edits))
        assert (tmp_path / name).read_bytes() == text.encode()
        return (tmp_path / "output").read_text()

    return run


@needs_patch
@pytest.mark.parametrize(
    "source",
    [
        pytest.param(SOURCE, id="as it was"),
        pytest.param("// A vendor's line.\n" * 50 + SOURCE, id="moved"),
        pytest.param(SOURCE.replace("= 0", "= 7").replace("}", "}  // Sum"), id="new neighbours"),
        pytest.param(SOURCE.replace("  return", "      return"), id="indented"),
        pytest.param(SOURCE.replace("\n", "\r\n"), id="CRLF"),
    ],
)
def test_a_patch_survives_other_changes_to_its_file(edited, source):
    lines = source.splitlines()
    expected = ['#line 1 "sum.cc"', *lines[:-2], "  ++total;", *lines[-2:]]
    assert edited(source, patches=["fix.patch"]).splitlines() == expected


@needs_patch
def test_a_patch_that_misses_fails_with_the_file_the_patch_and_a_remedy(edited, tmp_path):
    with pytest.raises(SystemExit, match=r"^sum\.cc: error: .*fix\.patch.*\n.*recipe's `source`"):
        edited(SOURCE.replace("total", "sum"), patches=["fix.patch"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fix.patch", "sum.cc"]


@needs_patch
def test_the_java_patch_changes_the_call_and_not_the_advice_that_quotes_it(edited):
    source = '    System.loadLibrary(libName);\n    fail("Use System.loadLibrary().");\n'
    patch = NATIVE / "slim/patches/tensorflow/java_load_from_jar.patch"
    lines = edited(source, "TensorFlowLite.java", patches=[str(patch)]).splitlines()
    assert [line.strip() for line in lines] == [
        "NativeLibrary.load(libName);",
        'fail("Use System.loadLibrary().");',
    ]


def test_includes_come_first_and_leave_the_line_numbers_alone(edited):
    assert edited(SOURCE, includes=["ours.h"]) == f'#include "ours.h"\n#line 1 "sum.cc"\n{SOURCE}'


@pytest.mark.parametrize("name", TREE_TYPES)
def test_each_type_can_be_cut_alone(name):
    def kernel(type_name):
        constant = c_type(type_name)
        return f"case {constant}: if (a == {constant} || b !=\n {constant}) Use({constant});"

    others = "\n".join(kernel(other) for other in TREE_TYPES if other != name)
    cut = f" if (a == kCut || b !=\n kCut) Use({c_type(name)});"
    assert edit.cut_types(kernel(name) + others, [name]) == cut + others


@pytest.mark.parametrize("kernel", ["case kTfLiteFloat32:", "if (type == kTfLiteFloat32)"])
def test_a_cut_type_that_the_kernel_never_mentions_is_no_miss(kernel):
    assert edit.cut_types(kernel, ["int8"]) == kernel


def test_only_the_kept_register_functions_stay_out_of_line():
    kept = "TfLiteRegistration* Register_ADD() { return Register_ADD_REF(); }\n"
    variant = "TfLiteRegistration* Register_ADD_REF() {\n}\n"
    assert edit.keep_functions(variant + kept, ["Register_ADD"]) == f"inline {variant}{kept}"


@pytest.mark.parametrize(
    ("ops", "expected"),
    [
        (["RELU_N1_TO_1"], "|case kOpReluN1To1:||case kOther:"),
        (["RELU", "CONV_2D", "ABSENT"], "case kOpRelu:||case kOpConv2d:|case kOther:"),
        ([], "|||case kOther:"),
    ],
)
def test_only_the_kept_ops_keep_their_cases(ops, expected):
    switch = "case kOpRelu:|case kOpReluN1To1:|case kOpConv2d:|case kOther:"
    assert edit.keep_cases(switch, "kOp", ops) == expected


def test_keeping_every_case_is_no_miss():
    assert edit.keep_cases("case kOpRelu:", "kOp", ["RELU"]) == "case kOpRelu:"


@pytest.mark.parametrize(
    ("edits", "lacking"),
    [
        ({"cut_types": ["int8"]}, "tensor type"),
        ({"kept_functions": ["Register_ADD"]}, "Register_NAME"),
        ({"kept_cases": {"kOp": ["ADD"]}}, "case kOpNAME"),
        ({"kept_cases": {"kOp": []}}, "case kOpNAME"),
    ],
)
def test_a_generated_edit_misses_when_the_file_has_nothing_of_its_form(edited, edits, lacking):
    with pytest.raises(SystemExit, match=rf"^sum\.cc: error: .*{lacking}"):
        edited("if (status == kTfLiteOk) switch (mode) { case kTfLiteActRelu: break; }", **edits)


@pytest.mark.parametrize("patch", PATCHES, ids=lambda patch: patch.name)
def test_each_patch_says_why_is_applied_and_is_on_the_map(patch):
    header, _, _ = patch.read_text().partition("\n--- a/")
    _title, reason = header.split("\n\n", 1)
    assert reason.strip()
    rules = [*NATIVE.rglob("*.bzl"), *NATIVE.rglob("*.BUILD")]
    assert any(f'{patch.name}"' in path.read_text() for path in rules)
    assert patch.name in (NATIVE / "README.md").read_text()


SCHEMA = """\
inline const Model *GetModel(const void *buf) {
  return GetRoot<Model>(buf);
}

inline ModelT *Model::UnPack(const ::flatbuffers::resolver_function_t *_resolver) const {
  if (true) {
    return nullptr;
  }

}

inline ModelT::ModelT(const ModelT &o)
      : version(o.version) {
}

inline void OptionsUnion::Reset() {
}

inline bool VerifyModelBuffer(Verifier &verifier) {
  return true;
}
"""


def test_only_the_object_api_leaves_the_schema():
    lean = edit.drop_object_api(SCHEMA)
    assert [line.split("(")[0] for line in lean.splitlines() if line.startswith("inline")] == [
        "inline const Model *GetModel",
        "inline bool VerifyModelBuffer",
    ]
    assert lean.count("{") == lean.count("}") == 2
    assert lean.count("\n") == SCHEMA.count("\n")
    with pytest.raises(edit.MissedEditError):
        edit.drop_object_api(lean)
