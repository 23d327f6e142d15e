"""SciPy's sparse matrices and arrays as input."""

import pickle
import tracemalloc
from typing import Any

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans as ReferenceKMeans

from centrik import KMeans, MiniBatchKMeans

ROWS = sparse.random(120, 40, density=0.2, format="csr", dtype=np.float32, random_state=0)
START = ROWS[:4].toarray() + np.float32(0.01)


def fit(rows: Any) -> KMeans:
    return KMeans(4, init=START, tol=0).fit(rows)


def test_kmeans_matches_scikit_learn() -> None:
    expected = ReferenceKMeans(4, init=START, n_init=1, tol=0).fit(ROWS.toarray().astype(float))
    actual = fit(ROWS)
    assert actual.cluster_centers_.dtype == np.float32
    np.testing.assert_array_equal(actual.labels_, expected.labels_)
    np.testing.assert_array_equal(actual.predict(ROWS), expected.labels_)
    np.testing.assert_allclose(actual.cluster_centers_, expected.cluster_centers_, atol=1e-7)
    np.testing.assert_allclose(actual.transform(ROWS), expected.transform(ROWS), rtol=1e-5)
    assert actual.score(ROWS) == pytest.approx(-expected.inertia_, rel=1e-6)


@pytest.mark.parametrize(
    "convert",
    [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.lil_matrix, sparse.bsr_array],
)
def test_every_format_gives_the_same_fit(convert: Any) -> None:
    np.testing.assert_array_equal(fit(convert(ROWS)).cluster_centers_, fit(ROWS).cluster_centers_)


def test_unsorted_and_duplicate_entries_are_summed_in_a_copy() -> None:
    halves = sparse.csr_array(
        (np.repeat(ROWS.data / 2, 2), np.repeat(ROWS.indices, 2), 2 * ROWS.indptr), ROWS.shape
    )
    for first, end in zip(halves.indptr, halves.indptr[1:], strict=False):
        halves.data[first:end] = halves.data[first:end][::-1]
        halves.indices[first:end] = halves.indices[first:end][::-1]
    halves.indices, halves.indptr = halves.indices.astype(np.int64), halves.indptr.astype(np.int64)
    state = pickle.dumps(halves.__dict__)
    np.testing.assert_array_equal(fit(halves).cluster_centers_, fit(ROWS).cluster_centers_)
    assert pickle.dumps(halves.__dict__) == state


def test_rows_are_not_densified() -> None:
    wide = sparse.csr_array((ROWS.data, ROWS.indices, ROWS.indptr), shape=(120, 200))
    tall = sparse.vstack([wide, sparse.csr_array((100_000, 200), dtype=np.float32)], format="csr")
    estimator = KMeans(4, init=wide[:4], tol=0).fit(wide)
    tracemalloc.start()
    labels = estimator.predict(tall)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(labels[:120], estimator.labels_)
    assert peak_bytes < 4e6


def test_partial_fit_matches_dense_batches() -> None:
    actual, expected = (MiniBatchKMeans(4, init=START) for _ in range(2))
    for first in (0, 60):
        actual.partial_fit(ROWS[first : first + 60])
        expected.partial_fit(ROWS[first : first + 60].toarray())
    np.testing.assert_allclose(actual.cluster_centers_, expected.cluster_centers_, atol=1e-7)


def test_invalid_input_raises() -> None:
    with pytest.raises(ValueError, match="Complex"):
        fit(ROWS.astype(complex))
    with pytest.raises(ValueError, match="sparse rows do not support standardize"):
        KMeans(4, standardize=True).fit(ROWS)
    corrupt = ROWS.copy()
    corrupt.indices[0] = 40
    with pytest.raises(ValueError, match="40"):
        fit(corrupt)
