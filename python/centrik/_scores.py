"""Scores of any labelling."""

from ctypes import c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._calls import compute_result
from ._data.inputs import convert_mixed_input, get_input_shape
from ._data.row_matching import align_series
from ._options import Options, derive_seed


def silhouette_score(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    metric: str = "euclidean",
    categorical: Any = None,
    directed: bool = False,
    sample_size: int | None = None,
    random_state: Any = 0,
    device: str | int | None = None,
) -> float:
    """Returns the mean silhouette of all rows, or of `sample_size` rows among themselves.

    As in scikit-learn, each distinct label is a cluster, -1 included. Without a `sample_size`,
    an input of over 100,000 rows is sampled, with a warning. `categorical` and `directed` are as
    for KMedoids.
    """
    data = convert_mixed_input(X, metric, categorical)
    row_count, _ = get_input_shape(data.rows, metric)
    label_values = np.asarray(align_series(labels, X, metric, row_count, "labels", data.node_names))
    if label_values.shape != (row_count,):
        raise ValueError(f"labels has shape {label_values.shape}, but X has {row_count} rows")
    try:
        cluster_indices = np.unique(label_values, return_inverse=True)[1].astype(np.int32)
    except TypeError as error:
        raise ValueError(f"labels has missing values, or values of mixed types: {error}") from error
    options = Options()
    options.set_choices(metric=metric)
    options.set_encoding(data.encoding)
    options.directed = bool(directed)
    options.seed = derive_seed(random_state)
    options.set_sample_size(sample_size, "sample_size")
    labels_pointer = c_void_p(cluster_indices.ctypes.data)
    result = compute_result("centrik_score", device, [data.rows], options, labels_pointer)
    return float(result.fields.scores.contents.silhouette)
