"""k-medoids, one local search.

Times and objectives are means over three seeds, except for PAM, which is deterministic. A peer's
time includes its distance matrix, except in the `matrix` row, where the matrix is the input. It is
one float32 matrix product. scikit-learn's slower pairwise_distances is shown for one seed, and is
excluded from the ratio. The `gower` row has mixed columns and missing values; its peers compute
Gower's matrix in float32 on all cores, with Numba unless NumPy is named.
"""

import os
from collections.abc import Iterator

from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..implementations import gower
from ..implementations.kmedoids import (
    prepare_centrik_kmedoids,
    prepare_fasterpam,
    prepare_fasterpam_with_sklearn_matrix,
    prepare_fastpam1,
)

SEED_COUNT = 3

# Workload, row count and k.
JOBS = [
    ("fashion", 10_000, 10),
    ("fashion", 10_000, 100),
    ("table", 20_000, 50),
    ("space", 20_000, 200),
]


def create_comparison(name: str, data: Input, k: int, has_matrix: bool) -> Comparison:
    job = data, data.clamp_cluster_count(k), SEED_COUNT
    settings = {"effort": "quick", "metric": "precomputed" if has_matrix else "euclidean"}
    peers = [
        Implementation("FasterPAM, 1 thread", prepare_fasterpam, *job, 1, has_matrix),
        Implementation(
            "FasterPAM, all threads", prepare_fasterpam, *job, os.cpu_count(), has_matrix
        ),
    ]
    if not has_matrix:
        variant_name = "FasterPAM, scikit-learn's matrix"
        peers.append(
            Implementation(
                variant_name,
                prepare_fasterpam_with_sklearn_matrix,
                data,
                data.clamp_cluster_count(k),
                counts_in_ratio=False,
            )
        )
    baseline = Implementation("centrik", prepare_centrik_kmedoids, *job, settings)
    return Comparison(f"{name}-{k}", baseline, peers, peer_repeat_count=2)


def create_gower_comparison(data: Input) -> Comparison:
    prepare = gower.prepare_fasterpam_gower
    peers = [
        Implementation("FasterPAM, 1 thread", prepare, data, True, 1),
        Implementation("FasterPAM, all threads", prepare, data, True, os.cpu_count()),
        Implementation("FasterPAM, NumPy's Gower matrix", prepare, data, False, 1),
    ]
    baseline = Implementation("centrik", gower.prepare_centrik_gower, data)
    return Comparison(f"gower-{gower.K}", baseline, peers, peer_repeat_count=2)


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    yield create_gower_comparison(inputs.get_generated("table", 10_000, gower.COLUMN_COUNT))
    for name, row_count, k in JOBS:
        yield create_comparison(name, inputs.get_named(name, row_count), k, has_matrix=False)
    yield create_comparison("matrix", inputs.get_named("table", 20_000), 50, has_matrix=True)
    data = inputs.get_named("fashion", 3000)
    baseline = Implementation(
        "centrik", prepare_centrik_kmedoids, data, 10, 1, {"algorithm": "pam"}
    )
    yield Comparison("pam-10", baseline, [Implementation("FastPAM1", prepare_fastpam1, data, 10)])
