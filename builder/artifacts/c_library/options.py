"""Defines what a recipe can say about a C library."""

from builder.planning.artifact_options import DEFAULT_MIN_SDK, ArtifactOptions
from builder.recipe import values
from builder.recipe.values import OneOrMore
from builder.toolchain.platforms import PLATFORMS


class CLibrary(ArtifactOptions):
    """A shared library with the C API, for Linux or Android."""

    archs: OneOrMore[values.AnyPlatform] = (PLATFORMS["linux-aarch64"],)
    min_sdk: values.ApiLevel = DEFAULT_MIN_SDK
    """For the Android architectures."""


OPTIONS = CLibrary
