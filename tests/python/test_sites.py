"""n_outliers, sites, directed graphs, named nodes and infinite costs."""

import numpy as np
import pandas as pd
import pytest

import centrik

ROWS = np.array([[0, 0], [1, 0], [2, 0], [900, 0], [50, 0], [51, 0], [52, 0]], np.float32)
ROADS = pd.DataFrame(
    {"km": [1.0, 1, 20, 2, 2], "to": list("BCDEF"), "from": list("ABCDE")},
)
ROW_CENTER_ESTIMATORS = centrik.KMedoids, centrik.KCenter


@pytest.mark.parametrize("estimator", [centrik.KMeans, *ROW_CENTER_ESTIMATORS])
@pytest.mark.parametrize("n_outliers", [1, 0.15])
def test_outlier_gets_no_cluster(estimator, n_outliers):
    model = estimator(2, n_outliers=n_outliers).fit(ROWS)
    assert list(model.labels_ < 0) == [False, False, False, True, False, False, False]
    assert sorted(model.cluster_centers_[:, 0]) == [1, 51]
    assert model.predict(ROWS)[3] == model.labels_[4]


@pytest.mark.parametrize("estimator", ROW_CENTER_ESTIMATORS)
def test_sparse_rows_have_the_same_outliers(estimator):
    sparse = pytest.importorskip("scipy.sparse")
    model = estimator(2, n_outliers=1).fit(sparse.csr_array(ROWS))
    assert list(model.labels_) == list(estimator(2, n_outliers=1).fit(ROWS).labels_)


def test_invalid_outlier_counts_are_rejected():
    for n_outliers in -1, 1.5, "2%":
        with pytest.raises(ValueError, match="outliers"):
            centrik.KMeans(2, n_outliers=n_outliers).fit(ROWS)


@pytest.mark.parametrize("estimator", ROW_CENTER_ESTIMATORS)
def test_sites_are_matched_by_column_name(estimator):
    rows = pd.DataFrame(np.delete(ROWS, 3, axis=0), columns=["x", "y"])
    sites = pd.DataFrame({"y": [0, 1, 9, 1], "x": [25, 51, 1, 1]})
    model = estimator(2, keep=[1]).fit(rows, sites=sites)
    assert model.cluster_centers_.tolist() == [[51, 1], [1, 1]]
    assert list(model.labels_) == list(model.predict(rows)) == [1, 1, 1, 0, 0, 0]


def test_infinite_cost_excludes_a_site():
    costs = np.array([[1, 9, 4], [1, 9, 4], [np.inf, 1, 4], [1, np.inf, 4]])
    model = centrik.KMedoids(1, metric="precomputed").fit(costs)
    assert (list(model.medoid_indices_), model.inertia_) == ([2], 16)
    with pytest.raises(ValueError, match="infinite cost"):
        model.fit(costs[:, :2])


def test_named_nodes(tmp_path):
    people = pd.Series([1, 1, 1, 1, 1, 9], index=list("FEDCBA"))
    model = centrik.KMedoids(2, metric="graph", keep=["E"]).fit(ROADS, sample_weight=people)
    assert list(model.node_names_) == list("ABCDEF")
    assert list(model.node_names_[model.medoid_indices_]) == ["E", "A"]
    reversed_edges = list(ROADS[["from", "to", "km"]].itertuples(index=False))[::-1]
    model.save(tmp_path / "model.json")
    for fitted in model, centrik.load(tmp_path / "model.json"):
        assert list(fitted.predict(reversed_edges)) == [0, 0, 0, 1, 1, 1]  # E, F, D, C, B, A
    with pytest.raises(ValueError, match="candidates has the node 'Z'"):
        model.set_params(candidates=["Z"]).fit(ROADS)


def test_directed_graph(tmp_path):
    model = centrik.KCenter(2, metric="graph", directed=True).fit(ROADS)
    assert (sorted(model.center_indices_), model.radius_) == ([0, 3], 4)
    model.save(tmp_path / "model.json")
    for fitted in model, centrik.load(tmp_path / "model.json"):
        assert list(fitted.transform(ROADS)[:, model.labels_[5]]) == [np.inf] * 3 + [0, 2, 4]


def test_errors_name_nodes():
    model = centrik.KMedoids(1, metric="graph", directed=True, candidates=["B"])
    with pytest.raises(ValueError, match="node 'A' has an infinite cost from every allowed"):
        model.fit(ROADS)
    model.set_params(candidates=["A"]).fit(ROADS)
    with pytest.raises(ValueError, match="node 'Z' has an infinite cost from every center"):
        model.predict([("A", "B", 1), ("Z", "B", 1)])


def test_silhouette_of_a_directed_graph():
    edges = [(0, 1, 1), (1, 2, 8), (2, 3, 2), (3, 0, 4)]
    paths_to_row = [[0, 14, 6, 4], [1, 0, 7, 5], [9, 8, 0, 13], [11, 10, 2, 0]]
    labels = [0, 0, 1, 1]
    expected = centrik.silhouette_score(paths_to_row, labels, metric="precomputed")
    score = centrik.silhouette_score(edges, labels, metric="graph", directed=True)
    assert score == pytest.approx(expected)
    assert score != pytest.approx(centrik.silhouette_score(edges, labels, metric="graph"))


def test_outlier_count_is_checked_before_size_bounds():
    with pytest.raises(ValueError, match="outlier count of 6 leaves fewer than k = 2"):
        centrik.KMedoids(2, n_outliers=6, size_min=2).fit(ROWS)


def test_sites_with_a_shared_name_in_another_position_are_rejected():
    frame = pd.DataFrame({"a": [0.0, 1.0], "b": [5.0, 9.0]})
    with pytest.raises(ValueError, match=r"sites has the columns \['b', 'A'\]"):
        centrik.KMedoids(1).fit(frame, sites=frame[["b", "a"]].rename(columns={"a": "A"}))


def test_first_rows_complete_kept_nodes_that_are_named():
    model = centrik.KMedoids(2, metric="graph", init="first", keep={"a"}, max_iter=0)
    model.fit([("a", "b", 1), ("b", "c", 2)])
    assert model.node_names_[model.medoid_indices_].tolist() == ["a", "b"]
