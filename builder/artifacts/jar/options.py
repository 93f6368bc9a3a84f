"""Defines what a recipe can say about a jar."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from builder.formats.maven import Coordinates
from builder.planning.apis import JAVA_API
from builder.planning.artifact_options import ArtifactOptions, Maven
from builder.planning.product import Product
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.selection import Selection
from builder.planning.tensorflow_model import TensorFlowModel
from builder.support.errors import InputError


class Jar(ArtifactOptions):
    """Android's Java API, for Linux JVMs."""

    maven: Maven = Field(Maven(), exclude=True)

    language_api = JAVA_API

    def problems(
        self, runtime: RuntimePlan, tensorflow_models: Sequence[TensorFlowModel]
    ) -> Iterator[InputError]:
        yield from super().problems(runtime, tensorflow_models)
        yield from self.platforms_beyond("jar")
        for platform in self.archs:
            if platform.sysroot:
                yield InputError(
                    "a jar is for any JVM, so it cannot be built against a sysroot.",
                    "Move it to a recipe of its own.",
                )
            machine = platform.linux_machine.machine
            if platform.arch != machine:
                yield InputError(
                    f"a JVM knows its machine only as {machine}, never as {platform.arch}.",
                    f"Write {machine}.",
                )

    def maven_modules(self, product: Product, selection: Selection) -> list[Coordinates]:
        artifact = self.maven.artifact or f"{product.name}-tflite-jvm"
        return [Coordinates(self.maven.group, artifact, product.version)]


OPTIONS = Jar
