"""Objectives recomputed in float64, independently of what each tool reports."""

import numpy as np
from numpy.typing import ArrayLike

from ..datasets.generators import Rows

BLOCK_VALUES = 1 << 20


def compute_sse_to_centers(rows: Rows, labels: ArrayLike, centers: ArrayLike) -> float:
    points, label_indices = np.asarray(centers, np.float64), np.ravel(labels)
    block_rows = max(1, BLOCK_VALUES // rows.shape[1])
    blocks = (slice(first, first + block_rows) for first in range(0, len(rows), block_rows))
    return float(
        sum(np.square(rows[block] - points[label_indices[block]]).sum() for block in blocks)
    )


def compute_sse(rows: Rows, labels: ArrayLike) -> float:
    """Returns the sum of squared distances to the clusters' means."""
    from scipy.sparse import csr_array

    label_indices = np.ravel(labels).astype(np.intp)
    membership = csr_array((np.ones(len(rows)), (label_indices, np.arange(len(rows)))))
    means = membership @ rows / np.maximum(np.bincount(label_indices), 1)[:, None]
    return compute_sse_to_centers(rows, label_indices, means)


def compute_total_distance(rows: Rows, medoids: ArrayLike) -> float:
    """Returns the sum of Euclidean distances to the nearest of `rows[medoids]`."""
    from scipy.spatial.distance import cdist

    points = rows[np.asarray(medoids, np.intp)]
    blocks = np.array_split(rows, max(1, len(rows) * len(points) // BLOCK_VALUES))
    return float(sum(cdist(block, points).min(axis=1).sum() for block in blocks))
