"""The exact silhouette of rows labelled by the nearest of k random rows.

The objective is the score itself.
"""

import importlib
from collections.abc import Iterator

import numpy as np

from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..harness.worker import Task


def prepare_silhouette(module: str, data: Input, k: int) -> Task:
    score, values = importlib.import_module(module).silhouette_score, data.load()
    centers = data.sample_initial_centers(k).astype(np.float64)
    labels = np.argmin((centers**2).sum(axis=1) - 2 * values @ centers.T, axis=1)
    return Task(lambda: score(values, labels), float)


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    data = inputs.get_named("table", row_count=30_000)
    job = data, data.clamp_cluster_count(20)
    peers = [Implementation("scikit-learn", prepare_silhouette, "sklearn.metrics", *job)]
    yield Comparison(
        "table-20", Implementation("centrik", prepare_silhouette, "centrik", *job), peers
    )
