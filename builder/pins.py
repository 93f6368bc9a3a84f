"""What configs/toolchain/ says about the pinned runtime and the tools that build it."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from builder.locations import TOOLCHAIN_CONFIG

RUNTIME_TYPES = (
    *("bool", "complex64", "complex128", "float16", "float32", "float64", "int4", "int8", "int16"),
    *("int32", "int64", "resource", "string", "uint8", "uint16", "uint32", "uint64", "variant"),
)


@dataclass(frozen=True)
class Kernel:
    """An op's implementation, and how to get it into a runtime."""

    op: str
    function: str
    custom: bool
    versions: tuple[int, int]
    sources: tuple[str, ...]


@cache
def pins() -> dict[str, Any]:
    return _read("pins.yaml")


@cache
def android_pins() -> dict[str, Any]:
    return _read("android.yaml")


@cache
def upstream_pins() -> dict[str, Any]:
    return _read("upstream.yaml")


@cache
def tensorflow_pins() -> dict[str, Any]:
    return _read("tensorflow.yaml")


@cache
def memory_pins() -> dict[str, Any]:
    return _read("memory.yaml")


@cache
def stock_kernels() -> dict[str, Kernel]:
    """The kernels of the pinned runtime, by op name."""
    table = json.loads((TOOLCHAIN_CONFIG / "ops.json").read_bytes())
    return {
        op: Kernel(
            op, row["function"], row["custom"], tuple(row["versions"]), tuple(row["sources"])
        )
        for op, row in table.items()
    }


@cache
def xnnpack_table() -> dict[str, Any]:
    return dict(json.loads((TOOLCHAIN_CONFIG / "xnnpack.json").read_bytes()))


def runtime_version() -> str:
    return str(pins()["sources"]["packages"]["tensorflow"]["version"])


def numpy_versions() -> dict[str, list[str]]:
    """For each supported Python, the NumPy releases that wheels are proved with, oldest first."""
    return {series: python["numpy"] for series, python in pins()["targets"]["pythons"].items()}


def _read(name: str) -> dict[str, Any]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return dict(yaml.load((TOOLCHAIN_CONFIG / name).read_bytes(), loader))
