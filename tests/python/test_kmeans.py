"""KMeans against NumPy in double precision, and on numerically difficult inputs."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from centrik import ClusteringWarning, KMeans


def make_column(*values, dtype=np.float64):
    return np.array(values, dtype)[:, None]


def compute_distances(rows, centers):
    return np.linalg.norm(rows[:, None] - centers[None], axis=2)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("iterations", [0, 1, 3])
def test_matches_reference_lloyd_from_given_centers(blobs, dtype, iterations):
    rows, centers = blobs.astype(dtype), blobs[:5]
    model = KMeans(5, init=centers, max_iter=iterations, tol=0).fit(rows)
    for _ in range(iterations):
        labels = compute_distances(rows, centers).argmin(axis=1)
        centers = np.array([rows[labels == label].mean(axis=0, dtype=float) for label in range(5)])
    expected = compute_distances(rows, centers)
    assert model.cluster_centers_.dtype == dtype
    assert model.n_iter_ == iterations
    assert_allclose(model.cluster_centers_, centers, atol=1e-5)
    assert_array_equal(model.labels_, expected.argmin(axis=1))
    assert_array_equal(model.predict(rows), model.labels_)
    assert model.inertia_ == pytest.approx(np.square(expected.min(axis=1)).sum(), rel=1e-5)
    assert model.score(rows) == pytest.approx(-model.inertia_)


def test_transform_returns_distances(blobs):
    model = KMeans(3)
    result = model.fit_transform(blobs)
    assert_allclose(result, compute_distances(blobs, model.cluster_centers_), rtol=1e-5)


def test_cosine_transform_is_one_minus_cosine(blobs):
    model = KMeans(3, metric="cosine").fit(blobs)
    rows, centers = (
        a / np.linalg.norm(a, axis=1)[:, None] for a in (blobs, model.cluster_centers_)
    )
    assert_allclose(model.transform(blobs), 1 - rows @ centers.T, atol=1e-6)
    assert_array_equal(model.labels_, (rows @ centers.T).argmax(axis=1))


def test_init_by_row_indices_matches_init_by_centers(blobs):
    by_index, by_value = (
        KMeans(3, init=init, max_iter=1) for init in ([4, 9, 2], blobs[[4, 9, 2]])
    )
    assert_array_equal(by_index.fit_predict(blobs), by_value.fit_predict(blobs))


def test_integer_weights_count_as_repeats(blobs):
    weights = np.arange(len(blobs)) % 4
    model = KMeans(3).fit(blobs, sample_weight=weights)
    assert -model.score(blobs.repeat(weights, axis=0)) == pytest.approx(model.inertia_)
    assert -model.score(blobs, sample_weight=weights) == pytest.approx(model.inertia_)


def test_random_state_determines_initial_centers(blobs):
    def get_initial_centers(random_state):
        return KMeans(9, max_iter=0, random_state=random_state).fit(blobs).cluster_centers_.tolist()

    assert get_initial_centers(1) == get_initial_centers(np.int8(1)) != get_initial_centers(2)
    assert get_initial_centers(np.random.RandomState(3)) == get_initial_centers(
        np.random.RandomState(3)
    )
    assert get_initial_centers(np.random.default_rng(3)) != get_initial_centers(
        np.random.default_rng(4)
    )
    assert get_initial_centers(None) != get_initial_centers(None)


def test_pickle_preserves_the_input_transform(blobs):
    model = KMeans(3).fit(blobs + 1e9)
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.labels_, model.labels_)
    assert_array_equal(copy.predict(blobs + 1e9), model.labels_)


def test_labels_outlive_their_model(blobs):
    labels = KMeans(3).fit(blobs).labels_[10:]
    expected = labels.copy()
    KMeans(7).fit(blobs)
    assert_array_equal(labels, expected)


def test_large_offset_does_not_change_tie_breaking():
    centers = make_column(200000, 200001, dtype=np.float32)
    rows = (200000 + np.arange(65) / 64).astype(np.float32)[:, None]
    assert np.bincount(KMeans(2, init=centers).fit(centers).predict(rows)).tolist() == [33, 32]


@pytest.mark.parametrize(
    ("rows", "expected_labels", "objective"),
    [
        (1.7e9 + make_column(0, 1, 2, 10, 11, 12), [0, 0, 0, 1, 1, 1], 4),
        (make_column(0.25, 0.5, 4.25, 4.5, 1e15), [0, 0, 1, 1, 2], 0.0625),
        (make_column(1, 2, 11, 12) * 1e-25, [0, 0, 1, 1], 1e-50),
        (make_column(1, 2, 11, 12) * 1e25, [0, 0, 1, 1], 1e50),
        (make_column(-3.001, -2.999, 2.999, 3.001, dtype=np.float32), [0, 0, 1, 1], 4e-6),
        (
            np.r_[make_column(0, 1, 10, 11), 1e12 + make_column(0, 1, 10, 11)],
            [0, 0, 1, 1, 2, 2, 3, 3],
            2,
        ),
    ],
)
def test_extreme_offsets_and_scales(rows, expected_labels, objective):
    model = KMeans(max(expected_labels) + 1).fit(rows)
    assert_array_equal(
        np.equal.outer(model.labels_, model.labels_),
        np.equal.outer(expected_labels, expected_labels),
    )
    assert_array_equal(model.predict(rows), model.labels_)
    assert model.inertia_ == pytest.approx(objective, rel=1e-3, abs=0)


def test_warns_of_fewer_distinct_rows_than_clusters():
    with pytest.warns(ClusteringWarning, match="3") as caught:
        model = KMeans(5).fit(make_column(1, 2, 3).repeat(3, axis=0))
    assert caught[0].filename == __file__
    assert sorted(model.cluster_centers_[:, 0]) == [1, 2, 3]
    assert model.inertia_ == 0


def test_empty_clusters_are_relocated():
    rows = make_column(10, 20, 30)
    model = KMeans(3, init=make_column(40, 0, 10)).fit(rows)
    assert model.inertia_ == 0
    assert_array_equal(model.labels_, model.predict(rows))


def test_seeding_uses_weights():
    model = KMeans(2).fit(make_column(2, 2, 6, 6, 90, 90), sample_weight=[1e8] * 4 + [1e-8] * 2)
    assert_allclose(sorted(model.cluster_centers_[:, 0]), [2, 6])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": 0}, "0"),
        ({"n_clusters": 301}, "301.*300|300.*301"),
        ({"n_clusters": 2.5}, "n_clusters"),
        ({"n_clusters": 2**64 + 3}, "n_clusters"),
        ({"max_iter": -1}, "max_iter"),
        ({"tol": -1}, "tol"),
        ({"tol": np.nan}, "tol"),
        ({"random_state": -1}, "random_state"),
        ({"metric": "euclid"}, "metric must be one of .*euclidean"),
        ({"init": [0.5, 1.5]}, "row indices"),
        ({"init": lambda *_, **__: None}, "init"),
        ({"init": np.zeros((8, 3))}, "3"),
        ({"n_clusters": 2, "init": [0, 300]}, "300"),
    ],
)
def test_invalid_parameters_are_rejected(blobs, parameters, message):
    with pytest.raises(ValueError, match=message):
        KMeans(**parameters).fit(blobs)


def test_sampled_fit_labels_every_row(blobs):
    sampled, unsampled = KMeans(3, sample=30).fit(blobs), KMeans(3).fit(blobs)
    assert len(sampled.labels_) == len(blobs)
    assert unsampled.inertia_ < sampled.inertia_ < 1.5 * unsampled.inertia_


def test_kneighbors_lists_the_nearest_centers_first():
    centers = np.array([[0, 0], [4, 0], [10, 0]], np.float32)
    model = KMeans(3, init=centers).fit(centers)
    distances, indices = model.kneighbors(np.array([[2, 0], [9, 0]], np.float32), 3)
    assert indices.tolist() == [[0, 1, 2], [2, 1, 0]]
    assert distances.tolist() == [[2, 2, 8], [1, 5, 9]]
    for count, message in (0, "n_neighbors"), (1.5, "n_neighbors"), (4, "there are 3 centers"):
        with pytest.raises(ValueError, match=message):
            model.kneighbors(centers, count)
