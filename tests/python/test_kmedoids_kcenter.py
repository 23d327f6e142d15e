"""KMedoids, KCenter and farthest_point_sampling."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from centrik import KCenter, KMedoids, farthest_point_sampling, silhouette_score

for_both_estimators = pytest.mark.parametrize("estimator_class", [KMedoids, KCenter])


def compute_distances(rows):
    return np.linalg.norm(rows[:, None] - rows, axis=2)


def get_solution(model):
    """Returns the centers' row indices, the objective, and its reduction over row distances."""
    if isinstance(model, KMedoids):
        return model.medoid_indices_, model.inertia_, np.sum
    return model.center_indices_, model.radius_, np.max


@for_both_estimators
def test_attributes_and_methods_agree(estimator_class, blobs):
    model = pickle.loads(pickle.dumps(estimator_class(3).fit(blobs)))
    rows, objective, reduce = get_solution(model)
    costs = compute_distances(blobs)[:, rows]
    assert_array_equal(model.cluster_centers_, blobs[rows])
    assert_array_equal(model.labels_, costs.argmin(axis=1))
    assert_array_equal(model.predict(blobs), model.labels_)
    assert_allclose(model.transform(blobs), costs, atol=1e-5)
    assert objective == pytest.approx(reduce(costs.min(axis=1)), 1e-5)
    assert model.score(blobs) == -objective


@for_both_estimators
def test_kept_rows_and_candidates(estimator_class, blobs):
    rows, _, _ = get_solution(estimator_class(3, keep=[7], candidates=range(10, 16)).fit(blobs))
    assert 7 in rows
    assert len(set(rows) & set(range(10, 16))) == 2
    with pytest.raises(ValueError, match="candidates is empty"):
        estimator_class(3, candidates=[]).fit(blobs)


@for_both_estimators
def test_square_condensed_and_rectangular_costs(estimator_class, blobs):
    square, weights = compute_distances(blobs[:40]), np.arange(40) % 3
    model = estimator_class(3, metric="precomputed").fit(square, sample_weight=weights)
    condensed = square[np.triu_indices(40, 1)]
    condensed_model = estimator_class(3, metric="precomputed").fit(condensed, sample_weight=weights)
    rows, objective, _ = get_solution(model)
    assert_array_equal(get_solution(condensed_model)[0], rows)
    assert_array_equal(model.predict(square[:5]), model.labels_[:5])
    assert_allclose(condensed_model.transform(condensed), square[:, rows], atol=1e-5)
    assert model.score(square, sample_weight=weights) == pytest.approx(-objective, 1e-6)

    sites, objective, reduce = get_solution(
        estimator_class(2, metric="precomputed").fit(square[:, :6])
    )
    assert objective == pytest.approx(reduce(square[:, sites].min(axis=1)), 1e-5)
    assert get_solution(estimator_class(1, metric="precomputed").fit([5.0]))[1] == 5


@for_both_estimators
def test_graph_input(estimator_class):
    edges = [(0, 1, 1), (1, 2, 1), (2, 3, 50), (3, 4, 1), (4, 5, 1)]
    model = estimator_class(2, metric="graph", keep=[1], candidates=[4]).fit(
        edges, sample_weight=np.ones(6)
    )
    assert get_solution(model)[1] == {KMedoids: 4, KCenter: 1}[estimator_class]
    assert_array_equal(model.predict(edges), model.labels_)
    assert sorted(model.transform(edges)[0]) == [1, 53]
    assert silhouette_score(edges, model.labels_, metric="graph") > 0.9
    with pytest.raises(ValueError, match="X has 6 rows"):
        model.fit(edges, sample_weight=np.ones(5))


def test_single_medoid_and_sampled_fit(blobs):
    model = KMedoids(1).fit(np.array([[0.0], [2], [3], [7], [40]]))
    assert (list(model.medoid_indices_), model.inertia_) == ([2], 45)
    unsampled, sampled = (KMedoids(3, sample=sample).fit(blobs).inertia_ for sample in (None, 60))
    assert unsampled <= sampled < 1.3 * unsampled


def test_lower_bound_and_radius_parameter(blobs):
    costs = compute_distances(blobs[:14])
    optimum = min(costs[:, centers].min(axis=1).max() for centers in combinations(range(14), 3))
    model = KCenter(3, effort="quick").fit(blobs[:14])
    assert model.lower_bound_ <= optimum <= model.radius_ * (1 + 1e-6) <= 2.001 * optimum
    assert KCenter(radius=2).fit(blobs).radius_ <= 2
    assert len(KCenter().fit(blobs).center_indices_) == 8
    with pytest.raises(ValueError, match="not both"):
        KCenter(3, radius=2).fit(blobs)


def test_farthest_point_sampling(blobs):
    costs, order = compute_distances(blobs), [4]
    while len(order) < 20:
        order.append(costs[order].min(axis=0).argmax())
    assert_array_equal(farthest_point_sampling(blobs, 20, init=4), order)
    assert_array_equal(farthest_point_sampling(blobs, 20, init=order[:5]), order)
    assert_array_equal(farthest_point_sampling([[0], [0], [5], [5]], 4), [0, 2, 1, 3])


@for_both_estimators
@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([(1, 2, 7), (2, 3, 9), (3, 4, 5)], "node 0 is in no edge"),
        ([(0, 1, 7), (1, 3, 9), (3, 4, 5)], "node 2 is in no edge"),
        ([(1, 2, 7), (2, 2.5, 9)], "row 1, column 1"),
        ([(1, 2, 7), (-3, 2, 9)], "row 1, column 0"),
        ([(1, 2, 7), (2, np.nan, 9)], "row 1, column 1"),
    ],
)
def test_invalid_node_numbering_is_rejected(estimator_class, edges, message):
    with pytest.raises(ValueError, match=message):
        estimator_class(2, metric="graph").fit(edges)


def test_node_numbering_is_checked_by_every_entry_point():
    edges = np.array([(1, 2, 7), (2, 3, 9)])
    model = KMedoids(2, metric="graph").fit([(0, 1, 1), (1, 2, 1), (2, 3, 1)])
    for call in (
        lambda: model.predict(edges),
        lambda: farthest_point_sampling(edges, 2, metric="graph"),
        lambda: silhouette_score(edges, [0, 0, 1, 1], metric="graph"),
    ):
        with pytest.raises(ValueError, match="node 0"):
            call()


def test_self_loop_declares_an_isolated_node():
    model = KMedoids(2, metric="graph").fit([(0, 0, 0), (1, 2, 7), (2, 3, 9)])
    assert (sorted(model.medoid_indices_), model.inertia_) == ([0, 2], 16)
