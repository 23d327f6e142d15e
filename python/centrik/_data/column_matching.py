"""Finds the columns of a data frame by name, in the order that the library expects.

Labels are compared as strings, because a CSV reader gives an integer index but string column
labels.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from .data_frames import (
    convert_data_frame,
    find_non_numeric_columns,
    get_column_labels,
    get_column_values,
    is_data_frame,
    is_pandas_frame,
    select_columns,
)


def _compile_name_pattern(words: str) -> re.Pattern[str]:
    """Matches a name whose first or last word is one of `words`: lat, lat_deg or pickupLat."""
    word_start = r"(?<![^\W\d_])|(?<![A-Z])(?=[A-Z])"
    return re.compile(rf"^(?i:{words})(?![A-Za-z])|(?:{word_start})(?i:{words})$")


# The names that the command accepts for coordinates.
_COORDINATE_PATTERNS = [
    _compile_name_pattern("latitude|lat"),
    _compile_name_pattern("longitude|lon|lng|long"),
]
_ENDPOINT_PATTERNS = [
    _compile_name_pattern("from|source|src|origin"),
    _compile_name_pattern("to|target|dst|dest|destination"),
]
_LENGTH_PATTERN = _compile_name_pattern("length|weight|cost|distance|dist|time|km|miles|minutes")
# Headings of a cost matrix's row names.
_ROW_NAME_PATTERN = re.compile(
    "(?i:zone|taz|tract|zip|node|origin|from|customer|client|row|name|id|index|unnamed: 0)"
)


def get_column_keys(table: Any) -> list[str]:
    return [str(label) for label in get_column_labels(table)]


def align_columns(table: Any, expected_keys: Sequence[str], metric: str, name: str) -> Any:
    """Returns the parameter `name`, with a data frame's columns in the order of those of X.

    Columns with other names stay in their order, unless that contradicts a name that both have.
    """
    if not is_data_frame(table):
        return table
    if str(metric).lower() == "haversine":
        return select_columns(table, find_coordinate_columns(table))
    keys = get_column_keys(table)
    indices = match_keys(keys, expected_keys)
    expected_set = set(expected_keys)
    for index, expected in zip(indices, expected_keys, strict=False):
        if keys[index] != expected and keys[index] in expected_set and not keys[index].isdecimal():
            raise ValueError(f"{name} has the columns {keys}, but X has {list(expected_keys)}")
    return select_columns(table, indices)


def find_coordinate_columns(frame: Any) -> list[int]:
    """Returns the latitude and longitude columns, or all columns if the names do not tell."""
    keys = get_column_keys(frame)
    indices = _find_column_pair(keys, _COORDINATE_PATTERNS)
    if indices is None and len(keys) > 2:
        non_numeric = find_non_numeric_columns(frame)
        numeric_keys = ["" if index in non_numeric else key for index, key in enumerate(keys)]
        indices = _find_column_pair(numeric_keys, _COORDINATE_PATTERNS)
    return indices or list(range(len(keys)))


def find_edge_columns(frame: Any) -> list[int]:
    """Returns all columns, starting with the two endpoints if the names identify them."""
    keys = get_column_keys(frame)
    others = [index for index, key in enumerate(keys) if not _LENGTH_PATTERN.search(key)]
    endpoints = _find_column_pair(keys, _ENDPOINT_PATTERNS) or (others if len(others) == 2 else [])
    return endpoints + [index for index in range(len(keys)) if index not in endpoints]


def find_site_columns(frame: Any, site_keys: Sequence[str] | None) -> list[int]:
    """Returns the cost columns in the order of `site_keys`, or of the row names if that is None.

    The rows are named by the frame's only text column, or else by its index.
    """
    keys = get_column_keys(frame)
    indices = list(range(len(keys)))
    if site_keys is None or sorted(keys) != sorted(site_keys):
        _reject_key_columns(frame, keys)
    name_column = _find_name_column(frame)
    if name_column is not None:
        del keys[name_column], indices[name_column]
    if site_keys is None:
        is_square = frame.shape[0] == len(keys)
        site_keys = _get_row_keys(frame, name_column) if is_square else []
    return [indices[index] for index in match_keys(keys, site_keys)]


def find_named_columns(frame: Any, names: Sequence[str]) -> list[int] | None:
    """Returns the columns with `names`, or None if one is missing or repeated.

    The name of a list's element, such as embedding[0], stands for its column.
    """
    keys = get_column_keys(frame)
    counts = Counter(keys)
    column_names = (name if name in counts else re.sub(r"\[\d+]$", "", name) for name in names)
    unique_names = dict.fromkeys(column_names)
    if any(counts[name] != 1 for name in unique_names):
        return None
    index_by_key = {key: index for index, key in enumerate(keys)}
    return [index_by_key[name] for name in unique_names]


def get_row_names(frame: Any) -> list[str]:
    """Returns the values of a cost matrix's only text column, or [] if it has none."""
    name_column = _find_name_column(frame)
    return [] if name_column is None else _get_row_keys(frame, name_column)


