"""MiniBatchKMeans and compute_labels."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from centrik import KMeans, MiniBatchKMeans


def test_fit_without_labels_has_the_same_centers(blobs):
    expected = KMeans(3, effort="quick").fit(blobs)
    model = KMeans(3, effort="quick", compute_labels=False).fit(blobs)
    assert (model.labels_, model.inertia_) == (None, None)
    assert_array_equal(model.cluster_centers_, expected.cluster_centers_)
    assert_array_equal(model.fit_predict(blobs), expected.labels_)


def test_partial_fit_approaches_a_full_fit_and_resumes_from_a_pickle(blobs):
    batches = np.array_split(np.random.default_rng(0).permutation(blobs), 5)
    model = MiniBatchKMeans(3, batch_size=64).partial_fit(batches[0])
    restored = pickle.loads(pickle.dumps(model))
    for batch in batches[1:]:
        model.partial_fit(batch)
        restored.partial_fit(batch)
    assert_array_equal(restored.cluster_centers_, model.cluster_centers_)
    assert_array_equal(model.labels_, model.predict(batches[-1]))
    assert -model.score(blobs) < 1.05 * KMeans(3, effort="quick").fit(blobs).inertia_


def test_partial_fit_continues_a_fit(blobs):
    model = MiniBatchKMeans(3).fit(blobs)
    inertia = model.inertia_
    model.partial_fit(blobs[:1])
    assert inertia < -model.score(blobs) < 1.01 * inertia
    with pytest.raises(ValueError, match="features"):
        model.partial_fit(blobs[:, :1])


def test_first_batch_needs_k_rows(blobs):
    with pytest.raises(ValueError, match="k is 3 and there are 2 rows"):
        MiniBatchKMeans(3).partial_fit(blobs[:2])
