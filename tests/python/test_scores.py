"""silhouette_score compared with scikit-learn's."""

import numpy as np
import pytest

import centrik

metrics = pytest.importorskip("sklearn.metrics")


@pytest.fixture
def labelled_rows():
    rng = np.random.default_rng(0)
    labels = rng.integers(-1, 4, 500)
    return rng.normal(size=(500, 9)) + labels[:, None], labels


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock", "precomputed"])
def test_silhouette_matches_scikit_learn(labelled_rows, metric):
    rows, labels = labelled_rows
    if metric == "precomputed":
        rows = metrics.pairwise_distances(rows)
    expected = metrics.silhouette_score(rows, labels, metric=metric)
    assert centrik.silhouette_score(rows, labels, metric=metric) == pytest.approx(expected, 1e-5)


def test_text_labels_and_seeded_sampling(labelled_rows):
    rows, labels = labelled_rows
    unsampled = centrik.silhouette_score(rows, labels)
    assert centrik.silhouette_score(rows, [f"c{label}" for label in labels]) == unsampled
    first, same_seed, other_seed = (
        centrik.silhouette_score(rows, labels, sample_size=300, random_state=seed)
        for seed in (1, 1, 2)
    )
    assert first == same_seed != other_seed
    assert first == pytest.approx(unsampled, abs=0.05)


def test_invalid_labels_are_rejected(labelled_rows):
    rows, labels = labelled_rows
    with pytest.raises(ValueError, match="500 rows"):
        centrik.silhouette_score(rows, labels[:-1])
    with pytest.raises(ValueError, match="at least 2 clusters"):
        centrik.silhouette_score(rows, labels * 0)
