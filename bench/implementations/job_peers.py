"""Each `Job` implemented with scikit-learn, SciPy and the kmedoids package."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..datasets.generators import Rows
from ..datasets.inputs import Input
from ..harness.worker import Task
from .jobs import Job
from .kmedoids import compute_distance_matrix

DistanceFunction = Callable[[Any], NDArray[Any]]


def create_distance_function(values: Rows, metric: str) -> DistanceFunction:
    """Returns a function from a list or slice of sites to their distances, sites x rows."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra
    from scipy.spatial.distance import cdist
    from sklearn.metrics import pairwise_distances

    if metric == "precomputed":
        return lambda sites: values[sites]
    if metric == "graph":
        nodes = np.arange(len(values) // 2)
        graph = csr_array((values[:, 2], values[:, :2].T.astype(np.int32)), (len(nodes),) * 2)
        return lambda sites: dijkstra(graph, directed=False, indices=nodes[sites])
    if metric in ("euclidean", "sqeuclidean", "cosine"):
        return create_dot_product_distance_function(values, metric)
    if metric == "haversine":
        angles = np.radians(values)
        return lambda sites: pairwise_distances(angles[sites], angles, metric=metric)
    points = values != 0 if metric == "jaccard" else values.astype(np.float64)
    return lambda sites: cdist(points[sites], points, metric.replace("manhattan", "cityblock"))


def create_dot_product_distance_function(values: Rows, metric: str) -> DistanceFunction:
    squared_norms = np.einsum("ij,ij->i", values, values)
    if metric == "cosine":
        unit_vectors = values / np.sqrt(squared_norms)[:, None]
        return lambda sites: 1 - unit_vectors[sites] @ unit_vectors.T

    def compute_distances(sites: Any) -> NDArray[Any]:
        table = (-2 * values[sites]) @ values.T
        table += squared_norms
        table += squared_norms[sites, None]
        np.abs(table, out=table)
        return np.asarray(np.sqrt(table, out=table) if metric == "euclidean" else table)

    return compute_distances


def compute_full_matrix(values: Rows, metric: str) -> NDArray[Any]:
    if metric == "euclidean":
        return compute_distance_matrix(values)
    matrix = create_distance_function(values, metric)(slice(None))
    np.fill_diagonal(matrix, 0)
    return matrix


def run_kmeans(job: Job, values: Rows) -> Any:
    from sklearn.cluster import KMeans, MiniBatchKMeans
    from sklearn.preprocessing import normalize

    if job.settings.get("algorithm") == "minibatch":
        return MiniBatchKMeans(job.k).fit(values)
    return KMeans(job.k, **job.settings).fit(
        normalize(values) if job.metric == "cosine" else values
    )


def run_kmedoids(job: Job, values: Rows) -> Any:
    from kmedoids import alternating, fasterpam, fastpam1

    matrix, algorithm = compute_full_matrix(values, job.metric).T, job.settings.get("algorithm")
    if algorithm == "pam":
        return fastpam1(matrix, job.k, init="build")
    if algorithm == "alternate":
        return alternating(matrix, job.k, random_state=0)
    return fasterpam(matrix, job.k, random_state=0, n_cpu=1)


def run_kcenter(job: Job, values: Rows) -> Any:
    compute_distances = create_distance_function(values, job.metric)
    nearest = compute_distances([0])[0].copy()
    labels = np.zeros(len(nearest), np.int32)
    for label in range(1, job.k):
        new_distances = compute_distances([nearest.argmax()])[0]
        labels[new_distances < nearest] = label
        np.minimum(nearest, new_distances, out=nearest)
    return labels


def run_predict(job: Job, values: Rows) -> Any:
    from sklearn.metrics import pairwise_distances_argmin

    if job.metric in ("euclidean", "sqeuclidean"):
        return pairwise_distances_argmin(values, values[: job.k])
    return create_distance_function(values, job.metric)(slice(job.k)).argmin(axis=0)


def run_score(job: Job, values: Rows) -> Any:
    from sklearn.metrics import silhouette_score

    matrix = np.abs(compute_full_matrix(values, job.metric))
    return silhouette_score(matrix, np.arange(len(matrix)) % job.k, metric="precomputed")


PEER_FUNCTIONS = {
    "kmeans": run_kmeans,
    "kmedoids": run_kmedoids,
    "kcenter": run_kcenter,
    "predict": run_predict,
    "score": run_score,
}


def prepare_peer_job(job: Job, data: Input) -> Task:
    values = data.load()
    return Task(lambda: PEER_FUNCTIONS[job.command](job, values))
