"""Categories as the library takes them: codes under Gower's distance, else one-hot columns.

Categories are named and ordered as the command does it, so that both read each other's models.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Rows, convert_rows
from .data_frames import (
    find_non_numeric_columns,
    get_column_labels,
    is_data_frame,
    list_columns,
    select_columns,
)
from .element_types import widen_to_floats

_MAX_ONE_HOT_CATEGORIES = 4096
_INTEGER_PATTERN = re.compile(r"[-+]?\d{1,18}")
_INTEGRAL_DECIMAL_PATTERN = re.compile(r"[-+]?\d{1,15}\.0*")
_NUMBER_PATTERN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_MAX_NUMERIC_CATEGORY = 1e15  # above it, different integers may round to the same float
_NUMBER_TYPES = Real, Decimal, np.bool_


class Encoding(NamedTuple):
    """How the columns of a table become those of the matrix that is clustered."""

    dictionaries: list[list[str] | None]  # the categories of each column; None for numbers
    is_one_hot: bool
    means: NDArray[np.float64] | None = None  # a model's: they replace missing encoded values

    def split_columns(self, rows: Rows) -> list[Rows]:
        """Returns a view of the encoded columns of each column."""
        return np.split(rows, np.cumsum(self.list_widths())[:-1], axis=1)

    def list_widths(self) -> list[int]:
        return [len(names) if self.is_one_hot and names else 1 for names in self.dictionaries]

    def decode_rows(self, rows: Rows) -> NDArray[np.object_]:
        """Returns the table that `rows` encode. One-hot columns give their largest category."""
        table = np.empty((len(rows), len(self.dictionaries)), object)
        for index, values in enumerate(self.split_columns(rows)):
            names = self.dictionaries[index]
            codes = values[:, 0]
            if self.is_one_hot and names:
                codes = np.where(values.any(1), values.argmax(1), -1)
            if names is not None:
                codes = np.where((codes >= 0) & (codes < len(names)), codes, -1).astype(np.intp)
            table[:, index] = codes if names is None else np.array([*names, None], object)[codes]
        return table


class _Factors(NamedTuple):
    """A column as indices of its distinct values. Index -1 and the value None are missing."""

    indices: NDArray[np.intp]
    values: list[Any]

    def map_values(self, numbers: Sequence[float]) -> NDArray[np.float64]:
        return np.array([*numbers, np.nan], np.float64)[self.indices]


def fit_encoding(table: Any, categorical: Any, is_gower: bool) -> tuple[Rows, Encoding | None]:
    """Returns the encoded rows of `table`, and None for their encoding if all are numeric."""
    table = _convert_table(table)
    listed = _find_listed_columns(table, categorical)
    factors = _factorize_columns(table, listed)
    dictionaries: list[list[str] | None] = [None] * table.shape[1]
    for index, column in factors.items():
        if index in listed or (is_gower and _has_categories(table, index, column)):
            names = dictionaries[index] = _list_categories(column)
            if not is_gower and not 0 < len(names) <= _MAX_ONE_HOT_CATEGORIES:
                raise ValueError(
                    f"{_describe_column(table, index)} has {len(names)} categories, but one-hot "
                    f"encoding takes from 1 to {_MAX_ONE_HOT_CATEGORIES}"
                )
    encoding = Encoding(dictionaries, is_one_hot=not is_gower)
    rows = _encode_columns(table, factors, encoding) if factors else convert_rows(table)
    return rows, None if dictionaries.count(None) == len(dictionaries) else encoding


def apply_encoding(table: Any, encoding: Encoding, extends: bool = False) -> Rows:
    """Returns the encoded rows of `table`. An unseen category differs from every other.

    With `extends`, it is appended to its dictionary, unless that is one-hot encoded.
    """
    table = _convert_table(table)
    if table.shape[1] != len(encoding.dictionaries):
        raise ValueError(
            f"X has {table.shape[1]} features, but the fit had {len(encoding.dictionaries)}"
        )
    indices = [index for index, names in enumerate(encoding.dictionaries) if names is not None]
    factors = _factorize_columns(table, indices)
    for index, names in enumerate(encoding.dictionaries):
        if extends and names is not None and not encoding.is_one_hot:
            found = _list_categories(factors[index])
            codes = _locate_categories(names, found)
            names += [name for name, code in zip(found, codes, strict=True) if code is None]
    return _encode_columns(table, factors, encoding)


def _convert_table(table: Any) -> Any:
    """Returns a data frame or a 2-D array."""
    if is_data_frame(table):
        return table
    if isinstance(table, list | tuple):
        table = np.array(table, object)
    is_plain = type(table) is np.ndarray and table.ndim == 2 and table.dtype.kind in "OUSbiu"
    return table if is_plain else convert_rows(table)


def _find_listed_columns(table: Any, categorical: Any) -> list[int]:
    """`categorical` is a label, an index, a list of those, or a mask. A label takes precedence."""
    if categorical is None:
        return []
    keys = [categorical] if isinstance(categorical, str | Integral) else list(categorical)
    labels, column_count = get_column_labels(table), table.shape[1]
    if keys and all(isinstance(key, bool | np.bool_) for key in keys):
        if len(keys) != column_count:
            raise ValueError(f"categorical is a mask of {len(keys)} columns; X has {column_count}")
        return [index for index, is_listed in enumerate(keys) if is_listed]
    for key in keys:
        if key not in labels and not (isinstance(key, Integral) and 0 <= int(key) < column_count):
            raise ValueError(f"categorical has {key!r}, which is no label or index of X's columns")
    indices = [index for index, label in enumerate(labels) if label in keys]
    return indices + [int(key) for key in keys if key not in labels]


def _factorize_columns(table: Any, indices: list[int]) -> dict[int, _Factors]:
    """Factorizes the columns at `indices`, and every other one whose type is not numeric."""
    if is_data_frame(table):
        columns, others = list_columns(table), find_non_numeric_columns(table)
    else:
        columns = list(table.T)
        others = list(range(len(columns))) if table.dtype.kind in "OUS" else []
    factors = {}
    for index in sorted({*indices, *others}):
        try:
            factors[index] = _factorize(columns[index])
        except (TypeError, NotImplementedError) as error:
            raise ValueError(f"{_describe_column(table, index)} has nested values") from error
    return factors


def _factorize(column: Any) -> _Factors:
    """A float32 value becomes the float64 of its shortest spelling, which a text file has."""
    factors = _find_distinct_values(column)
    if _get_type_name(column).lower() not in ("float32", "float", "float[pyarrow]"):
        return factors
    values = [None if value is None else float(str(np.float32(value))) for value in factors.values]
    return factors._replace(values=values)


def _get_type_name(column: Any) -> str:
    return str(column.type if hasattr(type(column), "type") else column.dtype)


def _find_distinct_values(column: Any) -> _Factors:
    if hasattr(column, "factorize"):
        indices, distinct = column.factorize()
        return _Factors(indices, distinct.tolist())
    convert = (
        getattr(column, "to_pylist", None) or getattr(column, "to_list", None) or column.tolist
    )
    index_by_value: dict[Any, int] = {}
    indices = [index_by_value.setdefault(value, len(index_by_value)) for value in convert()]
    values = [None if _is_missing(value) else value for value in index_by_value]
    return _Factors(np.array(indices, np.intp), values)


def _is_missing(value: Any) -> bool:
    """pandas' NA compares to itself as NA, which has no truth value."""
    return type(value).__name__ == "NAType" or bool(value != value)


