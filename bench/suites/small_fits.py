"""Default k-means on small inputs, against scikit-learn with ten starts.

Rows are named GENERATOR-ROWSxCOLUMNS-K.
"""

from collections.abc import Iterator

from ..datasets.inputs import InputFactory
from ..harness.comparison import Comparison, Implementation
from ..implementations.kmeans import prepare_estimator

# Generator, row count, column count and k.
SHAPES = [
    ("table", 1_000, 16, 8),
    ("clustered", 150, 4, 3),
    ("census", 500, 24, 5),
    ("uniform", 800, 6, 12),
    ("space", 2_000, 3, 10),
    ("embed", 1_500, 64, 6),
]


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for generator_name, row_count, column_count, k in SHAPES:
        data = inputs.get_generated(generator_name, row_count, column_count)
        job = data, data.clamp_cluster_count(k)
        settings = {"n_init": 10, "random_state": 0}
        yield Comparison(
            f"{generator_name}-{row_count}x{column_count}-{k}",
            Implementation("centrik", prepare_estimator, "centrik", *job, {}),
            [Implementation("scikit-learn", prepare_estimator, "sklearn.cluster", *job, settings)],
            measure_compile_time=False,
        )
