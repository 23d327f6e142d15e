"""The argument X under each metric: feature rows, a cost matrix, or the edges of a graph."""

from collections.abc import Sequence
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._abi import MAX_SEARCHED_NODES
from .arrays import Rows, convert_rows, convert_sparse
from .column_matching import find_coordinate_columns, find_edge_columns, find_site_columns
from .data_frames import get_column_labels, is_data_frame, list_feature_labels, select_columns
from .element_types import widen_to_floats
from .encoding import Encoding, apply_encoding, fit_encoding
from .interchange import import_table
from .named_nodes import convert_named_edges
from .sparse import SparseRows, is_sparse


class Input(NamedTuple):
    """X as the library reads it. `column_labels` describes `rows`, and is empty for an array."""

    rows: Rows | SparseRows
    column_labels: list[Any]
    is_reordered: bool = False  # whether matching by name changed the order of the columns
    frame: Any = None  # the data frame that `rows` has the values of
    encoding: Encoding | None = None  # if set, `column_labels` describes the table, not `rows`
    node_names: Sequence[str] = ()  # of a graph whose nodes are text

    @property
    def column_keys(self) -> list[str]:
        return [str(label) for label in self.column_labels]


def has_site_centers(metric: str) -> bool:
    """Whether centers are site indices and not coordinates."""
    return str(metric).lower() in ("precomputed", "graph")


def is_graph(metric: str) -> bool:
    return str(metric).lower() == "graph"


def is_gower(metric: str) -> bool:
    return str(metric).lower() == "gower"


def has_matched_columns(metric: str) -> bool:
    """Whether a data frame's columns are matched by name, and not read in their order."""
    return has_site_centers(metric) or str(metric).lower() == "haversine"


def convert_input(
    table: ArrayLike,
    metric: str,
    site_keys: Sequence[str] | None = None,
    has_numeric_names: bool = False,
) -> Input:
    """Returns `table` as the matrix that the library expects under `metric`.

    A data frame's columns are matched by name where their order has a meaning. `site_keys` is the
    order of a cost matrix's columns in an earlier fit; None takes the order of its rows. With
    has_numeric_names, the numbers in a graph's edges name its nodes, and are not their indices.
    """
    if is_sparse(table):
        return Input(convert_sparse(table), [])
    table = import_table(table)
    if is_graph(metric) and (named_graph := _convert_named_graph(table, has_numeric_names)):
        return named_graph
    if is_data_frame(table):
        indices = _find_columns(table, metric, site_keys)
        frame = select_columns(table, indices)
        rows = convert_rows(frame)
        labels = list_feature_labels(frame, rows.shape[1])
        data = Input(rows, labels, indices != sorted(indices), frame)
    elif has_site_centers(metric) and not is_graph(metric) and np.ndim(table) == 1:
        data = Input(_convert_condensed(table), [])
    else:
        data = Input(convert_rows(table), [])
    if is_graph(metric):
        edges = widen_to_floats(np.asarray(data.rows))
        _check_node_numbering(edges)
        return data._replace(rows=edges)
    return data


def convert_mixed_input(table: Any, metric: str, categorical: Any) -> Input:
    """As `convert_input`, and encodes the `categorical` columns; under "gower", text ones too."""
    if categorical is None and not is_gower(metric):
        return convert_input(table, metric)
    if has_matched_columns(metric):
        raise ValueError(f"categorical does not apply to metric={metric!r}")
    if is_sparse(table):
        raise ValueError("sparse rows support neither categorical nor metric='gower'")
    table = import_table(table)
    rows, encoding = fit_encoding(table, categorical, is_gower(metric))
    return _create_encoded_input(table, rows, encoding)


def convert_encoded_input(table: ArrayLike, encoding: Encoding) -> Input:
    """Returns `table` in the encoding of an earlier fit."""
    if is_sparse(table):
        raise ValueError("sparse rows do not support a model that has categorical columns")
    table = import_table(table)
    return _create_encoded_input(table, apply_encoding(table, encoding), encoding)


def _create_encoded_input(table: Any, rows: Rows, encoding: Encoding | None) -> Input:
    frame = table if is_data_frame(table) else None
    return Input(rows, get_column_labels(table), frame=frame, encoding=encoding)


def get_input_shape(rows: Rows | SparseRows, metric: str) -> tuple[int, int]:
    """Returns the number of rows that get a label, and the number of features or sites.

    The C API takes weights, labels and output buffers without their lengths, so the row count is
    needed before the call. The library rejects invalid edges and condensed lengths.
    """
    if isinstance(rows, SparseRows):
        return rows.shape
    if is_graph(metric):
        endpoints = rows[:, :2]
        node_count = int(endpoints.max(initial=-1, where=np.abs(endpoints) < 2**31)) + 1
        return node_count, node_count
    if has_site_centers(metric) and rows.shape[1] == 1 and len(rows) > 1:
        site_count = isqrt(2 * len(rows)) + 1
        return site_count, site_count
    return len(rows), rows.shape[1]


def _convert_named_graph(table: Any, has_numeric_names: bool) -> Input | None:
    if is_data_frame(table):
        table = select_columns(table, find_edge_columns(table))
    named = convert_named_edges(table, has_numeric_names)
    return Input(named[0], get_column_labels(table), node_names=named[1]) if named else None


def _find_columns(frame: Any, metric: str, site_keys: Sequence[str] | None) -> list[int]:
    match str(metric).lower():
        case "haversine":
            return find_coordinate_columns(frame)
        case "graph":
            return find_edge_columns(frame)
        case "precomputed":
            return find_site_columns(frame, site_keys)
    return list(range(frame.shape[1]))


def _check_node_numbering(edges: Rows) -> None:
    """Rejects a gap in the numbering: it would be an isolated node, which needs a center."""
    endpoints = edges[:, :2]
    is_valid = (
        (endpoints >= 0) & (endpoints < MAX_SEARCHED_NODES) & (endpoints == np.floor(endpoints))
    )
    if edges.shape[1] != 3 or not is_valid.all():
        return  # the library reports the invalid shape or endpoint
    degrees = np.bincount(endpoints.astype(np.intp).ravel())
    if not degrees.all():
        missing = degrees.argmin()
        raise ValueError(
            f"node {missing} is in no edge of X, but the highest node is {len(degrees) - 1}. "
            "Number the nodes from 0 without gaps, convert them to text to use them as names, or "
            f"add the edge ({missing}, {missing}, 0) to declare an isolated node"
        )


def _convert_condensed(entries: ArrayLike) -> Rows:
    """Returns one column, or a 2 x 2 matrix for one entry: the library reads 1 x 1 as square."""
    costs = convert_rows(np.reshape(entries, (-1, 1)))
    return np.where(np.eye(2), 0, widen_to_floats(costs)) if len(costs) == 1 else costs
