"""The flags of TensorFlow's build_aar.sh and build_aar_with_docker.sh, in place of a recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from builder.models.reader import read_models
from builder.models.summary import ModelSummary
from builder.planning.custom_ops import upstream_function
from builder.planning.plan import Plan, make_plan
from builder.recipe.document import Document
from builder.recipe.load import validate_document
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.toolchain.runtime_tables import stock_kernels
from builder.workflows.plan import full_schema

T = TypeVar("T")

_HELP = {
    "--input_models": "Models, separated by commas, in place of a recipe. Builds an AAR.",
    "--target_archs": "Its Android ABIs [all four].",
    "--tflite_custom_ops_srcs": "Sources of its custom ops.",
    "--tflite_custom_ops_deps": "Bazel targets that those sources need.",
    "--src_dir": "A TensorFlow checkout to build it from [the pinned sources].",
    "--cache_dir": "Accepted, and not used: the cache is a volume of the engine.",
}


def script_options(command: Callable[..., T]) -> Callable[..., T]:
    command = click.option(
        "--flex", is_flag=True, help="Build TensorFlow's Flex library for them."
    )(command)
    for flag, text in reversed(_HELP.items()):
        command = click.option(flag, metavar="DIR" if "dir" in flag else "A,B", help=text)(command)
    return command


@dataclass(frozen=True)
class ScriptFlags:
    input_models: str | None
    target_archs: str | None
    tflite_custom_ops_srcs: str | None
    tflite_custom_ops_deps: str | None
    src_dir: str | None
    cache_dir: str | None
    flex: bool

    def plan(self, *, has_recipe: bool) -> Plan | None:
        """Plan the AAR that the flags describe. Return None if a recipe was given instead."""
        if has_recipe and any(vars(self).values()):
            raise InputError(
                "A recipe cannot be combined with --input_models or the flags that go with it.",
                "Put them in the recipe: docs/upstream.md lists the key for each.",
            )
        if has_recipe:
            return None
        if not _split(self.input_models):
            raise InputError("There is nothing to build.", "Name a recipe, or pass --input_models.")
        if self.cache_dir:
            Progress().warn(
                "--cache_dir is not used: compiles are cached in a volume of the engine."
            )
        recipe = validate_document(
            Document(Path("the command line"), self._as_recipe()), full_schema()
        )
        return make_plan(recipe, Path())

    def _as_recipe(self) -> dict[str, Any]:
        models = read_models(map(Path, _split(self.input_models)))
        archs = _split(self.target_archs) or ["x86", "x86_64", "arm64-v8a", "armeabi-v7a"]
        return {
            "name": "tensorflow-lite",
            "models": [str(model.path) for model in models],
            "artifacts": {"aar": {"archs": archs, "file": "tensorflow-lite"}},
            "runtime": {
                "flex": self.flex,
                "custom_ops": self._custom_ops(models),
                "custom_op_deps": _split(self.tflite_custom_ops_deps),
            },
            "source": {"path": self.src_dir},
        }

    def _custom_ops(self, models: Sequence[ModelSummary]) -> dict[str, Any]:
        sources = _split(self.tflite_custom_ops_srcs)
        if not sources:
            return {}
        names = [
            op.name
            for model in models
            for op in model.ops
            if op.custom and not op.flex and op.name not in stock_kernels()
        ]
        if not names:
            Progress().warn("--tflite_custom_ops_srcs is not used: no model has a custom op.")
        # As in upstream's script, each custom op's function is named after the op.
        return {
            name: {
                "sources": sources,
                "register": f"tflite::ops::custom::{upstream_function(name)}",
            }
            for name in names
        }


def _split(text: str | None) -> list[str]:
    return [item.strip() for item in (text or "").split(",") if item.strip()]
