"""Farthest point sampling."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._batch import Problems, convert_problems, is_batch, solve_batch
from ._calls import compute_result
from ._data.inputs import convert_mixed_input, is_gower
from ._options import Options, derive_seed, validate_integer


def farthest_point_sampling(
    X: Problems,
    n_samples: int,
    *,
    init: str | ArrayLike = "farthest",
    metric: str = "euclidean",
    random_state: Any = 0,
    device: str | int | None = None,
) -> NDArray[np.int64]:
    """Returns distinct row indices in farthest-first order. Ties go to the lowest index.

    It starts from row 0, or from `init`: "random", a row index, or a selection to extend.
    If X is problems x rows x columns, or a list of 2-D arrays, it returns problems x n_samples.
    """
    if isinstance(X, list | tuple) and is_batch(X) and is_gower(metric):
        # Each table has its own categorical columns, which one library call cannot take.
        settings = {"init": init, "metric": metric, "random_state": random_state, "device": device}
        return np.stack([farthest_point_sampling(table, n_samples, **settings) for table in X])
    options = Options()
    options.k = validate_integer(n_samples, "n_samples")
    options.seed = derive_seed(random_state)
    options.set_choices(metric=metric)
    options.set_init(init)
    if is_batch(X):
        problems = convert_problems(X, metric)
        results = solve_batch("centrik_farthest_points_batch", device, problems, options)
        return np.stack([result.copy_center_rows() for result in results])
    data = convert_mixed_input(cast(ArrayLike, X), metric, None)
    options.set_encoding(data.encoding)
    return compute_result(
        "centrik_farthest_points", device, [data.rows], options
    ).copy_center_rows()
