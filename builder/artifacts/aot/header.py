"""The C++ around what XLA compiled."""

from collections.abc import Sequence

from builder.prepare.conversion.xla_model import XlaModel
from builder.support.templates import template_renderer
from builder.toolchain.platforms import Platform

render = template_renderer("builder.artifacts.aot")

_CPP_TYPES = {"float32": "float", "float64": "double", "bool": "bool"}


def library_name(product: str) -> str:
    return f"{product}_aot"


def header(product: str, models: Sequence[XlaModel], platform: Platform) -> bytes:
    types = {
        port.type: _CPP_TYPES.get(port.type, f"std::{port.type}_t")
        for model in models
        for port in model.entry.inputs + model.entry.outputs
    }
    values = {"models": models, "platform": platform.name, "types": types}
    return render("library.h", product=product, **values).encode()
