"""Each tool's k-medoids, from rows or a matrix in memory to medoids and labels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..datasets.generators import Rows
from ..datasets.inputs import Input
from ..harness.worker import Task
from .objectives import compute_total_distance


def compute_distance_matrix(rows: Rows) -> Rows:
    """Uses one matrix product and in-place updates: several times as fast as scikit-learn."""
    norms = np.einsum("ij,ij->i", rows, rows)[:, None]
    ones = np.ones_like(norms)
    if rows.shape[1] < 64:
        matrix = np.hstack([rows, norms, ones]) @ np.hstack([-2 * rows, ones, norms]).T
    else:
        matrix = rows @ rows.T  # BLAS computes half of it
        matrix *= -2
        matrix += norms
        matrix += norms.T
    np.sqrt(np.abs(matrix, out=matrix), out=matrix)
    np.fill_diagonal(matrix, 0)
    return np.asarray(matrix)


def average_over_seeds(fit: Callable[[int], Any], rows: Rows, seed_count: int) -> Task:
    """Returns a task with the mean time and objective of `fit(seed)`, which returns medoids."""
    return Task(
        lambda: [fit(seed) for seed in range(seed_count)],
        lambda solutions: float(
            np.mean(list(map(partial(compute_total_distance, rows), solutions)))
        ),
        lambda _, wall_seconds: wall_seconds / seed_count,
    )


def prepare_centrik_kmedoids(
    data: Input, k: int, seed_count: int, settings: dict[str, Any]
) -> Task:
    from centrik import KMedoids

    rows = data.load()
    values = compute_distance_matrix(rows) if settings.get("metric") == "precomputed" else rows

    def fit(seed: int) -> Any:
        return KMedoids(k, random_state=seed, **settings).fit(values).medoid_indices_

    return average_over_seeds(fit, rows, seed_count)


def prepare_fasterpam(
    data: Input, k: int, seed_count: int, thread_count: int, has_matrix: bool
) -> Task:
    """FasterPAM reads its matrix by columns, so it is passed the transpose."""
    from kmedoids import fasterpam

    rows = data.load()
    precomputed_matrix = compute_distance_matrix(rows) if has_matrix else None

    def fit(seed: int) -> Any:
        matrix = compute_distance_matrix(rows) if precomputed_matrix is None else precomputed_matrix
        return fasterpam(matrix.T, k, random_state=seed, n_cpu=thread_count).medoids

    return average_over_seeds(fit, rows, seed_count)


def prepare_fasterpam_with_sklearn_matrix(data: Input, k: int) -> Task:
    from kmedoids import fasterpam
    from sklearn.metrics import pairwise_distances

    rows = data.load()
    return average_over_seeds(
        lambda seed: fasterpam(pairwise_distances(rows).T, k, random_state=seed).medoids, rows, 1
    )


def prepare_fastpam1(data: Input, k: int) -> Task:
    from kmedoids import fastpam1

    rows = data.load()
    return average_over_seeds(
        lambda _: fastpam1(compute_distance_matrix(rows).T, k, init="build").medoids, rows, 1
    )


def prepare_onebatchpam(data: Input, k: int) -> Task:
    from onebatch import OneBatchPAM

    rows = data.load()

    def fit(seed: int) -> Any:
        estimator = OneBatchPAM(k, random_state=seed)
        estimator.fit(rows)
        return estimator.medoid_indices_

    return average_over_seeds(fit, rows, 1)
