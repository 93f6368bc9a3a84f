import json
import shutil
import unicodedata
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from builder.recipe.load import json_schema
from builder.support.errors import InputError
from builder.support.units import parse_size
from builder.workflows.nightly.products import find_recipes
from builder.workflows.plan import full_schema, plan_recipe, read_recipe
from helpers import EXAMPLES, ROOT, write_recipe

pytestmark = pytest.mark.usefixtures("project")


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_recipe(path)
    return str(caught.value)


def test_numbers_keep_the_digits_that_were_typed():
    recipe = read_recipe(write_recipe("version: 1.10", artifacts="wheel: {python: [3.10]}"))
    assert (recipe.version, recipe.artifacts.wheel.python) == ("1.10", ("3.10",))


@pytest.mark.parametrize("artifacts", ["wheel:", "wheel: {}", "wheel", "[wheel]", "- wheel"])
def test_a_bare_wheel_has_the_defaults(artifacts):
    wheel = read_recipe(write_recipe(artifacts=artifacts)).artifacts.wheel
    assert [platform.name for platform in wheel.archs] == ["linux-aarch64"]
    assert wheel.python == ("3.10", "3.11", "3.12", "3.13")


@pytest.mark.parametrize("archs", ["ARM64", "[AArch64]", "Linux-aarch64", "[arm64, aarch64]"])
def test_spellings_of_an_architecture(archs):
    wheel = read_recipe(write_recipe(artifacts=f"wheel: {{archs: {archs}}}")).artifacts.wheel
    assert [platform.name for platform in wheel.archs] == ["linux-aarch64"]


def test_op_names_in_any_case():
    recipe = read_recipe(write_recipe("runtime: {extra_ops: [gelu, tflite_detection_postprocess]}"))
    assert recipe.runtime.extra_ops == ("GELU", "TFLite_Detection_PostProcess")


@pytest.mark.parametrize(
    ("text", "size"),
    [("1.5MB", 1_500_000), ("4g", 4 << 30), ("4 GiB", 4 << 30), ("2GB", 2 * 10**9), ("900", 900)],
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["", "0", "-1g", "1.5", "1,5MB", "4 gigs", "1e9", "9" * 40])
def test_what_is_not_a_size(text):
    with pytest.raises(ValueError, match="not a size"):
        parse_size(text)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_awkward_paths(encoding, newline):
    Path("mes modèles").mkdir()
    shutil.copy("chime.tflite", "mes modèles/été [1].tflite")
    text = "name: a\nmodels:\n  - mes modèles\\été [1].tflite\nartifacts: wheel\n"
    Path("r.yaml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_recipe(Path("r.yaml")).models[0].path == (Path("mes modèles/été [1].tflite"),)


def test_a_file_name_that_macos_decomposed():
    shutil.copy("chime.tflite", unicodedata.normalize("NFD", "é.tflite"))
    assert read_recipe(write_recipe(models="é.tflite")).models[0].path[0].is_file()


def test_anchors_and_merges():
    Path("r.yaml").write_text(
        "x-board: &board {archs: x86_64, python: 3.10}\n"
        "name: a\nmodels: chime.tflite\nartifacts:\n  wheel: {<<: *board, python: 3.12}\n"
    )
    wheel = read_recipe(Path("r.yaml")).artifacts.wheel
    assert (wheel.archs[0].arch, wheel.python) == ("x86_64", ("3.12",))


def test_a_base_merges_mappings_and_keeps_its_own_paths():
    Path("shared").mkdir()
    Path("shared/base.yaml").write_text(
        "models: ../chime.tflite\nartifacts: {wheel: {archs: x86_64, python: [3.10, 3.11]}}\n"
    )
    Path("r.yaml").write_text(
        "extends: shared\\base.yaml\nname: a\nartifacts: {wheel: {python: 3.12}}"
    )
    recipe = read_recipe(Path("r.yaml"))
    wheel = recipe.artifacts.wheel
    assert (wheel.archs[0].arch, wheel.python) == ("x86_64", ("3.12",))
    assert recipe.models[0].path[0].samefile("chime.tflite")


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("\n\nruntime: {xnpack: true}", "base.yaml:3: runtime.xnpack: unknown key"),
        ("extends: demo.yaml", "base.yaml:1: extends: the bases form a circle"),
        ("extends: gone.yaml", "base.yaml:1: extends: no file matches gone.yaml"),
        ("- a", "demo.yaml:5: extends: base.yaml has no keys"),
    ],
)
def test_an_error_in_a_base_names_the_base(base, message):
    Path("base.yaml").write_text(base)
    assert message in refusal(write_recipe("extends: base.yaml"))


