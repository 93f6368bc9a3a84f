"""Switching off what a base gives, and the YAML tags that a recipe may have."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from builder.recipe.json_schema import json_schema
from builder.workflows.plan import full_schema, read_recipe
from helpers import write_recipe

pytestmark = pytest.mark.usefixtures("project")


def chain(*layers):
    """Write recipes that each extend the one before, and return the last."""
    head = "name: a\nmodels: chime.tflite"
    for number, layer in enumerate(layers):
        path = Path(f"{number}.yaml")
        path.write_text(f"{head}\n{layer}\n")
        head = f"extends: {path}"
    return path


def artifacts(*layers):
    return read_recipe(chain(*(f"artifacts: {layer}" for layer in layers))).artifacts.requested()


@pytest.mark.parametrize("off", ["false", "False", "FALSE", "no", "Off", "n", "0", "'false'"])
@pytest.mark.parametrize("base", ["{wheel: , aar: {min_sdk: 26}}", "{wheel, aar}", "[wheel, aar]"])
def test_false_switches_off_an_inherited_artifact(base, off):
    assert list(artifacts(base, f"{{aar: {off}}}")) == ["wheel"]


@pytest.mark.parametrize(
    ("layers", "built"),
    [
        (["{wheel: true, aar: false}"], {"wheel"}),
        (["aar", "{aar: false, jar: true}"], {"jar"}),
        (["[wheel, aar, jar]", "{aar: false}", "{jar: false}"], {"wheel"}),
        (["{wheel, aar}", "{aar: false}", "{jar}"], {"wheel", "jar"}),
        (["{wheel, aar}", "{aar: false}", "{aar: yes}"], {"wheel", "aar"}),
        (["{wheel, aar}", "{aar: false}", "{aar: }"], {"wheel", "aar"}),
        (["{wheel, aar}", "{aar: false}", "[aar]"], {"aar"}),
        (["[wheel, aar]", "{jar}"], {"jar"}),
    ],
)
def test_switches_through_a_chain_of_bases(layers, built):
    assert set(artifacts(*layers)) == built


def test_true_keeps_the_options_of_a_base_unless_they_were_switched_off():
    base = "{aar: {min_sdk: 26}}"
    assert artifacts(base, "{aar: true}")["aar"].min_sdk == 26
    assert artifacts(base, "{aar: false}", "{aar: true}")["aar"].min_sdk == 24


@pytest.mark.parametrize(
    ("base", "heir", "error"),
    [
        ("aar", "{aar: false}", "1.yaml:2: artifacts: no artifact is named, or each is switched"),
        ("aar", "{arr: false}", "1.yaml:2: artifacts.arr: unknown key"),
        ("[aar, whel]", "{aar: false}", "0.yaml:3: artifacts.whel: unknown key"),
        ("aar", "{aar: flase}", "expected keys and values, true or false"),
    ],
)
def test_a_wrong_switch_is_refused_where_it_is_written(cli, base, heir, error):
    result = cli("plan", chain(f"artifacts: {base}", f"artifacts: {heir}"))
    assert (result.code, error in result.err) == (2, True), result.err


@pytest.mark.parametrize("null", ["null", "~", "NULL"])
@pytest.mark.parametrize("base", ["{aar: {min_sdk: 26}}", "{aar}", "[aar]", "{aar: false}"])
def test_null_over_a_base_builds_and_warns(cli, base, null):
    result = cli("plan", "--json", chain(f"artifacts: {base}", f"artifacts: {{aar: {null}}}", ""))
    assert [artifact["kind"] for artifact in result.json["artifacts"]] == ["aar"]
    assert result.err.count("warning: 1.yaml:2: artifacts.aar: null does not switch this off") == 1
    assert "Write false" in result.err


@pytest.mark.parametrize(
    "layers",
    [["{aar}", "{aar: }"], ["{aar: null}"], ["{aar, jar}", "{aar: null}", "{aar: false}"]],
)
def test_no_warning_where_nothing_can_have_been_misread(capsys, layers):
    artifacts(*layers)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("value", "kept"), [("off", ["B"]), ("true", ["A", "B"]), ("~", ["A", "B"])]
)
def test_an_inherited_custom_op_is_switched_likewise(capsys, value, kept):
    Path("op.cc").touch()
    op = "{sources: op.cc, register: Register}"
    base = f"artifacts: wheel\nruntime: {{custom_ops: {{A: {op}, B: {op}}}}}"
    recipe = read_recipe(chain(base, f"runtime: {{custom_ops: {{A: {value}}}}}"))
    assert sorted(recipe.runtime.custom_ops) == kept
    assert ("Write false" in capsys.readouterr().err) == (value == "~")


def test_editors_accept_the_switches():
    schema = json.loads(json.dumps(json_schema(full_schema())))
    heir = "{extends: b, artifacts: {aar: false, jar: true}, runtime: {custom_ops: {A: false}}}"
    jsonschema.validate(yaml.safe_load(heir), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load("{extends: b, artifacts: {aar: flase}}"), schema)


@pytest.mark.parametrize(
    ("line", "tag", "remedy"),
    [
        ("version: !ENV VERSION", "!ENV", "does not read the environment"),
        ("version: !env_var [VERSION, 1.0]", "!env_var", "does not read the environment"),
        ("runtime: !include runtime.yaml", "!include", "`extends: FILE`"),
        ("runtime: !!python/object:a.B {}", "!!python/object:a.B", "no tag"),
        ("!secret version: 1", "!secret", "no tag"),
        ("version: !!binary MS40", "!!binary", "no tag"),
        ("x-shared: &shared !reset {}", "!reset", "no tag"),
        ("runtime: {<<: !override {xnnpack: false}}", "!override", "no tag"),
    ],
)
def test_an_unknown_tag_is_refused_by_file_and_line(cli, line, tag, remedy):
    result = cli("plan", chain(f"artifacts: wheel\n{line}", ""))
    assert result.code == 2
    assert f"0.yaml:4: the YAML tag {tag} is not supported." in result.err
    assert remedy in result.err


def test_tags_that_state_a_type_are_read():
    runtime = "runtime: !!map {xnnpack: !!bool false, extra_ops: !!seq [! GELU]}"
    path = write_recipe(f"version: !!str 1.10\n{runtime}", artifacts="!!set {wheel}")
    recipe = read_recipe(path)
    assert (recipe.version, recipe.runtime.xnnpack) == ("1.10", False)
    assert recipe.runtime.extra_ops == ("GELU",)
