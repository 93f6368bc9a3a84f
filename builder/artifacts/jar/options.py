"""Defines what a recipe can say about a jar."""

from pydantic import Field

from builder.formats.maven import Coordinates
from builder.planning.artifact_options import ArtifactOptions, Maven
from builder.planning.product import Product
from builder.planning.selection import Selection


class Jar(ArtifactOptions):
    """Android's Java API, for Linux JVMs."""

    maven: Maven = Field(Maven(), exclude=True)

    def maven_modules(self, product: Product, selection: Selection) -> list[Coordinates]:
        artifact = self.maven.artifact or f"{product.name}-tflite-jvm"
        return [Coordinates(self.maven.group, artifact, product.version)]


OPTIONS = Jar
