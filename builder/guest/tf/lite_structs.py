"""The structs of TensorFlow Lite's common.h through which a delegate reaches a graph's nodes.

Only Tensor lies in arrays, so the others end with the last field that is used.
"""

import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np

from ..wire import Array
from .refusal import RefusalError

OK = 0
ERROR = 1
ALLOWS_DYNAMIC_TENSORS = 1
_CONSTANT = 1
_DYNAMIC = 4
_VARIANT = 15

_TYPE_NAMES = {
    1: "float32",
    2: "int32",
    3: "uint8",
    4: "int64",
    6: "bool",
    7: "int16",
    8: "complex64",
    9: "int8",
    10: "float16",
    11: "float64",
    12: "complex128",
    13: "uint64",
    16: "uint32",
    17: "uint16",
}

# The interpreter frees what it is given, so that must come from the C library.
_libc = ctypes.CDLL(None)
_libc.realloc.restype = c_void_p
_libc.realloc.argtypes = (c_void_p, c_size_t)


def read_integers(address: int) -> list[int]:
    """Read a TfLiteIntArray, which is a count and then that many numbers."""
    numbers = ctypes.cast(address, POINTER(c_int))
    return list(numbers[1 : numbers[0] + 1])


def _allocated_copy(content: bytes, earlier: int | None = None) -> int:
    address: int = _libc.realloc(earlier, max(1, len(content)))
    ctypes.memmove(address, content, len(content))
    return address


class Tensor(Structure):
    data: Any
    allocation_type: int

    _fields_ = (
        ("type", c_int),
        ("data", c_void_p),
        ("dims", c_void_p),
        ("scale", ctypes.c_float),
        ("zero_point", c_int),
        ("allocation_type", c_int),
        ("bytes", c_size_t),
        ("allocation", c_void_p),
        ("name", c_char_p),
        ("delegate", c_void_p),
        ("buffer_handle", c_int),
        ("data_is_stale", c_bool),
        ("is_variable", c_bool),
        ("quantization_type", c_int),
        ("quantization", c_void_p),
        ("sparsity", c_void_p),
        ("dims_signature", c_void_p),
    )

    @property
    def is_constant(self) -> bool:
        return bool(self.allocation_type == _CONSTANT)

    @property
    def is_variant(self) -> bool:
        return bool(self.type == _VARIANT)

    @property
    def holds_plain_numbers(self) -> bool:
        return self.type in _TYPE_NAMES

    def content(self) -> bytes:
        return ctypes.string_at(self.data, self.bytes) if self.bytes else b""

    def values(self) -> Array:
        return np.frombuffer(self.content(), _TYPE_NAMES[self.type]).reshape(
            read_integers(self.dims)
        )

    def make_dynamic(self) -> None:
        if self.allocation_type != _DYNAMIC:
            self.allocation_type = _DYNAMIC
            self.data = None


class Node(Structure):
    _fields_ = (
        ("inputs", c_void_p),
        ("outputs", c_void_p),
        ("intermediates", c_void_p),
        ("temporaries", c_void_p),
        ("user_data", c_void_p),
        ("builtin_data", c_void_p),
        ("custom_options", c_void_p),
        ("custom_options_size", c_int),
    )

    def options(self) -> bytes:
        return ctypes.string_at(self.custom_options, self.custom_options_size)


NodeFunction = CFUNCTYPE(c_int, c_void_p, POINTER(Node))


class Registration(Structure):
    _fields_ = (
        ("init", c_void_p),
        ("free", c_void_p),
        ("prepare", NodeFunction),
        ("invoke", NodeFunction),
        ("profiling_string", c_void_p),
        ("builtin_code", c_int),
        ("custom_name", c_char_p),
    )


class Context(Structure):
    _fields_ = (
        ("tensors_size", c_size_t),
        ("get_execution_plan", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("tensors", POINTER(Tensor)),
        ("impl", c_void_p),
        ("resize_tensor", CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)),
        ("report_error", c_void_p),
        ("add_tensors", c_void_p),
        ("get_node_and_registration", CFUNCTYPE(c_int, c_void_p, c_int, c_void_p, c_void_p)),
    )

    def registrations(self) -> list[Any]:
        """Return the registration of each node. Changing one changes how its node runs."""
        plan = c_void_p()
        self.get_execution_plan(ctypes.byref(self), ctypes.byref(plan))
        found = []
        for index in read_integers(plan.value or 0):
            node, registration = POINTER(Node)(), POINTER(Registration)()
            self.get_node_and_registration(
                ctypes.byref(self), index, ctypes.byref(node), ctypes.byref(registration)
            )
            found.append(registration.contents)
        return found

    def tensors_at(self, indexes: int) -> list[Any]:
        return [self.tensors[index] for index in read_integers(indexes)]

    def fill(self, tensor: Tensor, shape: tuple[int, ...], content: bytes) -> None:
        """Give a dynamic tensor its shape and its bytes."""
        dims = _allocated_copy(np.array([len(shape), *shape], np.intc).tobytes())
        self.resize_tensor(ctypes.byref(self), ctypes.byref(tensor), dims)
        if tensor.is_variant:
            tensor.data = _allocated_copy(content, tensor.data)
            tensor.bytes = len(content)
        elif tensor.bytes == len(content):
            ctypes.memmove(tensor.data, content, len(content))
        else:
            raise RefusalError("a Flex node's output has the wrong type", "Convert it again.")


DelegateFunction = CFUNCTYPE(c_int, c_void_p, c_void_p)


class Delegate(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("prepare", DelegateFunction),
        ("copy_from_buffer_handle", c_void_p),
        ("copy_to_buffer_handle", c_void_p),
        ("free_buffer_handle", c_void_p),
        ("flags", ctypes.c_int64),
        ("opaque_delegate_builder", c_void_p),
    )
