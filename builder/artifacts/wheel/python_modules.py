"""Gathers the Python source of a wheel, under either of the names that its package can have."""

from pathlib import Path

from builder.artifacts.packing import files_in
from builder.artifacts.wheel.options import LITERT, TFLITE_RUNTIME
from builder.support.errors import InputError

_LAYER = Path(__file__).with_name("litert")
_LAYER_MODULES = ("interpreter.py", "_model_file.py")
_CHANGE_NOTICE = f"# tflite-builder has moved this file into the package {LITERT}.\n".encode()

# Each of the tree's modules looks at its own path, to tell whether TensorFlow is around it.
_OLD_PLACE = f"'{TFLITE_RUNTIME}', 'interpreter'".encode()
_NEW_PLACE = f"'{LITERT}', '_base_interpreter'".encode()


def python_modules(package: str, trees_modules: Path) -> dict[str, bytes]:
    """Map the name of each file to its content. `trees_modules` holds the tree's Python API."""
    modules = files_in(trees_modules)
    if package == TFLITE_RUNTIME:
        return modules

    base = modules.pop("interpreter.py")
    if _OLD_PLACE not in base:
        raise InputError(
            f"The tree's python/interpreter.py cannot be moved into {LITERT}.",
            f"Leave its imports as TensorFlow has them, or set `package: {TFLITE_RUNTIME}`.",
        )
    modules["_base_interpreter.py"] = base.replace(_OLD_PLACE, _NEW_PLACE)
    return {
        **{name: _with_new_package(source) for name, source in modules.items()},
        **{name: (_LAYER / name).read_bytes() for name in _LAYER_MODULES},
    }


def _with_new_package(source: bytes) -> bytes:
    changed = source.replace(TFLITE_RUNTIME.encode(), LITERT.encode())
    return source if changed == source else _CHANGE_NOTICE + changed
