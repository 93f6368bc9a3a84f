"""Defines what a recipe can say about a wheel."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from builder.planning.apis import PYTHON_API
from builder.planning.artifact_options import ArtifactOptions
from builder.planning.product import Product
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.selection import Selection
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
    needs_python = True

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
        for platform in self.archs:
            own = platform.sysroot.python if platform.sysroot else None
            if own and not {own.series, values.ANY_PYTHON} & set(self._pythons_for(platform)):
                yield InputError(
                    f"the sysroot has Python {own.series}, which none of these wheels is for.",
                    "Remove `python`, or write `python: any`.",
                )
        machines = Counter(_end_of_name(platform) for platform in self.archs)
        for machine, count in machines.items():
            if count > 1:
                yield InputError(
                    f"{count} of the archs are for {machine}, so their wheels would share a name.",
                    "Give each a recipe of its own.",
                )

    def describe(self, product: Product, selection: Selection) -> dict[str, Any]:
        # A sysroot has a wheel for one Python, so the longest list covers the other platforms.
        pythons = max(map(self._pythons_for, self.archs), key=len)
        return {**super().describe(product, selection), "python": pythons}

    def targets(self) -> list[str]:
        return [
            f"{platform.name} {python}"
            for platform in self.archs
            for python in self._pythons_for(platform)
        ]

    def wheels(self, runtime: RuntimePlan) -> list[tuple[Platform, str]]:
        """Give the platform of each wheel, and its Python or `any`."""
        # TensorFlow's own rules cannot keep to the stable ABI.
        if values.ANY_PYTHON in self.python and runtime.workspace.is_upstream:
            return [(platform, python) for platform in self.archs for python in numpy_versions()]
        return [(each, python) for each in self.archs for python in self._pythons_for(each)]

    def _pythons_for(self, platform: Platform) -> tuple[str, ...]:
        """Unless the recipe names some, a sysroot gets a wheel for its own Python."""
        own = platform.sysroot.python if platform.sysroot else None
        return (own.series,) if own and "python" not in self.model_fields_set else self.python


def _end_of_name(platform: Platform) -> str:
    """Only the tag of a wheel for any system says which C library it is for."""
    machine = platform.linux_machine.machine
    if platform.sysroot:
        return f"{machine} in a sysroot"
    return f"{machine} with musl" if platform.system == "musl" else machine


def distribution_name(package: str) -> str:
    """pip and its indexes spell a package's name with hyphens."""
    return package.replace("_", "-")


OPTIONS = Wheel
