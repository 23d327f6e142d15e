"""Each tool's solution of a published instance, and its objective in float64.

A solution is the labels for k-means, and the centers' row indices for the other problems; with
capacities, that of each row's center.
"""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from .instances import Instance, Values

Solver = Callable[[Instance, Values, int], Any]

ESTIMATORS = {
    "kmeans": ("KMeans", "labels_"),
    "kmedoids": ("KMedoids", "medoid_indices_"),
    "kcenter": ("KCenter", "center_indices_"),
}


def compute_distances(instance: Instance, values: Values, centers: Any) -> Values:
    is_matrix = instance.instance_set.metric == "precomputed"
    return np.asarray(values[:, centers] if is_matrix else cdist(values, values[centers]))


def compute_objective(instance: Instance, values: Values, solution: Any) -> float:
    if instance.instance_set.problem == "kmeans":
        clusters = (values[solution == label] for label in np.unique(solution))
        return float(sum(np.square(rows - rows.mean(axis=0)).sum() for rows in clusters))
    if instance.demands is not None:
        if np.bincount(solution, instance.demands).max() > instance.capacity:
            raise ValueError(f"a solution of {instance.name} exceeds the capacity")
        centers, labels = np.unique(solution, return_inverse=True)
        return float(compute_distances(instance, values, centers)[range(len(values)), labels].sum())
    nearest = compute_distances(instance, values, solution).min(axis=1)
    return float(nearest.sum() if instance.instance_set.problem == "kmedoids" else nearest.max())


def solve_with_centrik(effort: str, instance: Instance, values: Values, seed: int) -> Any:
    name, attribute = ESTIMATORS[instance.instance_set.problem]
    estimator = getattr(importlib.import_module("centrik"), name)
    metric = (
        {}
        if instance.instance_set.metric == "euclidean"
        else {"metric": instance.instance_set.metric}
    )
    model = estimator(instance.k, effort=effort, random_state=seed, **metric)
    if instance.demands is None:
        return getattr(model.fit(values), attribute)
    model.set_params(size_max=instance.capacity).fit(values, demand=instance.demands)
    return model.medoid_indices_[model.labels_]


def solve_with_sklearn(restart_count: int, instance: Instance, values: Values, seed: int) -> Any:
    from sklearn.cluster import KMeans

    return KMeans(instance.k, n_init=restart_count, random_state=seed).fit(values).labels_


def solve_with_fasterpam(restart_count: int, instance: Instance, values: Values, seed: int) -> Any:
    from kmedoids import fasterpam

    matrix = compute_distances(instance, values, slice(None)).T
    seeds = range(seed * restart_count, (seed + 1) * restart_count)
    results = (
        fasterpam(matrix, instance.k, random_state=restart_seed, n_cpu=1) for restart_seed in seeds
    )
    return min(results, key=lambda result: result.loss).medoids


def solve_farthest_first(instance: Instance, values: Values, seed: int) -> Any:
    centers = [int(np.random.default_rng(seed).integers(len(values)))]
    nearest = np.full(len(values), np.inf)
    while len(centers) < instance.k:
        nearest = np.minimum(nearest, compute_distances(instance, values, centers[-1:])[:, 0])
        centers.append(int(nearest.argmax()))
    return centers


PEER_SOLVERS: dict[str, dict[str, Solver]] = {
    "kmeans": {
        "scikit-learn": partial(solve_with_sklearn, 1),
        "scikit-learn, 10 starts": partial(solve_with_sklearn, 10),
    },
    "kmedoids": {
        "FasterPAM": partial(solve_with_fasterpam, 1),
        "FasterPAM, 10 starts": partial(solve_with_fasterpam, 10),
    },
    "kcenter": {"farthest-first in NumPy": solve_farthest_first},
}
