"""Python's `fit` against the C call inside it, for each kind of input.

Both are timed in the same call, because the variation between runs exceeds their difference.
"""

import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any
from unittest.mock import patch

import numpy as np

from ..datasets.generators import Rows
from ..datasets.inputs import Input, InputFactory
from ..harness.report import format_duration
from ..harness.runner import ReportRow, Runner

SMALL_FIT_COUNT = 100  # for each repeat


class DLPackTensor:
    def __init__(self, rows: Rows) -> None:
        self.__dlpack_device__ = rows.__dlpack_device__
        self._rows = rows

    def __dlpack__(self, **arguments: Any) -> Any:
        return self._rows.__dlpack__(**arguments)


def create_table(rows: Rows, kind: str) -> Any:
    if kind in ("array", "dlpack"):
        return rows if kind == "array" else DLPackTensor(rows)
    if kind == "sparse":
        return import_module("scipy.sparse").csr_array(rows)
    if kind == "lists":
        pyarrow = import_module("pyarrow")
        return pyarrow.table(
            {"e": pyarrow.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])}
        )
    columns = {f"x{index}": column for index, column in enumerate(np.ascontiguousarray(rows.T))}
    module = import_module(kind)
    return module.table(columns) if kind == "pyarrow" else module.DataFrame(columns)


def time_python_and_c(data: Input, k: int, kind: str, fit_count: int) -> list[tuple[float, float]]:
    """Returns the seconds of each fit, after one that compiles the kernels."""
    from centrik import KMeans
    from centrik._abi import library

    kmeans, table = library.centrik_kmeans, create_table(data.load(), kind)
    python_times, c_times = [], []

    def time_kmeans(*arguments: Any) -> Any:
        start = time.perf_counter()
        status = kmeans(*arguments)
        c_times.append(time.perf_counter() - start)
        return status

    with patch.object(library, "centrik_kmeans", time_kmeans):
        for _ in range(fit_count + 1):
            start = time.perf_counter()
            KMeans(k, init="random", max_iter=20, tol=0, effort="quick").fit(table)
            python_times.append(time.perf_counter() - start)
    return list(zip(python_times, c_times, strict=True))[1:]


@dataclass
class OverheadBenchmark:
    name: str
    data: Input
    k: int
    kind: str
    fit_count: int = 1

    def measure(self, runner: Runner) -> ReportRow:
        runs = runner.get_worker("centrik").call(
            time_python_and_c, self.data, self.k, self.kind, self.fit_count * runner.repeat_count
        )
        c_seconds = statistics.median(c for _, c in runs)
        added_seconds = statistics.median(python - c for python, c in runs)
        return {
            "C": format_duration(c_seconds),
            "Python adds": format_duration(added_seconds),
            "Overhead": f"{added_seconds / c_seconds:.1%}",
        }


def create_benchmarks(inputs: InputFactory) -> Iterator[OverheadBenchmark]:
    """`lists` is an Arrow column of embeddings. The data frames have a column for each feature."""
    frame_kinds = "pandas", "polars", "pyarrow"
    for name, k, kinds in [
        ("census", 8, ("array", "pandas")),
        ("space", 256, ("array", *frame_kinds)),
        ("fashion", 256, ("array", "dlpack", "lists", "sparse", "pyarrow")),
    ]:
        data = inputs.get_named(name)
        for kind in kinds:
            yield OverheadBenchmark(f"{name}-{k}-{kind}", data, data.clamp_cluster_count(k), kind)
    data = inputs.get_generated("space", 150, 3)
    for kind in "array", *frame_kinds:
        yield OverheadBenchmark(f"small-{kind}", data, 3, kind, SMALL_FIT_COUNT)
