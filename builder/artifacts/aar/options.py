"""Defines what a recipe can say about an AAR, and what its files are called."""

from typing import Annotated, Any, Literal

from pydantic import Field

from builder.formats.maven import Coordinates
from builder.planning.apis import JAVA_API
from builder.planning.artifact_options import DEFAULT_MIN_SDK, ArtifactOptions, Maven
from builder.planning.product import Product
from builder.planning.selection import Selection
from builder.recipe import values
from builder.recipe.values import OneOrMore, choice
from builder.toolchain.platforms import PLATFORMS

RUNTIME_INTERFACE = "jni"

# The runtime and each delegate ship as AARs of their own. The keys are their libraries' interfaces.
NAME_SUFFIXES = {RUNTIME_INTERFACE: "", "flex": "-select-tf-ops", "gpu": "-gpu"}

# The GPU delegate links libnativewindow.so, which came with this API level.
_OLDEST_LEVEL_FOR_GPU = 26


class Aar(ArtifactOptions):
    """A replacement for org.tensorflow:tensorflow-lite in an Android app."""

    archs: OneOrMore[values.AndroidPlatform] = (
        PLATFORMS["android-arm64-v8a"],
        PLATFORMS["android-armeabi-v7a"],
    )
    min_sdk: values.ApiLevel = DEFAULT_MIN_SDK
    api: Annotated[Literal["bundled", "split"], choice("bundled", "split")] = "bundled"
    """Hold the API classes, or depend on Maven's tensorflow-lite-api for them."""
    maven: Maven = Field(Maven(), exclude=True)
    file: values.Name | None = Field(None, exclude=True)
    """The file's name without .aar. The default is NAME-VERSION."""

    language_api = JAVA_API
    can_hold_flex_ops = True
    can_hold_gpu_delegate = True

    def describe(self, product: Product, selection: Selection) -> dict[str, Any]:
        files = [self.filename(product, interface) for interface in interfaces_for(selection)]
        return {**super().describe(product, selection), "files": files}

    def min_sdk_of(self, interface: str) -> int:
        return max(self.min_sdk, _OLDEST_LEVEL_FOR_GPU) if interface == "gpu" else self.min_sdk

    def maven_modules(self, product: Product, selection: Selection) -> list[Coordinates]:
        return [self.maven_module(product, interface) for interface in interfaces_for(selection)]

    def filename(self, product: Product, interface: str) -> str:
        return f"{self.file or product.file_stem}{NAME_SUFFIXES[interface]}.aar"

    def maven_module(self, product: Product, interface: str) -> Coordinates:
        stem = self.maven.artifact or f"{product.name}-tflite"
        return Coordinates(self.maven.group, stem + NAME_SUFFIXES[interface], product.version)


def interfaces_for(selection: Selection) -> list[str]:
    """Name the interface of each AAR's library: the runtime's first, then each delegate's."""
    interfaces = [RUNTIME_INTERFACE]
    if selection.upstream_flex_ops:
        interfaces.append("flex")
    if selection.gpu:
        interfaces.append("gpu")
    return interfaces


OPTIONS = Aar
