"""The element types that the library reads. Neither ml_dtypes nor PyTorch is imported."""

from functools import lru_cache
from numbers import Number
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._abi import Type
from .dlpack import view_dlpack

# NumPy has no bfloat16, so this holds its bits.
BFLOAT16 = np.dtype([("bfloat16", np.uint16)])

COMPACT_TYPES: dict[np.dtype[Any], Type] = {
    np.dtype(np.float16): Type.FLOAT16,
    BFLOAT16: Type.BFLOAT16,
    np.dtype(np.uint8): Type.UINT8,
    np.dtype(np.int8): Type.INT8,
}
ELEMENT_TYPES: dict[np.dtype[Any], Type] = {
    np.dtype(np.float32): Type.FLOAT32,
    np.dtype(np.float64): Type.FLOAT64,
    **COMPACT_TYPES,
}

# NumPy copies a source that overlaps its target, which only the first chunk does.
_NARROWED_CHUNK_SIZE = 1 << 16


@lru_cache
def select_float_type(*dtypes: Any) -> type[np.float32] | type[np.float64]:
    """Returns float32 if it represents every value of `dtypes` exactly, else float64."""
    is_exact = all(
        isinstance(dtype, np.dtype) and (dtype == BFLOAT16 or np.can_cast(dtype, np.float32))
        for dtype in dtypes
    )
    return np.float32 if is_exact else np.float64


@lru_cache
def select_element_type(*dtypes: Any) -> np.dtype[Any]:
    """Returns the compact type that all of `dtypes` are, else that of `select_float_type`."""
    native = {dtype.newbyteorder("=") if isinstance(dtype, np.dtype) else None for dtype in dtypes}
    if native == {np.dtype(np.bool_)}:
        return np.dtype(np.uint8)
    matches = (dtype for dtype in COMPACT_TYPES if native == {dtype})
    return next(matches, np.dtype(select_float_type(*dtypes)))


def convert_to_array(values: Any, name: str) -> NDArray[Any]:
    """Like np.asarray, but also views a tensor, and gives bfloat16 the dtype BFLOAT16."""
    if hasattr(values, "data_ptr") and hasattr(values, "detach"):
        values = values.detach()
        if str(values.dtype).endswith("bfloat16"):
            return _view_bfloat16_tensor(values, name)
    is_tensor = hasattr(values, "__dlpack__") and not isinstance(values, np.ndarray)
    array = view_dlpack(values, BFLOAT16, name) if is_tensor else np.asarray(values)
    return array.view(BFLOAT16) if array.dtype.type.__name__ == "bfloat16" else array


def is_numeric_array(values: NDArray[Any]) -> bool:
    if values.dtype.kind == "O":  # decimals, and booleans with nulls, convert to objects
        return all(value is None or isinstance(value, Number) for value in values.flat)
    return values.dtype.kind in "biuf"


def widen_to_floats(values: NDArray[Any]) -> NDArray[Any]:
    """Returns `values` as float32 if their type is compact, else unchanged."""
    if values.dtype == BFLOAT16:
        return np.asarray(values.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32) if values.dtype in COMPACT_TYPES else values


def narrow_in_place(doubles: NDArray[np.float64]) -> NDArray[np.float32]:
    """Returns `doubles` as float32 in the first half of its memory, and frees the second half.

    `doubles` must be contiguous, own its memory and have no views.
    """
    shape, count = doubles.shape, doubles.size
    source = doubles.reshape(-1)
    target = source.view(np.float32)[:count]
    for start in range(0, count, _NARROWED_CHUNK_SIZE):
        chunk = slice(start, start + _NARROWED_CHUNK_SIZE)
        target[chunk] = source[chunk]
    doubles.resize((count + 1) // 2, refcheck=False)
    return doubles.view(np.float32)[:count].reshape(shape)


def _view_bfloat16_tensor(tensor: Any, name: str) -> NDArray[Any]:
    if not str(tensor.device).startswith("cpu"):
        raise TypeError(f"{name} is on the device {tensor.device}: pass {name}.cpu()")
    shape = tuple(tensor.shape)
    if 0 in shape:  # an empty tensor has no address
        return np.empty(shape, BFLOAT16)
    interface = {
        "data": (tensor.data_ptr(), True),
        "typestr": np.dtype(np.uint16).str,
        "shape": shape,
        "strides": tuple(stride * BFLOAT16.itemsize for stride in tensor.stride()),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=tensor)).view(BFLOAT16)
