"""Conversion of array-like arguments to arrays that the library reads without copying."""

from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._abi import Matrix
from .data_frames import convert_data_frame, is_data_frame
from .element_types import (
    BFLOAT16,
    ELEMENT_TYPES,
    convert_to_array,
    select_element_type,
    widen_to_floats,
)
from .interchange import import_table
from .row_major import copy_to_rows
from .sparse import SparseRows, convert_sparse_rows, is_sparse

Rows = NDArray[Any]  # of one of ELEMENT_TYPES


def convert_rows(table: ArrayLike, name: str = "X") -> Rows:
    """Returns `table` as a 2-D array; `name` is the parameter that errors refer to.

    Copies only if the type is not one of ELEMENT_TYPES, or a row is not contiguous.
    """
    values = table if _is_plain_array(table) else _convert_numeric(table, name)
    _check_shape(values, name)
    dtype = select_element_type(values.dtype)
    if values.dtype == np.bool_:
        values = values.view(dtype)
    if values.dtype == dtype and _has_contiguous_rows(values):
        return values
    return copy_to_rows([[values]])


def convert_sparse(table: Any) -> SparseRows:
    """Returns X, which is a SciPy sparse matrix or array, as sparse rows."""
    _check_shape(table, "X")
    _check_numeric(table.dtype, "X")
    return convert_sparse_rows(table)


def convert_weights(
    weights: ArrayLike, row_count: int, name: str = "sample_weight"
) -> NDArray[np.float64]:
    """Returns `row_count` contiguous weights. A scalar is broadcast."""
    values = widen_to_floats(_convert_numeric(weights, name))
    if values.shape not in ((), (row_count,)):
        raise ValueError(f"{name} has shape {values.shape}, but X has {row_count} rows")
    return np.require(np.broadcast_to(values, row_count), np.float64, ("C", "A"))


def convert_row_indices(indices: ArrayLike, name: str) -> NDArray[np.int64]:
    values = np.atleast_1d(np.asarray(indices))
    if values.ndim != 1 or (values.size > 0 and values.dtype.kind not in "iu"):
        raise ValueError(
            f"{name} must be a list of integer row indices, got {values.dtype} values of shape "
            f"{values.shape}"
        )
    return np.require(values, np.int64, ("C", "A"))


def wrap_matrix(rows: Rows | SparseRows) -> Matrix:
    """Returns a centrik_matrix that points into `rows`, which must outlive it."""
    if isinstance(rows, SparseRows):
        return rows.wrap_matrix()
    stride = 0 if rows.flags.c_contiguous else rows.strides[0] // rows.itemsize
    return Matrix(ELEMENT_TYPES[rows.dtype], *rows.shape, rows.ctypes.data, stride)


def _is_plain_array(table: Any) -> TypeGuard[NDArray[Any]]:
    return type(table) is np.ndarray and table.dtype in ELEMENT_TYPES


def _check_shape(values: Any, name: str) -> None:
    if values.ndim != 2:
        raise ValueError(
            f"{name} must have rows and columns, but its shape is {values.shape}. Reshape your "
            "data: reshape(-1, 1) makes one column, and reshape(1, -1) one row"
        )
    if values.shape[1] == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={values.shape}) while a minimum of 1 is required."
        )


def _check_numeric(dtype: np.dtype[Any], name: str) -> None:
    if dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}")
    if dtype.kind not in "biufO" and dtype != BFLOAT16:
        raise ValueError(f"{name} must be numeric, got {dtype}")


def _convert_numeric(table: Any, name: str) -> NDArray[Any]:
    """Converts missing values to NaN, which the library reports with its row and column."""
    if is_sparse(table):
        table = table.toarray()
    elif hasattr(table, "nnz"):
        raise TypeError(f"{name} is sparse, but not a SciPy matrix or array: convert it to one")
    table = import_table(table, name)
    if is_data_frame(table):
        return convert_data_frame(table, name)
    values = convert_to_array(table, name)
    _check_numeric(values.dtype, name)
    if hasattr(table, "filled") and np.any(table.mask):
        return np.where(table.mask, np.nan, widen_to_floats(values))
    return values


def _has_contiguous_rows(values: NDArray[Any]) -> bool:
    row_stride, column_stride = values.strides
    row_bytes = values.shape[1] * values.itemsize
    is_row_major = column_stride == values.itemsize and row_stride >= row_bytes
    return values.flags.aligned and (values.flags.c_contiguous or is_row_major)
