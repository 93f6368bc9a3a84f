"""Defines what a recipe can say about a C library."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from builder.planning.artifact_options import DEFAULT_MIN_SDK, ArtifactOptions
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.tensorflow_model import TensorFlowModel
from builder.recipe import values
from builder.recipe.values import OneOrMore, choice
from builder.support.errors import InputError
from builder.toolchain.platforms import PLATFORMS, Platform


class CLibrary(ArtifactOptions):
    """A library with the C API, for Linux or Android."""

    archs: OneOrMore[values.AnyPlatform] = (PLATFORMS["linux-aarch64"],)
    min_sdk: values.ApiLevel = DEFAULT_MIN_SDK
    """For the Android architectures."""
    link: Annotated[Literal["shared", "static"], choice("shared", "static")] = "shared"
    """With static it is one archive that holds every dependency. This is only for Linux."""
    cpp: bool = False
    """Add the C++ interpreter API and its headers. This is only for Linux."""

    @property
    def is_static(self) -> bool:
        return self.link == "static"

    def problems(
        self, runtime: RuntimePlan, tensorflow_models: Sequence[TensorFlowModel]
    ) -> Iterator[InputError]:
        yield from super().problems(runtime, tensorflow_models)
        settings = {"`link: static`": self.is_static, "`cpp: true`": self.cpp}
        for setting in (name for name, is_set in settings.items() if is_set):
            if runtime.workspace.is_upstream:
                yield InputError(f"only the slim workspace can build {setting}.", "Remove it.")
            if self.needs_ndk:
                remedy = "Build the Android architectures from a recipe of their own."
                yield InputError(f"{setting} is only for Linux.", remedy)
        for platform in self.archs:
            yield from self._problems_of_root(platform)

    def _problems_of_root(self, platform: Platform) -> Iterator[InputError]:
        sysroot = platform.sysroot
        if self.cpp and platform.zig_root and not sysroot:
            yield InputError(
                f"{platform.name} is built with libc++, so a program that GCC compiles could not "
                "call its C++ API.",
                "Give the board's own root file system as `sysroot`, or use the C API.",
            )
        if self.is_static and sysroot and not sysroot.has_library("libstdc++.a"):
            yield InputError(
                f"a static library holds the C++ library, and {sysroot.root.folder} has no "
                "libstdc++.a.",
                "Add it to the root (in Yocto it is libstdc++-staticdev), or write `link: shared`.",
            )


OPTIONS = CLibrary
