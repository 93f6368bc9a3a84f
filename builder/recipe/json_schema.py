"""Describes the recipe format to editors, which use it to complete and check keys."""

import ast
import inspect
from itertools import pairwise

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from builder.recipe.schema import Recipe, Section


def json_schema(recipe: type[Recipe]) -> JsonSchemaValue:
    schema = recipe.model_json_schema(schema_generator=_SchemaForEditors)
    # A base may give any of the keys that a recipe needs.
    schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["extends"]}]
    return {"$schema": _SchemaForEditors.schema_dialect, **schema}


class _SchemaForEditors(GenerateJsonSchema):
    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Defaults are parsed values, which do not look like what a user would write."""
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        section = schema["cls"]
        for name, text in _key_docstrings(section).items():
            if field := section.model_fields.get(name):
                described["properties"][field.alias or name]["description"] = text
        return described


def _key_docstrings(section: type[Section]) -> dict[str, str]:
    """pydantic can read these itself, but it would do so at the start of every command."""
    docstrings = {}
    for base in reversed(section.__mro__):
        if not issubclass(base, Section):
            continue
        module = ast.parse(inspect.getsource(inspect.getmodule(base) or base))
        classes = (node for node in module.body if isinstance(node, ast.ClassDef))
        body = next((node.body for node in classes if node.name == base.__name__), [])
        for statement, following in pairwise(body):
            match statement, following:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    docstrings[name] = inspect.cleandoc(text)
    return docstrings
