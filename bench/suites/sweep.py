"""Other shapes: k-means from given initial centers, 20 iterations.

Rows are named GENERATOR-ROWSxCOLUMNS-K. Each peer is timed once.
"""

from collections.abc import Iterator

from ..datasets.inputs import InputFactory
from ..harness.comparison import Comparison
from ..implementations.kmeans import create_lloyd_implementations

# Row count, column count and k, for each generator.
SHAPES = {
    "clustered": [
        (1_000, 5, 3),
        (1_000, 1_536, 17),
        (10_000, 33, 100),
        (20_000, 8, 10_000),
        (20_000, 1_536, 50),
        (30_000, 300, 500),
        (50_000, 97, 17),
        (100_000, 2, 1_000),
        (100_000, 50, 200),
        (200_000, 200, 5),
        (300_000, 13, 40),
        (1_000_000, 7, 17),
        (1_000_000, 30, 2),
        (5_000_000, 2, 10),
    ],
    "uniform": [
        (1_000, 20, 100),
        (5_000, 768, 2),
        (10_000, 384, 1_000),
        (20_000, 24, 5_000),
        (50_000, 129, 256),
        (100_000, 11, 300),
        (100_000, 257, 17),
        (300_000, 4, 128),
        (500_000, 37, 12),
        (2_000_000, 1, 17),
    ],
    "sorted": [
        (3_000, 3, 30),
        (15_000, 1_000, 7),
        (40_000, 64, 1_500),
        (100_000, 1, 500),
        (200_000, 19, 100),
        (400_000, 45, 25),
        (1_000_000, 5, 50),
        (3_000_000, 6, 2),
    ],
}


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for generator_name, shapes in SHAPES.items():
        for row_count, column_count, k in shapes:
            data = inputs.get_generated(generator_name, row_count, column_count)
            implementations = create_lloyd_implementations(data, data.clamp_cluster_count(k))
            yield Comparison(
                f"{generator_name}-{row_count}x{column_count}-{k}",
                *implementations,
                measure_compile_time=False,
                peer_repeat_count=1,
            )
