"""Farthest point sampling of point clouds."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ...datasets.generators import Rows
from ...datasets.inputs import Input, InputFactory
from ...harness.comparison import Comparison, Implementation
from ...harness.worker import Task
from ..farthest import compute_last_distance

CLOUD_POINTS = 2_048
TREE_HEIGHT = 4  # fpsample's fastest for clouds of this size


def load_clouds(data: Input) -> Rows:
    point_count = min(CLOUD_POINTS, data.row_count)
    values = data.load()[: data.row_count // point_count * point_count]
    return values.reshape(-1, point_count, data.column_count)


def compute_mean_last_distance(clouds: Rows, selections: Sequence[ArrayLike]) -> float:
    return float(np.mean(list(map(compute_last_distance, clouds, selections))))


def prepare_centrik_clouds(data: Input) -> Task:
    from centrik import farthest_point_sampling

    clouds = load_clouds(data)
    return Task(
        lambda: farthest_point_sampling(clouds, clouds.shape[1] // 4),
        partial(compute_mean_last_distance, clouds),
    )


def prepare_fpsample_clouds(data: Input) -> Task:
    from fpsample import bucket_fps_kdline_sampling

    clouds = load_clouds(data)
    return Task(
        lambda: [
            bucket_fps_kdline_sampling(cloud, len(cloud) // 4, h=TREE_HEIGHT, start_idx=0)
            for cloud in clouds
        ],
        partial(compute_mean_last_distance, clouds),
    )


def create_comparison(inputs: InputFactory) -> Comparison:
    points = inputs.get_named("space", row_count=256 * CLOUD_POINTS)
    return Comparison(
        "clouds",
        Implementation("centrik", prepare_centrik_clouds, points),
        [Implementation("fpsample", prepare_fpsample_clouds, points)],
    )
