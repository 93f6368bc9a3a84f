"""Half precision, and the tree's own delegate. Each needs much more of XNNPACK."""

from pathlib import Path

import pytest

from delegate_programs import BuiltLibrary, write_convolutions
from helpers import build, write_recipe

pytestmark = pytest.mark.usefixtures("project")

PATCH = """\
--- a/tensorflow/lite/delegates/xnnpack/xnnpack_delegate.cc
+++ b/tensorflow/lite/delegates/xnnpack/xnnpack_delegate.cc
@@ -495,1 +495,1 @@
-                         "Created TensorFlow Lite XNNPACK delegate for CPU.");
+                         "Created the vendor's delegate.");
"""


def library_for(setting, engine, image):
    write_convolutions()
    artifacts = f"c_library: {{archs: {engine.facts.arch}}}"
    manifest = build(write_recipe(setting, models="convolutions.tflite", artifacts=artifacts))
    return BuiltLibrary.all_of(manifest, engine, image)[engine.facts.arch]


def test_half_precision_can_be_forced(engine, image):
    library = library_for("runtime: {extra_types: float16}", engine, image)
    sums = library.sums_by_option(Path("convolutions.tflite"))
    assert sums["half"] == pytest.approx(sums["default"], rel=1e-2)
    assert sums["half"] != pytest.approx(sums["default"], rel=1e-6)


def test_a_patch_to_the_trees_delegate_has_its_effect(engine, image):
    Path("vendor.patch").write_text(PATCH)
    library = library_for("source: {patches: vendor.patch}", engine, image)
    assert b"Created the vendor's delegate." in library.members["lib/libtensorflowlite_c.so"]
    sums = library.sums_by_option(Path("convolutions.tflite"))
    assert sums["threads"] == pytest.approx(sums["default"], rel=1e-5)
