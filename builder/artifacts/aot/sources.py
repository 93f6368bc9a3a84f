"""Writes the C++ and the BUILD file around what XLA compiled."""

from collections.abc import Sequence
from pathlib import Path

from builder.artifacts.aot.accessors import accessor_names
from builder.compile.workspaces.xla_code import runtime_files, schedule_source
from builder.prepare.conversion.xla_model import XlaModel
from builder.support.templates import template_renderer
from builder.toolchain.platforms import Platform

render = template_renderer("builder.artifacts.aot")

# Every other type that XLA is given is an integer, such as int32, which is std::int32_t.
_CPP_TYPES = {"float32": "float", "float64": "double", "bool": "bool"}


def library_header(product_name: str, models: Sequence[XlaModel], platform: Platform) -> bytes:
    cpp_types = {}
    for model in models:
        for port in model.entry.inputs + model.entry.outputs:
            cpp_types[port.type] = _CPP_TYPES.get(port.type, f"std::{port.type}_t")
    return render(
        "library.h",
        product=product_name,
        models=models,
        platform=platform.name,
        types=cpp_types,
        accessor_names=accessor_names,
    ).encode()


def bazel_package_files(
    product_name: str, models: Sequence[XlaModel], platform: Platform, package: str
) -> dict[str, Path | bytes]:
    """Return the files that build one platform's library, by their path in the workspace."""
    runtime = runtime_files(model.layouts[platform.name] for model in models)
    build_file = render("BUILD", models=models, runtime=runtime)
    files: dict[str, Path | bytes] = {
        f"{package}/BUILD": build_file.encode(),
        f"{package}/library.h": library_header(product_name, models, platform),
    }
    for number, model in enumerate(models):
        constants = f"{package}/constants{number}.bin"
        layout = model.layouts[platform.name]
        schedule = schedule_source(layout, model.source.cpp_class, constants)
        source = render("model.cc", model=model, layout=layout, schedule=schedule)
        files[f"{package}/model{number}.cc"] = source.encode()
        files[f"{package}/kernels{number}.pic.o"] = model.kernels(platform.name)
        files[constants] = model.constants(platform.name)
    return files
