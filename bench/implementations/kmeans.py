"""Each tool's k-means, from rows in memory to labels. `settings` are its keyword arguments."""

import importlib
from functools import partial
from typing import Any

from ..datasets.inputs import Input
from ..harness.comparison import Implementation
from ..harness.worker import Task
from .objectives import compute_sse

ITERATION_COUNT = 20


def prepare_estimator(module: str, data: Input, k: int, settings: dict[str, Any]) -> Task:
    """Uses `module.KMeans`. init="given" selects the initial centers that all tools share."""
    kmeans, rows = importlib.import_module(module).KMeans, data.load()
    if settings.get("init") == "given":
        settings = settings | {"init": data.sample_initial_centers(k)}
    return Task(lambda: kmeans(k, **settings).fit(rows).labels_, partial(compute_sse, rows))


def prepare_faiss(data: Input, k: int, use_given_centers: bool, settings: dict[str, Any]) -> Task:
    import faiss

    rows, initial_centers = (
        data.load(),
        data.sample_initial_centers(k) if use_given_centers else None,
    )

    def run() -> Any:
        kmeans = faiss.Kmeans(data.column_count, k, min_points_per_centroid=1, **settings)
        kmeans.train(rows, init_centroids=initial_centers)
        return kmeans.assign(rows)[1]

    return Task(run, partial(compute_sse, rows))


def prepare_superkmeans(data: Input, k: int, settings: dict[str, Any]) -> Task:
    from superkmeans import SuperKMeans

    rows = data.load()

    def run() -> Any:
        kmeans = SuperKMeans(k, data.column_count, **settings)
        return kmeans.assign_training_points(rows, kmeans.train(rows))

    return Task(run, partial(compute_sse, rows))


def create_lloyd_implementations(
    data: Input, k: int, include_elkan: bool = False
) -> tuple[Implementation, list[Implementation]]:
    """Returns centrik and its peers, each set to ITERATION_COUNT iterations over all rows."""
    lloyd_settings = {"init": "given", "n_init": 1, "max_iter": ITERATION_COUNT, "tol": 0}
    sklearn_settings = lloyd_settings | {"copy_x": False}
    faiss_settings = {"niter": ITERATION_COUNT, "max_points_per_centroid": data.row_count}
    superkmeans_settings = {
        "iters": ITERATION_COUNT,
        "hierarchical": False,
        "sampling_fraction": 1.0,
        "max_points_per_cluster": data.row_count,
        "early_termination": False,
    }
    peers = [
        Implementation(
            "scikit-learn", prepare_estimator, "sklearn.cluster", data, k, sklearn_settings
        ),
        Implementation("oneDAL", prepare_estimator, "sklearnex.cluster", data, k, sklearn_settings),
        Implementation("FAISS", prepare_faiss, data, k, True, faiss_settings),
        Implementation("SuperKMeans", prepare_superkmeans, data, k, superkmeans_settings),
    ]
    if include_elkan:
        elkan_settings = sklearn_settings | {"algorithm": "elkan"}
        peers.append(
            Implementation(
                "scikit-learn, Elkan", prepare_estimator, "sklearn.cluster", data, k, elkan_settings
            )
        )
    return Implementation(
        "centrik", prepare_estimator, "centrik", data, k, lloyd_settings | {"effort": "quick"}
    ), peers
