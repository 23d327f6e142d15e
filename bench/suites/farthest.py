"""Farthest-first order from row 0, with no labels.

The objective is the distance from the last selected row to the nearest earlier one.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..datasets.generators import Rows
from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..harness.worker import Task


def compute_last_distance(values: Rows, selected_rows: ArrayLike) -> float:
    points = values[np.asarray(selected_rows)].astype(np.float64)
    return float(np.linalg.norm(points[:-1] - points[-1], axis=1).min())


def prepare_centrik(data: Input, k: int) -> Task:
    from centrik import farthest_point_sampling

    values = data.load()
    return Task(lambda: farthest_point_sampling(values, k), partial(compute_last_distance, values))


def prepare_fpsample(data: Input, k: int) -> Task:
    from fpsample import bucket_fps_kdline_sampling

    values, tree_height = data.load(), min(9, data.row_count.bit_length() - 2)
    return Task(
        lambda: bucket_fps_kdline_sampling(values, k, h=tree_height, start_idx=0),
        partial(compute_last_distance, values),
    )


def prepare_numpy(data: Input, k: int) -> Task:
    values = data.load()

    def run() -> NDArray[np.int64]:
        norms = np.einsum("ij,ij->i", values, values)
        nearest, selected_rows = np.full(len(values), np.inf, np.float32), np.zeros(k, np.int64)
        for i in range(1, k):
            last = selected_rows[i - 1]
            np.minimum(nearest, values @ (-2 * values[last]) + norms + norms[last], out=nearest)
            selected_rows[i] = nearest.argmax()
        return selected_rows

    return Task(run, partial(compute_last_distance, values))


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    space = inputs.get_named("space", row_count=1_000_000)
    for k in 4_096, 65_536:
        job = space, space.clamp_cluster_count(k)
        peers = [Implementation("fpsample", prepare_fpsample, *job)]
        yield Comparison(f"space-{k}", Implementation("centrik", prepare_centrik, *job), peers)
    for name in "fashion", "embed":
        data = inputs.get_named(name)
        job = data, data.clamp_cluster_count(1_000)
        peers = [Implementation("NumPy", prepare_numpy, *job)]
        yield Comparison(
            f"{name}-1000",
            Implementation("centrik", prepare_centrik, *job),
            peers,
            peer_repeat_count=1,
        )
