"""Extreme values, float64 results, and matrices that are not distances."""

import numpy as np
import pytest

import centrik

HUGE_COSTS = np.array([[0, 1, 5, 1e99], [1, 0, 4, 6], [5, 4, 0, 2], [1e99, 6, 2, 0]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_no_data_value_changes_no_other_label(dtype):
    model = centrik.KMeans(2, init=[[1], [6]]).fit(np.array([[1], [2], [5], [6]], dtype))
    rows = np.array([[1], [2], [5], [6], [-3.4028235e38]], dtype)
    assert model.predict(rows).tolist() == [0, 0, 1, 1, 0]
    assert model.transform(rows)[0].tolist() == [0.5, 4.5]
    distances, indices = model.kneighbors(rows, 2)
    assert indices.tolist() == [[0, 1], [0, 1], [1, 0], [1, 0], [0, 1]]
    np.testing.assert_array_equal(distances, np.sort(model.transform(rows)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_far_column_does_not_erase_another(dtype):
    model = centrik.KMeans(2).fit(np.array([[0, 5], [0.1, 5], [1, 5], [1.1, 5]], dtype))
    labels = model.predict(np.array([[0.05, 99999], [1.05, 99999]], dtype))
    assert labels.tolist() == model.labels_[[0, 2]].tolist()
    assert labels[0] != labels[1]


def test_huge_cost_does_not_erase_the_others():
    model = centrik.KCenter(1, metric="precomputed").fit(HUGE_COSTS)
    assert (model.radius_, model.cluster_centers_.item()) == (5, 2)
    assert centrik.KMedoids(1, metric="precomputed").fit(HUGE_COSTS).inertia_ == 11


@pytest.mark.parametrize(("last_row", "last_weight"), [(1e99, 1), (100, 1e140)])
def test_huge_row_or_weight_does_not_erase_the_others(last_row, last_weight):
    rows = np.array([[0], [1], [10], [11], [last_row]], float)
    model = centrik.KMeans(3).fit(rows, sample_weight=[1, 1, 1, 1, last_weight])
    assert sorted(model.cluster_centers_.ravel()) == [0.5, 10.5, last_row]
    assert model.inertia_ == 1


def test_float64_rows_get_float64_centers_and_distances():
    rows = np.array([[0.1], [0.2], [0.6]])
    model = centrik.KMeans(1).fit(rows)
    np.testing.assert_allclose(model.cluster_centers_, [[0.3]], rtol=1e-14)
    np.testing.assert_allclose(model.transform(rows), [[0.2], [0.1], [0.3]], rtol=1e-14)


def test_float64_unit_vectors_get_float64_centers():
    rows = np.random.default_rng(0).uniform(1, 2, (20, 2))
    direction = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).sum(axis=0)
    center = centrik.KMeans(1, metric="cosine").fit(rows).cluster_centers_[0]
    np.testing.assert_allclose(center, direction / np.linalg.norm(direction), rtol=1e-14)
    center = centrik.KMeans(1, metric="haversine").fit([[0, 10.1], [0, 10.6]]).cluster_centers_[0]
    np.testing.assert_allclose(center, [0, 10.35], rtol=1e-13)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [(np.tril(HUGE_COSTS), "only one triangle"), (1 / (1 + HUGE_COSTS), "similarities")],
)
def test_matrix_that_is_not_distances_is_rejected(matrix, message):
    with pytest.raises(ValueError, match=message):
        centrik.KMedoids(2, metric="precomputed").fit(matrix)


def test_rounding_level_negative_costs_are_zero():
    costs = np.array([[-2e-16, 0.25, 1], [0.25, -2e-16, 0.5], [1, 0.5, 0]])
    assert centrik.KMedoids(1, metric="precomputed").fit(costs).inertia_ == 0.75