def _has_only(column: _Factors, types: Any) -> bool:
    return all(value is None or isinstance(value, types) for value in column.values)


def _has_categories(table: Any, index: int, column: _Factors) -> bool:
    """Whether a column has text or a categorical type. Dates and durations are neither."""
    if not _has_only(column, _NUMBER_TYPES):
        return _has_only(column, (str, bytes, *_NUMBER_TYPES)) or _has_category_type(table, index)
    return _has_category_type(table, index)


def _has_category_type(table: Any, index: int) -> bool:
    if not is_data_frame(table):
        return False
    column = list_columns(select_columns(table, [index]))[0]
    return _get_type_name(column).startswith(("category", "dictionary"))


def _name_category(value: Any) -> str:
    """Spells 7.0 as 7, True as true and midnight as its date, without enclosing spaces."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, float | np.floating) and abs(float(value)) < 1e18 and value % 1 == 0:
        value = int(value)
    name = str(value).strip(" \t")
    if isinstance(value, datetime):
        return name.removesuffix(" 00:00:00")
    if _INTEGRAL_DECIMAL_PATTERN.fullmatch(name):
        return str(int(float(name)))
    return name.lower() if name.lower() in ("true", "false") else name


def _list_categories(column: _Factors) -> list[str]:
    """Returns the names: ascending if all are integers, else in order of first appearance."""
    names = list(dict.fromkeys(_name_category(v) for v in column.values if v is not None))
    return sorted(names, key=int) if all(map(_INTEGER_PATTERN.fullmatch, names)) else names


def _normalize_number(name: str) -> str | float:
    """Returns the value of a number, and any other name unchanged."""
    is_number = _NUMBER_PATTERN.fullmatch(name) and abs(float(name)) < _MAX_NUMERIC_CATEGORY
    return float(name) if is_number else name


def _locate_categories(names: list[str], requested: list[str]) -> list[int | None]:
    """Returns the index in `names` of each requested name, or None if it is absent.

    A number also matches the only one of the same value, as a typed column does not keep the
    spelling of 1.50 or 00123.
    """
    code_by_name = {_name_category(name): code for code, name in enumerate(names)}
    if all(name in code_by_name for name in requested):
        return [code_by_name[name] for name in requested]
    code_by_value: dict[str | float, int | None] = {}
    for code, value in enumerate(map(_normalize_number, names)):
        code_by_value[value] = None if value in code_by_value else code
    return [code_by_name.get(n, code_by_value.get(_normalize_number(n))) for n in requested]


def _convert_codes(column: _Factors, names: list[str]) -> NDArray[np.float64]:
    """Each category that `names` lacks gets a code of its own, past their end."""
    indices = [index for index, value in enumerate(column.values) if value is not None]
    found = _locate_categories(names, [_name_category(column.values[index]) for index in indices])
    codes = [np.nan] * len(column.values)
    for index, code in zip(indices, found, strict=True):
        codes[index] = len(names) + index if code is None else code
    return column.map_values(codes)


def _encode_columns(table: Any, factors: dict[int, _Factors], encoding: Encoding) -> Rows:
    rows = np.empty((table.shape[0], sum(encoding.list_widths())))
    targets = encoding.split_columns(rows)
    if numeric := [index for index in range(table.shape[1]) if index not in factors]:
        subset = select_columns(table, numeric) if is_data_frame(table) else table[:, numeric]
        for index, values in zip(numeric, widen_to_floats(convert_rows(subset)).T, strict=True):
            targets[index][:, 0] = values
    for index, column in factors.items():
        names, target = encoding.dictionaries[index], targets[index]
        if names is not None:
            codes = _convert_codes(column, names)[:, None]
            target[:] = codes == np.arange(len(names)) if encoding.is_one_hot else codes
            target[np.isnan(codes[:, 0])] = np.nan
        elif _has_only(column, _NUMBER_TYPES):
            target[:, 0] = column.map_values([np.nan if v is None else v for v in column.values])
        else:
            raise ValueError(
                f"{_describe_column(table, index)} is not numeric; convert it, or list it in "
                "categorical"
            )
    if encoding.means is not None:
        np.copyto(rows, encoding.means, where=np.isnan(rows))
    for index, target in enumerate(targets if encoding.is_one_hot else []):
        if np.isnan(target[:, 0]).any():
            raise ValueError(
                f"{_describe_column(table, index)} has a missing value (NaN) in row "
                f"{np.isnan(target[:, 0]).argmax()}; fill it, or use metric='gower'"
            )
    return rows


def _describe_column(table: Any, index: int) -> str:
    return f"the column {get_column_labels(table)[index] if is_data_frame(table) else index!r}"
