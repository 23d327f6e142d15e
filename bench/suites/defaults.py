"""k-means with each tool's defaults.

FAISS and SuperKMeans train on a sample by default, so they are shown but excluded from the ratio.
In the `quick` row centrik runs one local search, as the peers do.
"""

from collections.abc import Iterator

from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..implementations.kmeans import prepare_estimator, prepare_faiss, prepare_superkmeans


def create_comparison(name: str, data: Input, k: int, **settings: str) -> Comparison:
    job, seed_settings = (data, data.clamp_cluster_count(k)), {"random_state": 0}
    peers = [
        Implementation("scikit-learn", prepare_estimator, "sklearn.cluster", *job, seed_settings),
        Implementation("oneDAL", prepare_estimator, "sklearnex.cluster", *job, seed_settings),
        Implementation("FAISS", prepare_faiss, *job, False, {}, counts_in_ratio=False),
        Implementation("SuperKMeans", prepare_superkmeans, *job, {}, counts_in_ratio=False),
    ]
    return Comparison(
        f"{name}-{k}",
        Implementation("centrik", prepare_estimator, "centrik", *job, settings),
        peers,
    )


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for name, k in ("census", 8), ("table", 64), ("fashion", 10):
        yield create_comparison(name, inputs.get_named(name), k)
    small_input = inputs.get_named("table", row_count=1000)
    yield create_comparison("table1000-quick", small_input, 8, effort="quick")
    yield create_comparison("table1000", small_input, 8)
