"""Matches a pandas Series with one value for each row of X to those rows, by its index."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from .column_matching import get_row_names
from .data_frames import is_data_frame, is_pandas_frame
from .inputs import has_site_centers, is_graph


def align_series(
    values: Any, table: Any, metric: str, row_count: int, name: str, node_names: Sequence[str] = ()
) -> Any:
    """Returns `values` in the order of the rows of `table`; `name` is the parameter, for errors.

    Identical sequences of keys match by position, repeats included. So does a default index that
    lacks a key of the rows. Otherwise a missing, extra or repeated key raises ValueError.
    """
    if not hasattr(values, "iloc") or is_data_frame(values):
        return values
    has_index = is_pandas_frame(table) and not is_graph(metric)
    row_names = list(node_names) or _get_row_names(table, metric, row_count)
    if not row_names and (not has_index or values.index.equals(table.index)):
        return values
    keys = _format_keys(values.index)
    row_keys = _format_keys(table.index) if has_index else []
    if row_names and (set(keys) == set(row_names) or set(keys) != set(row_keys)):
        row_keys = row_names
    if keys == row_keys or (_is_default_index(keys) and not set(row_keys) <= set(keys)):
        return values
    _check_keys(keys, row_keys, name)
    position_by_key = {key: position for position, key in enumerate(keys)}
    return values.iloc[[position_by_key[key] for key in row_keys]]


def _get_row_names(table: Any, metric: str, row_count: int) -> list[str]:
    """Returns a graph's node numbers, a cost matrix's text column, or []."""
    if is_graph(metric):
        return _format_keys(range(row_count))
    return get_row_names(table) if has_site_centers(metric) and is_data_frame(table) else []


def _format_keys(index: Any) -> list[str]:
    """Formats 7, 7.0 and "7" alike."""
    return [str(int(key) if isinstance(key, float) and key.is_integer() else key) for key in index]


def _is_default_index(keys: list[str]) -> bool:
    return all(key == str(position) for position, key in enumerate(keys))


def _check_keys(keys: list[str], row_keys: list[str], name: str) -> None:
    counts, row_counts = Counter(keys), Counter(row_keys)
    problems = {
        "has no value for the row": [key for key in row_counts if key not in counts],
        "has a value for the unknown row": [key for key in counts if key not in row_counts],
        "cannot be matched to the repeated key": [
            key for key in counts if max(counts[key], row_counts[key]) > 1
        ],
    }
    for problem, affected_keys in problems.items():
        if affected_keys:
            raise ValueError(
                f"{name} is matched to X by its index, and {problem} {affected_keys[0]!r}. "
                f"Pass {name}.to_numpy() to match by position"
            )
