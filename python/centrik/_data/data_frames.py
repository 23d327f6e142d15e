"""Column access for the data frames of pandas, Polars and Arrow, none of which is imported."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .element_types import COMPACT_TYPES, is_numeric_array, select_element_type, select_float_type
from .list_columns import convert_list_column, get_list_length, is_list_column
from .row_major import copy_to_rows

_MIN_CHUNK_ROWS = 1 << 14  # a shorter column or chunk is copied faster than Python visits it
_STORED_INDEX_LABEL = "__index_level_0__"
_POLARS_FLOAT_TYPES = {"Float32"}, {"Float64"}
# Names of the types of Arrow and Polars that are numeric whatever their values.
_NUMERIC_TYPE_PATTERN = re.compile(r"u?int\d+|float\d*|halffloat|double|bool(ean)?", re.IGNORECASE)


def is_data_frame(table: Any) -> bool:
    return hasattr(table, "columns") and hasattr(table, "shape")


def is_pandas_frame(table: Any) -> bool:
    """Whether `table` has the pandas interface, the only one with a row index."""
    return hasattr(type(table), "iloc") and hasattr(type(table), "columns")


def get_column_labels(table: Any) -> list[Any]:
    """Returns a data frame's column labels, of any type, or [] for an array."""
    if is_pandas_frame(table):
        return list(table.columns.tolist())
    if not is_data_frame(table):
        return []
    return list(table.column_names if _is_arrow_table(table) else table.columns)


def are_feature_names(labels: list[Any]) -> bool:
    """As in scikit-learn, column labels are feature names only if all are strings."""
    return bool(labels) and all(isinstance(label, str) for label in labels)


def select_columns(frame: Any, indices: Sequence[int]) -> Any:
    """Returns a data frame of the same library with the columns at `indices`, in that order."""
    if list(indices) == list(range(frame.shape[1])):
        return frame
    if is_pandas_frame(frame):
        return frame.iloc[:, indices]
    if _is_arrow_table(frame):
        return frame.select(indices)
    labels = get_column_labels(frame)
    return frame[[labels[index] for index in indices]]


def drop_stored_index(frame: Any) -> Any:
    """Returns `frame` without the row numbers that pandas stores as a column of Arrow or Parquet.

    An index of text stays, as it may name the rows of a cost matrix.
    """
    labels = [] if is_pandas_frame(frame) else get_column_labels(frame)
    if _STORED_INDEX_LABEL not in labels:
        return frame
    index = labels.index(_STORED_INDEX_LABEL)
    if not _is_numeric(list_columns(frame)[index]):
        return frame
    return select_columns(frame, [i for i in range(len(labels)) if i != index])


def get_column_values(frame: Any, index: int) -> NDArray[Any]:
    return np.asarray(list_columns(select_columns(frame, [index]))[0])


