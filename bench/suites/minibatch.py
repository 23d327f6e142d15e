"""Mini-batch k-means, with each tool's defaults.

The objective is computed from each tool's own centers.
"""

import importlib
from collections.abc import Iterator
from typing import Any

from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..harness.worker import Task
from ..implementations.objectives import compute_sse_to_centers


def prepare_minibatch(
    module: str, class_name: str, data: Input, k: int, settings: dict[str, Any]
) -> Task:
    estimator, values = getattr(importlib.import_module(module), class_name), data.load()
    return Task(
        lambda: estimator(k, random_state=0, **settings).fit(values),
        lambda model: compute_sse_to_centers(values, model.labels_, model.cluster_centers_),
    )


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for name, k in ("census", 8), ("space", 256), ("table", 64), ("fashion", 256), ("embed", 1024):
        data = inputs.get_named(name)
        job = data, data.clamp_cluster_count(k)
        baseline = Implementation(
            "centrik", prepare_minibatch, "centrik", "KMeans", *job, {"algorithm": "minibatch"}
        )
        peer = Implementation(
            "scikit-learn", prepare_minibatch, "sklearn.cluster", "MiniBatchKMeans", *job, {}
        )
        yield Comparison(f"{name}-{k}", baseline, [peer], measure_compile_time=False)
