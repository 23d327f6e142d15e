"""Columns of equal-length lists, such as embeddings, as matrices. A null list is a row of NaN."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .element_types import is_numeric_array, select_float_type
from .row_major import copy_to_rows

_SEQUENCE_TYPES = list, tuple, np.ndarray


def is_list_column(column: Any) -> bool:
    """Whether `column` is a pandas or Polars Series, or a pyarrow array, of lists."""
    if hasattr(type(column), "iloc"):
        if column.ndim != 1 or column.dtype.kind != "O":
            return False
        if not hasattr(column.dtype, "pyarrow_dtype"):
            return isinstance(next(filter(_is_present, column), None), _SEQUENCE_TYPES)
        column = column.array.__arrow_array__()
    if hasattr(column, "null_count") and hasattr(column, "type"):
        arrow_type = getattr(column.type, "storage_type", column.type)
        return hasattr(arrow_type, "value_field")
    return hasattr(getattr(column, "dtype", None), "inner")


def convert_list_column(column: Any, name: str) -> NDArray[Any]:
    """Returns rows x list length. It views a single Arrow or Polars chunk without nulls."""
    if hasattr(type(column), "iloc"):
        if not hasattr(column.dtype, "pyarrow_dtype"):
            return _stack_objects(column.tolist(), name)
        column = column.array.__arrow_array__()
    convert = _convert_arrow_chunk if hasattr(column, "type") else _convert_polars_chunk
    chunks = getattr(column, "chunks", [column]) if hasattr(column, "type") else column.get_chunks()
    converted = [convert(chunk) for chunk in chunks if len(chunk)]
    if not converted:
        raise ValueError(f"{name} has no rows")
    width = _get_common_length(np.concatenate([lengths for lengths, _ in converted]), name)
    blocks = [_fill_null_rows(lengths, values, width, name) for lengths, values in converted]
    return blocks[0] if len(blocks) == 1 else copy_to_rows([[block] for block in blocks])


def get_list_length(column: Any) -> int:
    """Returns the length of the first list that is not null."""
    lists = (value.as_py() if hasattr(value, "as_py") else value for value in column)
    return len(next(filter(_is_present, lists)))


def _convert_arrow_chunk(chunk: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns each list's length, -1 for a null, and the values of all lists."""
    chunk = getattr(chunk, "storage", chunk)
    if hasattr(chunk.type, "list_size") and chunk.null_count == 0:
        lengths = np.full(len(chunk), chunk.type.list_size, np.int32)
    else:
        lengths = np.asarray(chunk.value_lengths().fill_null(-1))
    return lengths, np.asarray(chunk.flatten())


def _convert_polars_chunk(chunk: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Like _convert_arrow_chunk."""
    is_fixed = hasattr(chunk.dtype, "size")
    counts = (chunk.arr if is_fixed else chunk.list).len()
    lengths = counts.cast(int).fill_null(-1).to_numpy()
    lists = chunk.drop_nulls() if chunk.null_count() else chunk
    if not is_fixed:
        if len(lists) == 0 or counts.min() != counts.max() or counts.min() == 0:
            return lengths, np.empty(0, np.float32)  # the lengths decide the outcome
        lists = lists.list.to_array(counts.max())
    return lengths, lists.to_numpy().reshape(-1)


def _stack_objects(lists: list[Any], name: str) -> NDArray[Any]:
    lengths = np.array([len(row) if isinstance(row, _SEQUENCE_TYPES) else -1 for row in lists])
    width = _get_common_length(lengths, name)
    values = np.array([row for row in lists if isinstance(row, _SEQUENCE_TYPES)])
    return _fill_null_rows(lengths, values.reshape(-1), width, name)


def _get_common_length(lengths: NDArray[Any], name: str) -> int:
    is_present = lengths >= 0
    first_row = is_present.argmax()
    width = int(lengths[first_row])
    is_different = is_present & (lengths != width)
    if is_different.any():
        row = is_different.argmax()
        raise ValueError(
            f"the lists in {name} differ in length: row {first_row} has {width} values, and row "
            f"{row} has {lengths[row]}"
        )
    if width < 1:
        raise ValueError(f"the lists in {name} are all empty or null")
    return width


def _fill_null_rows(
    lengths: NDArray[Any], values: NDArray[Any], width: int, name: str
) -> NDArray[Any]:
    is_present = lengths >= 0
    if not is_numeric_array(values) or values.size != is_present.sum() * width:
        raise ValueError(f"the lists in {name} are not flat lists of numbers")
    if is_present.all():
        return values.reshape(-1, width)
    rows = np.full((len(lengths), width), np.nan, select_float_type(values.dtype))
    rows[is_present] = values.reshape(-1, width)
    return rows


def _is_present(value: Any) -> bool:
    """False for None, NaN and pandas.NA, and for any other scalar."""
    return hasattr(value, "__len__")
