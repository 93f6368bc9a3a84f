"""Packs one platform's AOT library into an archive that CMake and pkg-config can find."""

from collections.abc import Iterator
from pathlib import Path

from builder.artifacts import packing
from builder.artifacts.aot.bazel_job import (
    BUILT_LICENCES,
    built_library,
    built_program,
    interpreter_to_compare,
)
from builder.artifacts.aot.contents import (
    CONTENTS_FILE,
    AotContents,
    header_member,
    library_member,
    library_name,
)
from builder.artifacts.aot.options import Aot
from builder.artifacts.aot.sources import library_header, render
from builder.artifacts.components.inventory import components_of_aot_library
from builder.artifacts.kind import PackedArtifact
from builder.formats.checks import skipped
from builder.formats.manifest import AotRecord
from builder.formats.product_version import pkg_config_version
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.platforms import Platform


def pack_aot(build: PreparedBuild, options: Aot, platform: Platform, built: Path) -> PackedArtifact:
    checks = [model.accuracy for model in build.xla_models if model.accuracy]
    if platform.is_android:
        checks.append(skipped(f"runs on {platform.name}", "AOT libraries are run only on Linux"))
    library = (built / built_library(platform)).read_bytes()
    filename = f"{build.product.file_stem}-aot-{platform.name}.tar.gz"
    return PackedArtifact(
        name=filename,
        install=packing.unpacking_line(filename),
        content=packing.tar_gz_bytes(_members(build, platform, built)),
        platforms=(platform,),
        is_runnable=not platform.is_android,
        checks=checks,
        classes=list(_sizes_of_classes(build, options, platform, built)),
        components=components_of_aot_library(library, build, platform),
    )


def _members(build: PreparedBuild, platform: Platform, built: Path) -> dict[str, bytes]:
    product = build.product
    name = library_name(product.name)
    contents = AotContents(
        name=product.name,
        version=product.version,
        platform=platform.name,
        outputs={model.source.cpp_class: list(model.entry.outputs) for model in build.xla_models},
    )
    version = pkg_config_version(product.version)
    pkg_config = render("pkg-config.pc", name=name, product=product, version=version)
    return {
        header_member(product.name): library_header(product.name, build.xla_models, platform),
        library_member(product.name): (built / built_library(platform)).read_bytes(),
        f"lib/cmake/{name}/{name}Config.cmake": render("config.cmake", name=name).encode(),
        f"lib/pkgconfig/{name}.pc": pkg_config.encode(),
        f"share/{name}/{CONTENTS_FILE}": contents.model_dump_json(indent=1).encode() + b"\n",
        **packing.files_in(built / BUILT_LICENCES, f"share/{name}/licenses/"),
    }


def _sizes_of_classes(
    build: PreparedBuild, options: Aot, platform: Platform, built: Path
) -> Iterator[AotRecord]:
    runtime_bytes = None
    interpreter = interpreter_to_compare(build, options)
    if interpreter and interpreter.platform == platform:
        runtime_bytes = (built / interpreter.path).stat().st_size
    tflite_bytes_by_name = {model.name: model.summary.size for model in build.runtime.models}
    for number, model in enumerate(build.xla_models):
        yield AotRecord(
            cpp_class=model.source.cpp_class,
            model=model.source.path.name,
            program_bytes=(built / built_program(platform, number)).stat().st_size,
            constants_bytes=model.constants(platform.name).stat().st_size,
            weights_bytes=model.weights_bytes,
            scratch_bytes=model.layouts[platform.name].memory_bytes,
            float_scratch_bytes=model.float_memory_bytes,
            tflite_bytes=tflite_bytes_by_name.get(model.source.tflite_name),
            runtime_bytes=runtime_bytes,
        )
