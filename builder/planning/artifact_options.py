"""Defines what a recipe can say about any kind of artifact, and what planning asks of each kind.

Every kind extends `ArtifactOptions` in its own folder, as builder/artifacts/KIND/options.py.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from builder.formats.maven import Coordinates
from builder.planning.apis import C_API, Api
from builder.planning.product import Product
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.selection import Selection
from builder.planning.tensorflow_model import TensorFlowModel
from builder.recipe import values
from builder.recipe.schema import Section
from builder.recipe.validators import OneOrMore
from builder.support.errors import InputError
from builder.toolchain.platforms import PLATFORMS, Platform

DEFAULT_MIN_SDK = 24


@dataclass(frozen=True)
class XlaRequest:
    """Asks for each TensorFlow model to be compiled by XLA."""

    platforms: tuple[Platform, ...]
    compare: bool  # A .tflite file is wanted too, if one can be made, to compare sizes with.


class Maven(Section):
    group: values.MavenName = "local.tflite"
    artifact: values.MavenName | None = None
    """The default is NAME-tflite, or for a jar NAME-tflite-jvm."""


class ArtifactOptions(Section):
    archs: OneOrMore[values.LinuxPlatform] = (PLATFORMS["linux-aarch64"],)
    max_size: values.Size | None = None
    """The build fails if a file that ships is larger."""

    # An artifact with an interpreter runs .tflite files. Any other runs only what is inside it.
    has_interpreter: ClassVar[bool] = True
    # Programs set the inputs and read the outputs through this, if the artifact has an interpreter.
    language_api: ClassVar[Api] = C_API
    can_hold_flex_ops: ClassVar[bool] = False
    can_hold_gpu_delegate: ClassVar[bool] = False
    needs_python: ClassVar[bool] = False  # A sysroot must then have one, to prove it with.

    @property
    def needs_ndk(self) -> bool:
        return any(platform.is_android for platform in self.archs)

    def problems(
        self, runtime: RuntimePlan, tensorflow_models: Sequence[TensorFlowModel]
    ) -> Iterator[InputError]:
        """Give each reason why this kind cannot be built for these models."""
        if runtime.selection.upstream_flex_ops and not self.can_hold_flex_ops:
            yield InputError(
                "TensorFlow's rules put Flex ops only in an AAR or a wheel.",
                "Remove `runtime.flex`, or move this artifact to a recipe of its own.",
            )

    def describe(self, product: Product, selection: Selection) -> dict[str, Any]:
        """Return what `plan` shows of this artifact."""
        settings = self.model_dump(exclude={"archs"}, exclude_none=True, warnings=False)
        fittings = {
            "cpus": {each.name: each.cpu.name for each in self.archs if each.cpu},
            "sysroots": {
                each.name: str(each.sysroot.root.folder) for each in self.archs if each.sysroot
            },
        }
        settings |= {key: by_platform for key, by_platform in fittings.items() if by_platform}
        return {"archs": [platform.name for platform in self.archs], **settings}

    def platforms_beyond(self, kind: str) -> Iterator[InputError]:
        """Refuse the platforms that have only wheels and C libraries."""
        for platform in self.archs:
            if not platform.serves_every_kind:
                yield InputError(
                    f"{platform.name} has only wheels and C libraries, and no {kind}.",
                    "Remove it from these archs.",
                )

    def targets(self) -> list[str]:
        """Name each combination of platform and options that is built."""
        return [platform.name for platform in self.archs]

    def maven_modules(self, product: Product, selection: Selection) -> Sequence[Coordinates]:
        """List the places that this artifact takes in a Maven repository."""
        return ()

    def xla_request(self) -> XlaRequest | None:
        """Return a request if this kind needs its models compiled ahead of time."""
        return None
