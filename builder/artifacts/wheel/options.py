"""Defines what a recipe can say about a wheel."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Annotated, Literal

from builder.planning.apis import PYTHON_API
from builder.planning.artifact_options import ArtifactOptions
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.tensorflow_model import TensorFlowModel
from builder.recipe import values
from builder.recipe.validators import OneOrMore, choice
from builder.support.errors import InputError
from builder.toolchain.pins import numpy_versions
from builder.toolchain.platforms import Platform

TFLITE_RUNTIME = "tflite_runtime"
LITERT = "ai_edge_litert"


class Wheel(ArtifactOptions):
    """A drop-in replacement for tflite-runtime, or for the interpreter of ai-edge-litert."""

    package: Annotated[
        Literal["tflite_runtime", "ai_edge_litert"], choice(TFLITE_RUNTIME, LITERT)
    ] = "tflite_runtime"
    """Programs import the interpreter from this package, and pip knows the wheel by its name."""
    python: OneOrMore[values.Python] = tuple(numpy_versions())
    """`any` gives one wheel that installs on all of them, and on later ones."""

    language_api = PYTHON_API
    can_hold_flex_ops = True

    def problems(
        self, runtime: RuntimePlan, tensorflow_models: Sequence[TensorFlowModel]
    ) -> Iterator[InputError]:
        if runtime.selection.custom_sources and runtime.workspace.is_upstream:
            yield InputError(
                "TensorFlow's own rules cannot put custom ops in a wheel.",
                "Build the wheel from a recipe of its own, in the slim workspace.",
            )
        if self.package == LITERT and runtime.workspace.is_upstream:
            yield InputError(
                f"`package: {LITERT}` promises today's ops, which TensorFlow's own rules lack.",
                f"Build in the slim workspace, or write `package: {TFLITE_RUNTIME}`.",
            )
        machines = Counter(platform.linux_machine.machine for platform in self.archs)
        for machine, count in machines.items():
            if count > 1:
                yield InputError(
                    f"{count} of the archs are for {machine}, so their wheels would share a name.",
                    "Give each a recipe of its own.",
                )

    def targets(self) -> list[str]:
        return [
            f"{platform.name} {python}" for platform, python in product(self.archs, self.python)
        ]

    def wheels(self, runtime: RuntimePlan) -> list[tuple[Platform, str]]:
        """Give the platform of each wheel, and its Python or `any`."""
        pythons = list(self.python)
        # TensorFlow's own rules cannot keep to the stable ABI.
        if values.ANY_PYTHON in pythons and runtime.workspace.is_upstream:
            pythons = list(numpy_versions())
        return list(product(self.archs, pythons))


def distribution_name(package: str) -> str:
    """pip and its indexes spell a package's name with hyphens."""
    return package.replace("_", "-")


OPTIONS = Wheel
