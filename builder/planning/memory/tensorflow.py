"""The memory that TensorFlow itself needs, to convert or to compile a model."""

from builder.support.units import MIB

_MEMORY_OF_TENSORFLOW_ITSELF = 1024 * MIB
_COPIES_OF_A_MODEL = 12


def memory_for(model_size: int) -> int:
    """Estimate the least memory in which TensorFlow can work on a model."""
    return _MEMORY_OF_TENSORFLOW_ITSELF + _COPIES_OF_A_MODEL * model_size
