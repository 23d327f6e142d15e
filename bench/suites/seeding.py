"""Greedy k-means++ alone.

Every tool evaluates 2 + ln k candidates for each center, then labels the rows once. The objective
is that of the initial centers.
"""

import importlib
from collections.abc import Iterator
from typing import Any

from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..harness.worker import Task
from ..implementations.objectives import compute_sse_to_centers


def prepare_centrik(data: Input, k: int) -> Task:
    from centrik import KMeans

    values = data.load()
    return Task(
        lambda: KMeans(k, max_iter=0, effort="quick").fit(values),
        lambda model: compute_sse_to_centers(values, model.labels_, model.cluster_centers_),
    )


def prepare_peer(module: str, data: Input, k: int) -> Task:
    from sklearn.metrics import pairwise_distances_argmin

    select_centers, values = importlib.import_module(module).kmeans_plusplus, data.load()

    def run() -> tuple[Any, Any]:
        centers = select_centers(values, k, random_state=0)[0]
        return pairwise_distances_argmin(values, centers), centers

    return Task(run, lambda result: compute_sse_to_centers(values, *result))


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for name, k in ("fashion", 256), ("space", 256), ("embed", 1024):
        data = inputs.get_named(name)
        job = data, data.clamp_cluster_count(k)
        peers = [
            Implementation("scikit-learn", prepare_peer, "sklearn.cluster", *job),
            Implementation("oneDAL", prepare_peer, "onedal.cluster.kmeans_init", *job),
        ]
        yield Comparison(
            f"{name}-{k}",
            Implementation("centrik", prepare_centrik, *job),
            peers,
            peer_repeat_count=1,
        )
