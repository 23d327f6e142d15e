"""scikit-learn's conventions, and the parameters that mirror the command's options."""

import pickle

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning

from centrik import (
    ClusteringWarning,
    KCenter,
    KMeans,
    KMedoids,
    MiniBatchKMeans,
    _progress,
    silhouette_score,
)
from centrik._data.element_types import narrow_in_place


def compute_distances(rows, centers):
    return np.linalg.norm(rows[:, None] - centers[None], axis=2)


@pytest.mark.parametrize("max_iter", [2, 300])
def test_iteration_count_is_that_of_scikit_learn(blobs, max_iter):
    parameters = {"n_clusters": 5, "init": blobs[:5], "tol": 0, "max_iter": max_iter}
    expected = cluster.KMeans(**parameters).fit(blobs)
    assert KMeans(**parameters).fit(blobs).n_iter_ == expected.n_iter_


def test_centers_that_do_not_move_take_one_iteration():
    rows, centers = [[0.0], [2.0], [10.0]], [[1.0], [10.0]]
    assert KMeans(2, init=centers).fit(rows).n_iter_ == 1
    assert KMeans(2, init=rows[1:]).fit(rows).n_iter_ == 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_distances_have_the_type_of_the_input(blobs, dtype):
    rows = blobs.astype(dtype)
    model = KMeans(3).fit(rows)
    distances = model.transform(rows)
    assert distances.dtype == model.kneighbors(rows, 1)[0].dtype == dtype
    assert_allclose(distances, compute_distances(blobs, model.cluster_centers_), rtol=1e-5)


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (3, 3), (50_001, 3)])
def test_narrowing_in_place_equals_a_cast(shape):
    doubles = np.random.default_rng(0).normal(size=shape)
    assert_array_equal(narrow_in_place(doubles.copy()), doubles.astype(np.float32), strict=True)


def test_too_few_clusters_is_a_convergence_warning():
    with pytest.warns(ConvergenceWarning, match=r"clusters \(2\) found smaller") as caught:
        KMedoids(3).fit_transform([[1], [1], [2]])
    assert isinstance(caught[0].message, ClusteringWarning)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("is_fitted", [False, True])
def test_predict_uses_assigned_centers(blobs, is_fitted):
    model = KMeans(3).fit(blobs[:, :2] + 1e12) if is_fitted else KMeans(3)
    for centers in blobs[:5, :2], blobs[:4]:
        rows = blobs[:, : centers.shape[1]]
        model.cluster_centers_ = centers
        expected = compute_distances(rows, centers)
        assert_array_equal(model.predict(rows), expected.argmin(axis=1))
        assert_allclose(pickle.loads(pickle.dumps(model)).transform(rows), expected, atol=1e-6)
    with pytest.raises(ValueError, match="expecting 4 features"):
        model.predict(blobs[:, :3])


def test_partial_fit_continues_from_assigned_centers(blobs):
    model = MiniBatchKMeans(3).fit(blobs)
    model.cluster_centers_ = blobs[:5]
    expected = MiniBatchKMeans(5, init=blobs[:5]).partial_fit(blobs)
    assert_array_equal(model.partial_fit(blobs).cluster_centers_, expected.cluster_centers_)


def test_callable_init_runs_n_init_times_and_the_best_wins(blobs):
    starts = []

    def sample_rows(X, n_clusters, random_state):
        starts.append(X[random_state.choice(len(X), n_clusters, replace=False)])
        return starts[-1]

    model = KMeans(3, init=sample_rows, n_init=4, max_iter=0).fit(blobs)
    objectives = [np.square(compute_distances(blobs, start).min(axis=1)).sum() for start in starts]
    assert len(set(objectives)) == 4
    assert model.inertia_ == pytest.approx(min(objectives))
    assert model.inertia_ == model.fit(blobs).inertia_


@pytest.mark.parametrize(
    ("foreign", "native"),
    [
        ({"method": "fasterpam", "init": "first"}, {"algorithm": "eager", "init": [0, 1, 2]}),
        ({"method": "fastpam1", "init": "heuristic"}, {"algorithm": "pam", "init": "build"}),
        (
            {"method": "alternate", "init": "k-medoids++"},
            {"algorithm": "alternate", "init": "k-means++"},
        ),
        ({"init": "first", "keep": [1]}, {"init": [0, 2], "keep": [1]}),
    ],
)
def test_kmedoids_takes_the_names_of_other_packages(blobs, foreign, native):
    actual, expected = (KMedoids(3, max_iter=1, **p).fit(blobs) for p in (foreign, native))
    assert_array_equal(actual.medoid_indices_, expected.medoid_indices_)


