"""Many independent problems in one library call."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, c_int64, c_void_p, cast
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._calls import Result, call_library, warn_caller
from ._data.arrays import Rows, convert_weights, wrap_matrix
from ._data.column_matching import align_columns, get_column_keys
from ._data.element_types import convert_to_array, select_float_type
from ._data.inputs import convert_input, is_graph
from ._data.row_matching import align_series
from ._data.sparse import SparseRows
from ._options import Options
from ._parameters import KMeansParameters

Problems = ArrayLike | Sequence[ArrayLike]


@dataclass(frozen=True)
class KMeansBatchResult:
    """The attributes of a fitted KMeans, each indexed by problem.

    Attributes
    ----------
    cluster_centers_ : problems x n_clusters x columns if X is an array. A problem with too few
        distinct rows repeats its last center. A list if X is one, or if n_clusters is a range.
    labels_ : problems x rows if X is an array, else a list. None with compute_labels=False.
    inertia_ : the objective of each problem. None with compute_labels=False.
    """

    cluster_centers_: NDArray[np.floating[Any]] | list[NDArray[np.floating[Any]]]
    labels_: NDArray[np.int32] | list[NDArray[np.int32]] | None
    inertia_: NDArray[np.float64] | None


def kmeans_batch(
    X: Problems,
    n_clusters: int | range = 8,
    *,
    sample_weight: Problems | None = None,
    **parameters: Any,
) -> KMeansBatchResult:
    """Runs k-means on each of many problems, with the result of a KMeans fit of it alone.

    Parameters
    ----------
    X : problems x rows x columns, with any strides, or a list of 2-D arrays.
    n_clusters, **parameters : those of KMeans. An `init` of centers has one table for each
        problem, and `init` cannot be a function.
    sample_weight : the weights of each problem's rows.
    """
    estimator = KMeansParameters(n_clusters, **parameters)
    if estimator.categorical is not None:
        raise ValueError("kmeans_batch does not take categorical; one-hot encode the columns")
    options = estimator._build_options()
    problems = convert_problems(X, estimator.metric)
    # Only a list can hold data frames, whose names and index the other arguments are matched to.
    tables = list(X) if isinstance(X, list | tuple) else [None] * len(problems)
    _set_init(options, estimator.init, estimator.metric, tables)
    if sample_weight is not None:
        weights = _concatenate_weights(sample_weight, tables, problems, estimator.metric)
        options.set_weights(weights, len(weights))
    results = solve_batch("centrik_kmeans_batch", estimator.device, problems, options)

    is_array = not isinstance(X, list | tuple)
    centers: Any = [
        result.view_centers().astype(select_float_type(rows.dtype))
        for result, rows in zip(results, problems, strict=True)
    ]
    if is_array and not options.last_k:
        centers = np.stack([table.take(range(options.k), 0, mode="clip") for table in centers])
    if options.centers_only:
        return KMeansBatchResult(centers, None, None)
    labels = [result.view_labels() for result in results]
    objectives = np.array([result.fields.objective for result in results])
    return KMeansBatchResult(centers, np.stack(labels) if is_array else labels, objectives)


def is_batch(value: Any) -> bool:
    """Whether `value` is a 3-D array or a list of 2-D ones."""
    if isinstance(value, list | tuple):
        return len(value) > 0 and np.ndim(value[0]) == 2
    return getattr(value, "ndim", None) == 3


def convert_problems(tables: Any, metric: str, name: str = "X") -> list[Rows | SparseRows]:
    """Returns the matrix of each problem. Copies only those that a single call would copy."""
    if not isinstance(tables, list | tuple):
        if not isinstance(tables, np.ndarray):
            tables = convert_to_array(tables, name)
        if tables.ndim != 3:
            raise ValueError(
                f"{name} must be problems x rows x columns or a list of 2-D arrays, but its shape "
                f"is {tables.shape}"
            )
    if len(tables) == 0:
        raise ValueError(f"{name} has no problems")
    problems: list[Rows | SparseRows] = []
    if type(tables) is np.ndarray and tables.flags.aligned:
        with _prefix_errors(problems):
            first_table = tables[0]
            if convert_input(first_table, metric).rows is first_table and not is_graph(metric):
                return list(tables)  # all have the type and strides of the first
    with _prefix_errors(problems):
        problems.extend(convert_input(table, metric).rows for table in tables)
    return problems


def solve_batch(
    function_name: str,
    device: str | int | None,
    problems: list[Rows | SparseRows],
    options: Options,
) -> list[Result]:
    """Calls a function that creates a centrik_result for each problem, and issues the warnings."""
    addresses = (c_void_p * len(problems))()
    inputs = _wrap_matrices(problems), c_int64(len(problems))
    results = [Result() for _ in problems]
    try:
        call_library(function_name, device, [], options, addresses, *inputs)
    finally:
        for result, address in zip(results, addresses, strict=True):
            if address:
                result.pointer.contents = _abi.Result.from_address(address)
    indices_by_message: dict[str, list[int]] = {}
    for index, result in enumerate(results):
        for message in result.list_warnings():
            indices_by_message.setdefault(message, []).append(index)
    for message, (first_index, *others) in indices_by_message.items():
        warn_caller(
            f"problem {first_index}{f' and {len(others)} more' if others else ''}: {message}"
        )
    return results


def _wrap_matrices(matrices: list[Rows | SparseRows]) -> Any:
    """Returns an array of centrik_matrix, which keeps `matrices` alive."""
    array: Any = (_abi.Matrix * len(matrices))(*map(wrap_matrix, matrices))
    array.matrices = matrices
    return array


def _set_init(options: Options, init: Any, metric: str, tables: list[Any]) -> None:
    problem_count = len(tables)
    if callable(init):
        raise TypeError("kmeans_batch does not take a function as init; pass its centers")
    if isinstance(init, str) or (not is_batch(init) and np.ndim(init) <= 1):
        options.set_init(init)
        return
    if not is_batch(init) or len(init) != problem_count:
        found = f"{len(init)} tables" if is_batch(init) else f"the shape {np.shape(init)}"
        raise ValueError(
            f"init must have a table of centers for each of {problem_count} problems, got {found}"
        )
    if isinstance(init, list | tuple):
        aligned: list[Any] = []
        with _prefix_errors(aligned):
            aligned.extend(
                align_columns(centers, get_column_keys(table), metric, "init")
                for centers, table in zip(init, tables, strict=True)
            )
        init = aligned
    matrices = _wrap_matrices(convert_problems(init, metric, "init"))
    options.init_centers = cast(matrices, POINTER(_abi.Matrix))


def _concatenate_weights(
    weights: Any, tables: list[Any], problems: list[Rows | SparseRows], metric: str
) -> NDArray[np.float64]:
    if not hasattr(weights, "__len__") or len(weights) != len(problems):
        raise ValueError(f"sample_weight must have an entry for each of {len(problems)} problems")
    arrays: list[NDArray[np.float64]] = []
    with _prefix_errors(arrays):
        for values, table, rows in zip(weights, tables, problems, strict=True):
            aligned = align_series(values, table, metric, len(rows), "sample_weight")
            arrays.append(convert_weights(aligned, len(rows)))
    return np.concatenate(arrays)


@contextmanager
def _prefix_errors(converted: list[Any]) -> Iterator[None]:
    """Names the problem after those in `converted` in the message of an error."""
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"problem {len(converted)}: {error}") from error
