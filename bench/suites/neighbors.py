"""Each row's nearest centers, exactly: the top 10, and the label alone.

The centers are those of a short k-means fit on the same rows. The objective is the sum of the
squared distances to the listed centers.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..datasets.generators import Rows
from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..harness.worker import Task
from ..implementations.objectives import compute_sse_to_centers

# The generator, row count, column count, k and neighbor count.
JOBS = [
    ("spectral", 50_000, 384, 2048, 10),
    ("spectral", 50_000, 384, 2048, 1),
    ("uniform", 50_000, 64, 2048, 10),
]


def fit_model(data: Input, k: int) -> Any:
    import centrik

    initial_centers = data.sample_initial_centers(k)
    return centrik.KMeans(k, init=initial_centers, max_iter=4).fit(data.load())


def sum_listed_squares(rows: Rows, centers: Rows, indices: Any) -> float:
    columns = np.reshape(indices, (len(rows), -1)).T
    return sum(compute_sse_to_centers(rows, labels, centers) for labels in columns)


def prepare_centrik(data: Input, k: int, count: int) -> Task:
    model, rows = fit_model(data, k), data.load()
    return Task(
        lambda: model.kneighbors(rows, count)[1] if count > 1 else model.predict(rows),
        partial(sum_listed_squares, rows, model.cluster_centers_),
    )


def prepare_faiss(data: Input, k: int, count: int) -> Task:
    import faiss

    centers, rows = fit_model(data, k).cluster_centers_, data.load()
    return Task(
        lambda: faiss.knn(rows, centers, count)[1], partial(sum_listed_squares, rows, centers)
    )


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for name, row_count, column_count, k, count in JOBS:
        data = inputs.get_generated(name, row_count, column_count)
        job = data, data.clamp_cluster_count(k), count
        yield Comparison(
            f"{name}-{k}-top{count}",
            Implementation("centrik", prepare_centrik, *job),
            [Implementation("FAISS", prepare_faiss, *job)],
            measure_compile_time=False,
        )
