"""Every key that the release printed is still there, with the same value."""

import pytest

from released.release import RELEASE, read_json, released_part
from released.samples import write_artifacts


@pytest.mark.parametrize("path", sorted(RELEASE.glob("json/*.json")), ids=lambda path: path.stem)
def test_a_document_keeps_its_keys_and_values(cli, path):
    released = read_json(path)
    write_artifacts()
    result = cli(released["command"])
    assert result.code == released["exit_code"], result.err
    assert released_part(result.json, released["output"]) == released["output"]


def recipe_facts(schema, node, key="recipe"):
    """What a JSON Schema allows at each key, whatever its definitions are called."""
    if "$ref" in node:
        yield from recipe_facts(schema, schema["$defs"][node["$ref"].rpartition("/")[2]], key)
    for alternative in node.get("anyOf", []):
        yield from recipe_facts(schema, alternative, key)

    types = node.get("type", [])
    for name in [types] if isinstance(types, str) else types:
        yield f"{key} can be: {name}"
    for choice in node.get("enum", []):
        yield f"{key} can be: '{choice}'"

    children = node.get("properties", {}) | node.get("patternProperties", {})
    children |= {"ITEM": node.get("items"), "NAME": node.get("additionalProperties")}
    for name, child in children.items():
        if isinstance(child, dict):
            if name not in node.get("required", []):
                yield f"{key}.{name} is optional"
            yield from recipe_facts(schema, child, f"{key}.{name}")


def test_the_schema_keeps_every_recipe_key(cli):
    released, today = read_json(RELEASE / "recipe.schema.json"), cli("schema").json
    released_facts = set(recipe_facts(released, released))
    assert "recipe.artifacts.aar.api can be: 'split'" in released_facts
    assert released_facts - set(recipe_facts(today, today)) == set()
