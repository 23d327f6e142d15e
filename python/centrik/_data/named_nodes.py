"""Graphs whose nodes are named by text. They are numbered as the command numbers them."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .data_frames import get_column_values, is_data_frame

_INTEGER_PATTERN = re.compile(r"[-+]?\d+")


def are_integer_names(names: Sequence[str]) -> bool:
    return all(map(_INTEGER_PATTERN.fullmatch, names))


def convert_named_edges(
    table: Any, has_numeric_names: bool = False
) -> tuple[NDArray[np.float64], list[str]] | None:
    """Returns the edges with numbered nodes and each node's name, or None if no node is text.

    `table` has the columns from, to and length, in that order. With has_numeric_names, a number is
    a node's name too.
    """
    is_array = isinstance(table, np.ndarray)
    columns = _split_columns(table.astype(object) if has_numeric_names and is_array else table)
    if has_numeric_names:
        columns[:2] = [np.array(list(map(_format_node, ends)), object) for ends in columns[:2]]
    if not any(isinstance(column[0], str) for column in columns[:2]):
        return None
    endpoints = np.column_stack([column.astype(object) for column in columns[:2]]).ravel().tolist()
    # The keys are in order of first appearance.
    names = list(dict.fromkeys(endpoints))
    if invalid := [name for name in names if not isinstance(name, str)]:
        raise ValueError(
            f"the nodes of X must be all text or all numbers, but one is {invalid[0]!r}"
        )
    if are_integer_names(names):
        names.sort(key=int)
    edges = np.empty((len(columns[2]), 3))
    edges[:, :2] = find_nodes(endpoints, names, "X").reshape(-1, 2)
    edges[:, 2] = columns[2]
    return edges, names


def find_nodes(nodes: Any, node_names: Sequence[str], name: str) -> NDArray[np.int64]:
    """Returns the index of each of `nodes` in node_names; `name` is the parameter, for errors."""
    index_by_name = {node: index for index, node in enumerate(node_names)}
    try:
        return np.fromiter(map(index_by_name.__getitem__, nodes), np.int64)
    except KeyError as error:
        raise ValueError(
            f"{name} has the node {error.args[0]!r}, which is in no edge of X"
        ) from None


def resolve_nodes(nodes: Any, node_names: Sequence[str], name: str) -> Any:
    """Returns the parameter `name` as indices. With named nodes, it must have names."""
    if nodes is None or not node_names:
        return nodes
    nodes = sorted(nodes, key=str) if isinstance(nodes, set | frozenset) else nodes
    return find_nodes(map(str, np.atleast_1d(np.asarray(nodes, object))), node_names, name)


def insert_node_names(message: str, node_names: Sequence[str]) -> str:
    """Replaces the index in each "node 7" of a library's message with that node's name."""
    if not node_names:
        return message
    return re.sub(r"(?<=node )\d+", lambda match: repr(node_names[int(match[0])]), message)


def _format_node(node: Any) -> Any:
    """Returns the name of an integer, and any other value unchanged."""
    is_whole_float = isinstance(node, float | np.floating) and float(node).is_integer()
    return str(int(node)) if is_whole_float or isinstance(node, Integral) else node


def _split_columns(table: Any) -> list[NDArray[Any]]:
    """Returns three non-empty columns, or [] if `table` is numeric or has another shape."""
    if not is_data_frame(table):
        is_text_array = isinstance(table, np.ndarray) and table.dtype.kind in "OU"
        if not is_text_array and not isinstance(table, list | tuple):
            return []
        table = np.asarray(table, object)
    if len(table.shape) != 2 or table.shape[0] == 0 or table.shape[1] != 3:
        return []
    return [get_column_values(table, i) for i in range(3)] if is_data_frame(table) else [*table.T]
