"""k-means with equal sizes.

k-means-constrained gets one initialization. `centrik, no bounds` is the default fit of the same
rows; on `embed1000000` the target is at most 3 times its time.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...datasets.inputs import Input, InputFactory
from ...harness.comparison import Comparison, Implementation
from ...harness.worker import Task
from ...implementations.objectives import compute_sse


def create_task(model: Any, data: Input, is_balanced: bool) -> Task:
    values = data.load()

    def compute_objective(fitted: Any) -> float:
        if is_balanced and np.ptp(np.bincount(fitted.labels_, minlength=fitted.n_clusters)) > 1:
            raise ValueError("the sizes differ by more than one row")
        return compute_sse(values, fitted.labels_)

    return Task(lambda: model.fit(values), compute_objective)


def prepare_centrik(data: Input, k: int, is_balanced: bool) -> Task:
    from centrik import KMeans

    return create_task(KMeans(k, balanced=is_balanced), data, is_balanced)


def prepare_peer(data: Input, k: int) -> Task:
    from k_means_constrained import KMeansConstrained

    size_min, size_max = data.row_count // k, -(-data.row_count // k)
    model = KMeansConstrained(k, size_min=size_min, size_max=size_max, n_init=1, random_state=0)
    return create_task(model, data, True)


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for name, data, k, has_peer in [
        ("table10000", inputs.get_named("table", 10_000), 50, True),
        ("embed1000000", inputs.get_generated("embed", 1_000_000, 32), 1000, False),
    ]:
        job = data, data.clamp_cluster_count(k)
        peers = [
            Implementation(
                "centrik, no bounds", prepare_centrik, *job, False, counts_in_ratio=False
            )
        ]
        if has_peer:
            peers.append(Implementation("k-means-constrained", prepare_peer, *job))
        baseline = Implementation("centrik", prepare_centrik, *job, True)
        yield Comparison(f"{name}-{k}", baseline, peers, measure_compile_time=False)
