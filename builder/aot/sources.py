"""The C++ around what XLA compiled."""

from collections.abc import Sequence

from builder.aot.compiled import CompiledModel
from builder.platforms import Platform
from builder.rendering import render

_CPP_TYPES = {"float32": "float", "float64": "double", "bool": "bool"}


def library_name(product: str) -> str:
    return f"{product}_aot"


def header(product: str, models: Sequence[CompiledModel], platform: Platform) -> bytes:
    types = {
        port.type: _CPP_TYPES.get(port.type, f"std::{port.type}_t")
        for model in models
        for port in model.entry.inputs + model.entry.outputs
    }
    values = {"models": models, "platform": platform.name, "types": types}
    return render("aot/library.h", product=product, **values).encode()
