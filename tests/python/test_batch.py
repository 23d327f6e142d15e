"""kmeans_batch and batched farthest_point_sampling give the results of single calls."""

import numpy as np
import pandas
import pytest

import centrik

ROWS = np.random.default_rng(0).normal(size=(60, 9)).astype(np.float32)
SUBSPACES = ROWS.reshape(60, 3, 3).transpose(1, 0, 2)  # a strided view
RAGGED = [ROWS[:20, :3], ROWS[20:27, :3].tolist(), ROWS[27:, 3:6]]


@pytest.mark.parametrize("problems", [SUBSPACES, RAGGED])
def test_kmeans_batch_matches_single_fits(problems):
    starts = [np.asarray(rows)[:4] for rows in problems]
    weights = [np.arange(1.0, len(rows) + 1) for rows in problems]
    batch = centrik.kmeans_batch(problems, 4, init=starts, sample_weight=weights, max_iter=5)
    assert isinstance(batch.labels_, type(problems))
    assert isinstance(batch.cluster_centers_, type(problems))
    for index, rows in enumerate(problems):
        single = centrik.KMeans(4, init=starts[index], max_iter=5)
        single.fit(rows, sample_weight=weights[index])
        assert batch.cluster_centers_[index].dtype == single.cluster_centers_.dtype
        assert np.array_equal(batch.cluster_centers_[index], single.cluster_centers_)
        assert np.array_equal(batch.labels_[index], single.labels_)
        assert batch.inertia_[index] == single.inertia_


def test_problem_with_few_distinct_rows_repeats_its_last_center():
    problems = SUBSPACES.copy()
    problems[1:] = np.arange(60)[:, None] % 2
    with pytest.warns(centrik.ClusteringWarning, match="problem 1 and 1 more: only 2 clusters"):
        batch = centrik.kmeans_batch(problems, 3, init=[0, 1, 2], compute_labels=False)
    assert batch.cluster_centers_[1, :, 0].tolist() == [0, 1, 1]
    assert batch.labels_ is None and batch.inertia_ is None


@pytest.mark.parametrize("problems", [SUBSPACES, RAGGED, np.asfortranarray(SUBSPACES)])
def test_batched_sampling_matches_single_calls(problems):
    expected = [centrik.farthest_point_sampling(rows, 6, init=2) for rows in problems]
    assert np.array_equal(centrik.farthest_point_sampling(problems, 6, init=2), expected)


@pytest.mark.parametrize(
    ("problems", "parameters", "message"),
    [
        (RAGGED, {"n_clusters": 8}, "problem 1: k is 8 and there are 7 rows"),
        ([ROWS, ROWS[0]], {}, "problem 1: X must have rows and columns"),
        (ROWS, {}, "problems x rows x columns"),
        ([], {}, "no problems"),
        (SUBSPACES, {"init": ROWS[:8, :3]}, "for each of 3 problems, got the shape"),
        (SUBSPACES, {"init": SUBSPACES[:2, :8]}, "for each of 3 problems, got 2 tables"),
        (SUBSPACES, {"init": SUBSPACES[:, :7]}, "problem 0: k is 8, but the start has 7"),
        (SUBSPACES, {"sample_weight": np.ones(60)}, "for each of 3 problems"),
        (RAGGED, {"sample_weight": np.ones((3, 20))}, "problem 1: sample_weight has shape"),
    ],
)
def test_invalid_batch_is_rejected(problems, parameters, message):
    with pytest.raises(ValueError, match=message):
        centrik.kmeans_batch(problems, **parameters)


def test_batch_matches_series_and_columns_as_a_single_fit_does():
    frame = pandas.DataFrame(ROWS[:, :2] * [1, 9], columns=["a", "b"])
    weights, centers = pandas.Series(np.arange(60.0))[::-1], frame[:3][["b", "a"]]
    batch = centrik.kmeans_batch([frame], 3, sample_weight=[weights], init=[centers], max_iter=0)
    single = centrik.KMeans(3, init=centers, max_iter=0).fit(frame, sample_weight=weights)
    assert batch.inertia_[0] == single.inertia_


def test_batch_sampling_takes_mixed_tables():
    frame = pandas.DataFrame({"a": [0.0, 0.1, 1.0, 0.9], "c": list("xxyz")})
    assert centrik.farthest_point_sampling([frame], 3, metric="gower").tolist() == [[0, 2, 3]]