def match_keys(keys: Sequence[str], expected_keys: Sequence[str]) -> list[int]:
    """Returns the permutation of `keys` that gives `expected_keys`, else the identity."""
    if list(keys) == list(expected_keys) or sorted(keys) != sorted(expected_keys):
        return list(range(len(keys)))
    index_by_key = {key: index for index, key in enumerate(keys)}
    if len(index_by_key) < len(keys):
        duplicate = next(key for index, key in enumerate(keys) if index_by_key[key] != index)
        raise ValueError(f"cannot match the columns by name, because {duplicate!r} is repeated")
    return [index_by_key[key] for key in expected_keys]


def _find_column_pair(keys: list[str], patterns: list[re.Pattern[str]]) -> list[int] | None:
    """Returns the column for each pattern, if each matches exactly one and they differ."""
    first, second = ([i for i, key in enumerate(keys) if p.search(key)] for p in patterns)
    return first + second if len(first) == len(second) == 1 and first != second else None


def _reject_key_columns(frame: Any, keys: list[str]) -> None:
    """Rejects a cost matrix whose column names show that some numbers are keys, and not costs."""
    if len(keys) == 3 and (pair := _find_column_pair(keys, _ENDPOINT_PATTERNS)):
        origin, destination = (keys[index] for index in pair)
        if len(set(get_column_values(frame, pair[0]))) < frame.shape[0]:
            raise ValueError(
                f"X is a long table of costs. Pivot it to one row for each {origin!r} and one "
                f"column for each {destination!r}"
            )
    if keys and _ROW_NAME_PATTERN.fullmatch(keys[0]):
        values = get_column_values(frame, 0)
        is_key = values.dtype.kind in "iu" and len(set(values)) == len(values)
        if is_key and keys[0] not in getattr(frame, "index", ()):
            raise ValueError(
                f"the column {keys[0]!r} of X seems to name the rows. Drop it or make it the "
                "index; if it has costs, convert it to floats"
            )


def _find_name_column(frame: Any) -> int | None:
    """Returns the only non-numeric column, if it holds text."""
    indices = find_non_numeric_columns(frame)
    if len(indices) == 1 and all(isinstance(v, str) for v in get_column_values(frame, indices[0])):
        return indices[0]
    return None


def _get_row_keys(frame: Any, name_column: int | None) -> list[str]:
    if name_column is not None:
        return list(get_column_values(frame, name_column))
    if not is_pandas_frame(frame):
        return []
    labels = list(frame.index)
    # The default index 0, 1, ... names no items if the diagonal is already zero: the rows are then
    # in the order of the columns, whatever their labels.
    is_default = labels == list(range(len(labels)))
    if is_default and not np.diagonal(convert_data_frame(frame, "X")).any():
        return []
    return [str(label) for label in labels]
