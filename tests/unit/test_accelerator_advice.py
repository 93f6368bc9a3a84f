from pathlib import Path

import pytest

from builder.artifacts.packing import zip_bytes
from builder.artifacts.runtime_files import op_list_json
from builder.compile.job import Binary
from builder.formats.op_list import FILENAME
from builder.toolchain.platforms import PLATFORMS
from helpers import one_op_model, write_recipe
from stages import prepared


@pytest.mark.parametrize(
    ("op", "advice"),
    [
        ("edgetpu-custom-op", 'load_delegate("libedgetpu.so.1")'),
        ("ethos-u", 'load_delegate("libethosu_delegate.so")'),
        ("DISPATCH_OP", "only on the vendor's own runtime"),
    ],
)
@pytest.mark.parametrize(
    ("command", "code"),
    [("plan demo.yaml", 2), ("build demo.yaml", 2), ("inspect m.tflite", 0), ("init m.tflite", 0)],
)
def test_a_compiled_model_needs_its_vendors_delegate(cli, command, code, op, advice):
    write_recipe(models=one_op_model("m.tflite", op))
    result = cli(*command.split())
    said = result.out + result.err
    assert result.code == code
    assert f"its op {op!r} needs the vendor's delegate" in said
    assert advice in said
    assert "custom_ops" not in said


def test_check_adds_the_advice_to_what_is_missing(cli):
    listed = op_list_json(prepared(write_recipe()), [Binary(PLATFORMS["linux-aarch64"], "c")])
    Path("ours.jar").write_bytes(zip_bytes({f"META-INF/{FILENAME}": listed}))
    models = [one_op_model("tpu.tflite", "edgetpu-custom-op"), one_op_model("own.tflite", "Own")]
    compiled, own = cli("check", "ours.jar", *models, "--json").json["models"]
    assert compiled["missing"] == ["the custom op edgetpu-custom-op"]
    assert (len(compiled["notes"]), own["notes"]) == (1, [])
    assert "note: tpu.tflite was compiled for a Coral" in cli("check", "ours.jar", *models).out