def test_kmedoids_starts_from_the_rows_nearest_to_a_table(blobs):
    model = KMedoids(3, init=blobs[[7, 70, 200]] + 1e-3, max_iter=0).fit(blobs)
    assert model.medoid_indices_.tolist() == [7, 70, 200]


@pytest.mark.parametrize("estimator_class", [KMeans, KMedoids, KCenter])
def test_range_selects_the_best_silhouette(blobs, estimator_class):
    model = estimator_class(range(2, 6)).fit(blobs)
    assert model.n_clusters_ == len(model.get_feature_names_out()) == 3
    assert model.silhouette_ == pytest.approx(silhouette_score(blobs, model.labels_))
    assert not hasattr(model.set_params(n_clusters=4).fit(blobs), "silhouette_")


def test_standardize_equals_scaling_the_columns(blobs):
    rows = blobs * [1, 1e3, 1e-3, 50] + 7
    mean, deviation = rows.mean(axis=0), rows.std(axis=0)
    scaled = (rows - mean) / deviation
    model = KMeans(3, init=[0, 1, 2], standardize=True).fit(rows)
    expected = KMeans(3, init=[0, 1, 2]).fit(scaled)
    assert_allclose(model.cluster_centers_, expected.cluster_centers_ * deviation + mean)
    assert model.inertia_ == pytest.approx(expected.inertia_)
    model.cluster_centers_ = model.cluster_centers_[::-1]
    assert_array_equal(model.predict(rows), 2 - expected.labels_)


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (KMeans(range(2, 9, 2)).fit, "step 1"),
        (KMeans(range(1, 9)).fit, "start at 2"),
        (KMeans(range(5, 5)).fit, "non-empty"),
        (KMedoids(method="fastermsc").fit, "maximizes a silhouette"),
        (KMedoids(method="pam", algorithm="eager").fit, "conflicts"),
        (MiniBatchKMeans(standardize=True).partial_fit, "standardize"),
        (MiniBatchKMeans(range(2, 5)).partial_fit, "n_clusters"),
    ],
)
def test_unsupported_parameters_are_rejected(blobs, fit, message):
    with pytest.raises(ValueError, match=message):
        fit(blobs)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_verbose_shows_progress_on_stderr(blobs, capsys, monkeypatch, is_terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    expected = KMeans(3).fit(blobs).inertia_
    assert capsys.readouterr() == ("", "")
    assert KMeans(3, verbose=1).fit(blobs).inertia_ == expected
    output, errors = capsys.readouterr()
    assert output == ""
    assert f"[{'#' * 20}] 100% done, objective {expected:.6g}" in errors
    assert errors.endswith("\n")
    assert ("\r" in errors) == is_terminal


def test_exception_in_the_progress_callback_cancels_the_fit(blobs, monkeypatch):
    def raise_with_fraction(_, progress):
        raise OSError(0 <= progress.fraction < 1)

    monkeypatch.setattr(_progress.ProgressBar, "update", raise_with_fraction)
    with pytest.raises(OSError, match="True"):
        KMeans(3, n_init=10**6, verbose=1).fit(blobs)


def test_pandas_output_of_a_graph_is_indexed_by_node():
    edges = pandas.DataFrame({"from": [0, 1], "to": [1, 2], "km": [1.0, 2.0]}, ["a", "b"])
    model = KMedoids(1, metric="graph").set_output(transform="pandas")
    assert model.fit_transform(edges).to_dict() == {"kmedoids0": {0: 1, 1: 0, 2: 2}}


def test_array_after_a_fit_on_named_columns_warns(blobs):
    model = KMeans(3).fit(pandas.DataFrame(blobs, columns=list("abcd")))
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert_array_equal(model.predict(blobs), model.labels_)


def test_table_init_selects_the_nearest_standardized_row():
    rows = np.array([[0.0, 0], [1, 100], [0, 1000], [1, 1000]])
    model = KMedoids(1, init=[[1.0, 10]], standardize=True, max_iter=0).fit(rows)
    assert model.medoid_indices_.tolist() == [1]