def test_two_models_with_one_base_name_stay_apart():
    for folder, model in (("a", "chime"), ("b", "person_int8")):
        Path(folder).mkdir()
        shutil.copy(f"{model}.tflite", f"{folder}/m.tflite")
    plan = plan_recipe(write_recipe(models="['*/m.tflite', a/m.tflite]"))
    assert [model.name for model in plan.runtime.models] == ["a/m.tflite", "b/m.tflite"]


def test_every_error_comes_at_once_with_its_line_key_and_remedy():
    Path("r.yaml").write_text(
        "name: a\nname: b\nmodels: [chime.tflit]\nartifacts:\n  wheel:\n    arch: arm64\n"
        "    python: [3.11, 3.9]\nruntime:\n  xnnpack: maybe\n  extra_ops: CONV2D\n"
    )
    assert refusal(Path("r.yaml")).splitlines() == [
        "6 problems:",
        "r.yaml:2: name: duplicate key, first given on line 1.",
        "  Keep one of the two.",
        "r.yaml:3: models[0].path: no file matches chime.tflit.",
        "  Did you mean chime.tflite?",
        "r.yaml:6: artifacts.wheel.arch: unknown key.",
        "  Did you mean archs?",
        "r.yaml:7: artifacts.wheel.python[1]: Python 3.9 is not supported.",
        "  Choose from: 3.10, 3.11, 3.12, 3.13.",
        "r.yaml:9: runtime.xnnpack: expected true or false.",
        "  Write one of those.",
        "r.yaml:10: runtime.extra_ops: the runtime has no op 'CONV2D'.",
        "  Did you mean CONV_2D?",
    ]


@pytest.mark.parametrize("text", ["../up", "a/b", '"$(reboot)"', '"a\\nb"', "-x", "x" * 65, ".."])
@pytest.mark.parametrize("key", ["name", "version"])
def test_what_becomes_a_file_name_is_plain(key, text):
    fields = {"name": "a", "version": "1", key: text}
    lines = [f"{k}: {v}\n" for k, v in fields.items()]
    Path("r.yaml").write_text("".join(lines) + "models: chime.tflite\nartifacts: wheel\n")
    assert f"is not a valid {key}" in refusal(Path("r.yaml"))


BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 10)
)
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# " + "x" * 300_000, "larger than a recipe may be"),
        ("a: " + "[" * 20 + "]" * 20, "nested more than 16 levels"),
        ("a: " + "[" * 100_000, "nest"),  # some versions of the parser get there first
        (CHAIN, "nested more than 16 levels"),
        (BOMB, "once aliases are expanded"),
        ("a: &a [*a]", "once aliases are expanded"),
        ("", "is empty"),
        ("name: a\n\tmodels: b", "r.yaml:2: not valid YAML"),
        ("name: a\n---\nname: b", "not valid YAML"),
        ("- a\n- b", "expected keys and values"),
        ("name: \x01", "not a text file"),
    ],
    ids=lambda value: value[:24],
)
def test_limits_and_malformed_files(content, message):
    Path("r.yaml").write_text(content)
    assert message in refusal(Path("r.yaml"))


KEYS = st.sampled_from(
    "name version models path artifacts wheel archs python max_size runtime ops extra_ops "  # noqa: SIM905
    "custom_ops sources register resources memory jobs format tolerance test_data << "
    "extends aot transforms shapes inputs class quantize".split()
)
SCALARS = st.none() | st.booleans() | st.floats() | st.text(max_size=8) | st.just("chime.tflite")
TREES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)
)


@given(st.dictionaries(KEYS, TREES, max_size=3))
def test_any_yaml_is_planned_or_refused_with_its_place(changes):
    base = {"name": "a", "models": ["chime.tflite"], "artifacts": {"wheel": {}}}
    Path("r.yaml").write_text(yaml.safe_dump(base | changes))
    try:
        outcome = read_recipe(Path("r.yaml")).name and "r.yaml:"
    except InputError as error:
        outcome = str(error)
    assert "r.yaml:" in outcome


@given(st.integers(0, 60), st.binary(max_size=6))
def test_damaged_bytes_raise_nothing_but_an_input_error(position, noise):
    clean = write_recipe().read_bytes()
    Path("r.yaml").write_bytes(clean[:position] + noise + clean[position:])
    with suppress(InputError):
        assert read_recipe(Path("r.yaml")).models


def test_the_published_schema_is_current_and_agrees_with_the_loader():
    schema = json.loads((ROOT / "docs/recipe.schema.json").read_text())
    assert schema == json_schema(full_schema()), "run `make generated`"
    for example in find_recipes(EXAMPLES)[0]:
        jsonschema.validate(yaml.safe_load(example.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(write_recipe("runtim: {}").read_text()), schema)
