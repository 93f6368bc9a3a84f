import json
import os
import re
import shutil
import sys
import unicodedata
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st

from builder.recipe.json_schema import json_schema
from builder.recipe.text_file import read_recipe_text
from builder.support.errors import InputError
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
    assert wheel.python == ("3.10", "3.11", "3.12", "3.13", "3.14")


@pytest.mark.parametrize("archs", ["ARM64", "[AArch64]", "Linux-aarch64", "[arm64, aarch64]"])
def test_spellings_of_an_architecture(archs):
    wheel = read_recipe(write_recipe(artifacts=f"wheel: {{archs: {archs}}}")).artifacts.wheel
    assert [platform.name for platform in wheel.archs] == ["linux-aarch64"]


def test_op_names_in_any_case():
    recipe = read_recipe(write_recipe("runtime: {extra_ops: [gelu, tflite_detection_postprocess]}"))
    assert recipe.runtime.extra_ops == ("GELU", "TFLite_Detection_PostProcess")


ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_and_awkward_paths(encoding, newline):
    Path("mes modèles").mkdir()
    shutil.copy("chime.tflite", "mes modèles/été [1].tflite")
    text = "name: a\nmodels:\n  - mes modèles\\été [1].tflite\nartifacts: wheel\n"
    Path("r.yaml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_recipe(Path("r.yaml")).models[0].path == (Path("mes modèles/été [1].tflite"),)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("comment", ["café", "à", "€ – “x”", "coding: latin-1 é", "é" * 500 + "."])  # noqa: RUF001
def test_an_accent_in_the_last_line_survives(encoding, comment):
    text = f"name: a\nmodels: m.tflite\n# {comment}"
    Path("r.yaml").write_bytes(text.encode(encoding))
    assert read_recipe_text(Path("r.yaml")) == text


@given(st.text("aé_1ÉÄøджλπ模型語한🙂─", min_size=1, max_size=12))
def test_valid_utf8_is_never_taken_for_another_encoding(stem):
    text = f"name: a\nmodels: {stem}.tflite\n"
    Path("r.yaml").write_bytes(text.encode())
    assert read_recipe_text(Path("r.yaml")) == text


def test_a_file_name_that_macos_decomposed():
    shutil.copy("chime.tflite", unicodedata.normalize("NFD", "é.tflite"))
    assert read_recipe(write_recipe(models="é.tflite")).models[0].path[0].is_file()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_in_another_encoding_is_suggested():
    shutil.copy("chime.tflite", os.fsdecode("modèle.tflite".encode("cp1252")))
    assert r"Did you mean mod\udce8le.tflite?" in refusal(write_recipe(models="modèle.tflite"))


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


def test_a_model_is_no_base():
    assert "chime.tflite is a model, not a recipe" in refusal(write_recipe("extends: chime.tflite"))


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
        "  Choose from: any, 3.10, 3.11, 3.12, 3.13, 3.14.",
        "r.yaml:9: runtime.xnnpack: expected true or false.",
        "  Write one of those.",
        "r.yaml:10: runtime.extra_ops: the runtime has no op 'CONV2D'.",
        "  Did you mean CONV_2D?",
    ]


@pytest.mark.parametrize("text", ["../up", "a/b", '"$(reboot)"', '"a\\nb"', "-x", "x" * 65, ".."])
@pytest.mark.parametrize("key", ["name", "version"])
def test_what_becomes_a_file_name_is_plain(key, text):
    fields = {"name": "a", "version": "1", "models": "chime.tflite", "artifacts": "wheel"}
    fields[key] = text
    Path("r.yaml").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    assert f"is not a valid {key}" in refusal(Path("r.yaml"))


def nested_aliases(levels, copies):
    """Write lists that each hold this many copies of the list before."""
    lines = ["a0: &a0 [x]"]
    for level in range(1, levels):
        aliases = ", ".join([f"*a{level - 1}"] * copies)
        lines.append(f"a{level}: &a{level} [{aliases}]")
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# " + "x" * 300_000, "larger than a recipe may be"),
        ("a: " + "[" * 20 + "]" * 20, "nested more than 16 levels"),
        # Some versions of the parser refuse this first, in their own words.
        ("a: " + "[" * 100_000, "nest"),
        (nested_aliases(levels=100, copies=1), "nested more than 16 levels"),
        (nested_aliases(levels=10, copies=9), "once aliases are expanded"),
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
def test_any_yaml_is_read_as_written_or_refused_with_a_line_and_a_remedy(changes):
    # The error for a base that is a model names the model, and has a test of its own.
    assume(changes.get("extends") != "chime.tflite")
    data = {"name": "a", "models": ["chime.tflite"], "artifacts": {"wheel": {}}} | changes
    text = yaml.safe_dump(data)
    Path("r.yaml").write_text(text)
    try:
        recipe = read_recipe(Path("r.yaml"))
    except InputError as error:
        report = str(error)
    else:
        assert recipe.name == yaml.load(text, yaml.BaseLoader)["name"].strip()
        assert set(data) <= set(full_schema().model_fields)
        return
    problems = re.findall(r"^r\.yaml:(\d+): .+\n  \S", report, re.MULTILINE)
    stated_count = re.match(r"(\d+) problems:", report)
    assert len(problems) == (int(stated_count[1]) if stated_count else 1)
    assert all(1 <= int(line) <= len(text.splitlines()) for line in problems)


@given(st.integers(0, 60), st.binary(min_size=1, max_size=6))
def test_damaged_bytes_are_refused_by_name_or_leave_the_product_as_it_was(position, noise):
    clean = write_recipe()
    content = clean.read_bytes()
    Path("r.yaml").write_bytes(content[:position] + noise + content[position:])
    try:
        recipe = read_recipe(Path("r.yaml"))
    except InputError as error:
        report = str(error)
    else:
        assert recipe.models == read_recipe(clean).models
        assert list(recipe.artifacts.requested()) == ["wheel"]
        return
    assert re.search(r"^r\.yaml[: ].+\n *\S", report, re.MULTILINE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "broken",
    [
        "extends: base.yaml\nname: [",
        "extends: 'base.yaml'  # shared\r\nname: [",
        "extends: base.yaml\n  name: a",
        "extends: base.yaml\n\tname: a",
        "name: [\nextends: base.yaml",
    ],
)
def test_a_base_is_no_product_wherever_its_heir_is_broken(broken, encoding):
    Path("base.yaml").write_text("artifacts: wheel")
    Path("heir.yaml").write_bytes(broken.encode(encoding))
    assert find_recipes(Path()) == ([Path("heir.yaml")], [Path("base.yaml")])


def test_the_published_schema_is_current_and_agrees_with_the_loader():
    schema = json.loads((ROOT / "docs/recipe.schema.json").read_text())
    assert schema == json_schema(full_schema()), "run `make generated`"
    for example in find_recipes(EXAMPLES)[0]:
        jsonschema.validate(yaml.safe_load(example.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(write_recipe("runtim: {}").read_text()), schema)
