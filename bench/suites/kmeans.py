"""k-means from given initial centers, 20 iterations.

SuperKMeans accepts no initial centers, so it samples its own, and its pruning is approximate.
"""

from collections.abc import Iterator

from ..datasets.inputs import InputFactory
from ..harness.comparison import Comparison
from ..harness.limits import count_distance_work
from ..implementations.kmeans import ITERATION_COUNT, create_lloyd_implementations

# Workload and k.
JOBS = [
    ("census", 8),
    ("space", 256),
    ("table", 64),
    ("fashion", 10),
    ("fashion", 256),
    ("embed", 1024),
]


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for name, k in JOBS:
        data = inputs.get_named(name)
        # Elkan keeps rows x k bounds, so it is tried only where those are smaller than the input.
        baseline, peers = create_lloyd_implementations(
            data, data.clamp_cluster_count(k), include_elkan=k < data.column_count
        )
        work = count_distance_work(
            data.row_count, data.column_count, data.clamp_cluster_count(k), ITERATION_COUNT + 1
        )
        yield Comparison(f"{name}-{k}", baseline, peers, work)