def find_non_numeric_columns(frame: Any) -> list[int]:
    """Returns the indices of the columns of text, dates, categories or nested values."""
    if is_pandas_frame(frame):
        return [index for index, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"]
    return [index for index, column in enumerate(list_columns(frame)) if not _is_numeric(column)]


def list_feature_labels(frame: Any, feature_count: int) -> list[Any]:
    """Returns a label for each column of `convert_data_frame`: name[i] for a list's elements."""
    labels = get_column_labels(frame)
    if len(labels) == feature_count:  # so a list of one element is named as its column
        return labels
    feature_labels = []
    for label, column in zip(labels, list_columns(frame), strict=True):
        if is_list_column(column):
            feature_labels += [f"{label}[{index}]" for index in range(get_list_length(column))]
        else:
            feature_labels.append(label)
    return feature_labels


def convert_data_frame(frame: Any, name: str) -> NDArray[Any]:
    """Returns the values, with NaN for nulls and a column for each element of a list column.

    Rejects other non-numeric columns by name.
    """
    values = _convert_whole_frame(frame)
    if values is not None:
        return values
    labels, columns = get_column_labels(frame), list_columns(frame)
    list_indices = [
        i for i in find_non_numeric_columns(frame) if not _has_number_objects(columns[i])
    ]
    if rejected := [labels[i] for i in list_indices if not is_list_column(columns[i])]:
        raise ValueError(
            f"these columns of {name} are not numeric: {rejected}; drop them, or see the "
            "parameters categorical and metric='gower'"
        )
    if not columns:
        return np.empty(frame.shape)
    if len(columns) == len(list_indices) == 1:
        return convert_list_column(columns[0], f"the column {labels[0]!r} of {name}")
    for index in list_indices:
        description = f"the column {labels[index]!r} of {name}"
        columns[index] = convert_list_column(columns[index], description)
    # Converting the whole frame would cast its columns to a common type first, which can round.
    batches = [[column[rows] for column in columns] for rows in _list_chunks(frame)] or [columns]
    return copy_to_rows([list(map(_convert_column, batch)) for batch in batches])


def _convert_whole_frame(frame: Any) -> NDArray[Any] | None:
    """Returns the library's own conversion if that is exact and faster, else None.

    It is faster for short columns, and for a pandas frame that wraps rows, which it views.
    """
    is_short = frame.shape[0] < _MIN_CHUNK_ROWS
    if not is_pandas_frame(frame):
        is_polars = is_short and hasattr(frame, "get_columns")
        has_one_float_type = is_polars and set(map(str, frame.dtypes)) in _POLARS_FLOAT_TYPES
        return frame.to_numpy() if has_one_float_type else None
    dtypes = set(frame.dtypes.tolist())
    if any(dtype.kind not in "biuf" for dtype in dtypes):
        return None
    if not is_short and frame.shape[1] > 1:
        first_column = np.asarray(frame.iloc[:2, 0])
        if first_column.strides[0] == first_column.itemsize:
            return None
    if select_element_type(*dtypes) in COMPACT_TYPES:
        return np.asarray(frame)
    is_nullable = not all(isinstance(dtype, np.dtype) for dtype in dtypes)
    options = {"na_value": np.nan} if is_nullable else {}  # which costs a pass over the values
    return np.asarray(frame.to_numpy(_select_pandas_type(*dtypes), **options))


def _select_pandas_type(*dtypes: Any) -> Any:
    return select_float_type(*(getattr(dtype, "numpy_dtype", dtype) for dtype in dtypes))


def _list_chunks(frame: Any) -> list[slice]:
    """Returns the row ranges of the first column's chunks, or [] to convert it whole."""
    if is_pandas_frame(frame):
        return []
    column = frame.column(0) if _is_arrow_table(frame) else frame[frame.columns[0]]
    if hasattr(column, "chunk_lengths"):
        lengths = column.chunk_lengths()
    else:
        lengths = [len(chunk) for chunk in getattr(column, "chunks", ())]
    if len(column) < _MIN_CHUNK_ROWS * len(lengths) or len(lengths) < 2:
        return []
    return [slice(start, end) for start, end in pairwise(accumulate(lengths, initial=0))]


def _convert_column(column: Any) -> NDArray[Any]:
    if hasattr(column, "num_chunks"):
        values = column.chunk(0) if column.num_chunks == 1 else column
        return np.asarray(values.to_numpy(zero_copy_only=False))
    if hasattr(type(column), "iloc") and not isinstance(column.dtype, np.dtype):
        return np.asarray(column.to_numpy(_select_pandas_type(column.dtype), na_value=np.nan))
    return np.asarray(column)


def _is_arrow_table(frame: Any) -> bool:
    return hasattr(type(frame), "column_names")


def list_columns(frame: Any) -> list[Any]:
    if is_pandas_frame(frame):
        return [column for _, column in frame.items()]
    if hasattr(frame, "get_columns"):
        return list(frame.get_columns())
    return list(frame.columns) if _is_arrow_table(frame) else [frame[c] for c in frame.columns]


def _has_number_objects(column: Any) -> bool:
    """pandas stores decimals, and booleans that had a missing value, as Python objects."""
    dtype = getattr(column, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.kind == "O" and is_numeric_array(column.to_numpy())


def _is_numeric(column: Any) -> bool:
    column_type = column.type if hasattr(column, "type") else column.dtype
    if _NUMERIC_TYPE_PATTERN.fullmatch(str(column_type)):
        return True
    if hasattr(column_type, "index_type") or is_list_column(column):  # or an Arrow dictionary
        return False
    values = np.asarray(column)
    return values.ndim == 1 and is_numeric_array(values)
