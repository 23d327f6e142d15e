"""Interruptible library calls and their results. ctypes releases the GIL during each call."""

import sys
import warnings
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_double, sizeof, string_at
from functools import cached_property
from itertools import takewhile
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _abi
from ._abi import library
from ._contexts import acquire_context, check_status
from ._data.arrays import Rows, wrap_matrix
from ._data.named_nodes import insert_node_names
from ._data.sparse import SparseRows
from ._options import Frame, Options
from ._progress import PROGRESS_CALLBACK, ProgressBar, poll_progress


class ClusteringWarning(UserWarning):
    """The result is valid, but perhaps not the expected one: fewer clusters, for example."""


class Result:
    """Owns a centrik_result, which lives as long as any array that views it."""

    def __init__(self) -> None:
        self.pointer = POINTER(_abi.Result)()

    def __del__(self, free: Any = library.centrik_result_free) -> None:
        if self.pointer:
            free(self.pointer)

    @cached_property
    def fields(self) -> _abi.Result:
        return self.pointer.contents

    def get_objective(self) -> float:
        """Returns NaN if the call failed or labelled no rows."""
        return float(self.fields.objective) if self.pointer and self.fields.labels else np.nan

    def list_warnings(self) -> list[str]:
        return [text.decode(errors="replace") for text in takewhile(bool, self.fields.warnings)]

    def view_labels(self) -> NDArray[np.int32]:
        return self._view_array(self.fields.labels, np.int32, self.fields.rows)

    def view_neighbors(self) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        """Returns the distances and the labels of each row's nearest centers."""
        shape = self.fields.rows, self.fields.neighbor_count
        return (
            self._view_array(self.fields.neighbor_distances, np.float64, *shape),
            self._view_array(self.fields.neighbor_labels, np.int32, *shape),
        )

    def view_centers(self) -> NDArray[np.float64]:
        return self._view_array(self.fields.centers, np.float64, self.fields.k, self.fields.columns)

    def copy_center_rows(self) -> NDArray[np.int64]:
        return self._view_array(self.fields.center_rows, np.int64, self.fields.k).copy()

    def copy_loads(self) -> NDArray[np.float64]:
        """Returns each cluster's total demand; without demands, its row count."""
        if self.fields.loads:
            return self._view_array(self.fields.loads, np.float64, self.fields.k).copy()
        return self._view_array(self.fields.sizes, np.int64, self.fields.k).astype(np.float64)

    def copy_frame(self) -> Frame:
        return copy_frame(self.fields.frame, self.fields.columns)

    def _view_array(self, address: int, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        return view_memory(address, dtype, shape, self)


def copy_frame(frame: _abi.Frame, column_count: int) -> Frame:
    shift, scale = (
        np.frombuffer(string_at(address, column_count * sizeof(c_double)))
        for address in (frame.shift, frame.scale)
    )
    return Frame(frame.precision, shift, scale)


def view_memory(
    address: int, dtype: DTypeLike, shape: tuple[int, ...], owner: object
) -> NDArray[Any]:
    """Returns a contiguous array at `address`, which keeps `owner` alive."""
    interface = {"data": (address, False), "typestr": np.dtype(dtype).str, "shape": shape}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def call_library(
    function_name: str,
    device: str | int | None,
    matrices: Sequence[Rows | SparseRows],
    options: Options,
    output: Any,
    *extra_inputs: Any,
    get_objective: Callable[[], float] = lambda: np.nan,
) -> None:
    """Calls `function_name(context, *matrices, *extra_inputs, options, output)`.

    `get_objective` supplies the last line of the progress bar, if `options` has one shown.
    An exception in a signal handler, such as KeyboardInterrupt, cancels the call and is re-raised.
    """
    inputs = [*(byref(wrap_matrix(matrix)) for matrix in matrices), *extra_inputs]
    exceptions: list[BaseException] = []
    bar = ProgressBar() if options.shows_progress else None
    poller = poll_progress(exceptions, bar)
    next(poller)
    options.progress, options.progress_user = PROGRESS_CALLBACK, id(poller)
    with acquire_context(device) as context:
        status = getattr(library, function_name)(context, *inputs, byref(options), output)
        if bar:
            bar.finish(status == _abi.Status.OK, get_objective())
        if exceptions:
            raise exceptions.pop()
        try:
            check_status(context, status)
        except ValueError as error:
            error.args = (insert_node_names(str(error), options.node_names),)
            raise


def create_result(
    function_name: str,
    device: str | int | None,
    matrices: Sequence[Rows | SparseRows],
    options: Options,
    *extra_inputs: Any,
) -> Result:
    """Calls a function that creates a centrik_result. The caller issues its warnings."""
    result = Result()
    output = byref(result.pointer)
    call_library(
        function_name,
        device,
        matrices,
        options,
        output,
        *extra_inputs,
        get_objective=result.get_objective,
    )
    return result


def compute_result(
    function_name: str,
    device: str | int | None,
    matrices: Sequence[Rows | SparseRows],
    options: Options,
    *extra_inputs: Any,
) -> Result:
    """Calls a function that creates a centrik_result, and issues the result's warnings."""
    result = create_result(function_name, device, matrices, options, *extra_inputs)
    for message in result.list_warnings():
        warn_caller(message)
    return result


def warn_caller(message: str, category: type[Warning] = ClusteringWarning) -> None:
    """Issues a warning at the innermost caller outside this package and scikit-learn."""
    frame, stacklevel = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("centrik.", "sklearn.")):
        frame, stacklevel = frame.f_back, stacklevel + 1
    warnings.warn(message, category, stacklevel=stacklevel)
