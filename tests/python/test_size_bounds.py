"""size_min, size_max, balanced and demand."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import centrik

ROWS = np.random.default_rng(0).exponential(size=(60, 2))


@pytest.mark.parametrize(
    ("model", "power"),
    [
        (centrik.KMeans(12, balanced=True), 2),
        (centrik.KMeans(12, size_max=5, metric="cosine"), 1),
        (centrik.KMedoids(12, size_min=5, effort="quick"), 1),
    ],
)
def test_equal_sizes_match_the_hungarian_method(model, power):
    model.fit(ROWS)
    costs = np.repeat(model.transform(ROWS) ** power, 5, axis=1)
    assert np.bincount(model.labels_).tolist() == [5] * 12
    assert model.inertia_ == pytest.approx(costs[linear_sum_assignment(costs)].sum(), 1e-4)
    assert np.array_equal(model.predict(ROWS), model.transform(ROWS).argmin(axis=1))


def test_invalid_bounds_and_demands_raise():
    with pytest.raises(ValueError, match="size_max must be positive"):
        centrik.KMeans(3, size_max=0).fit(ROWS)
    with pytest.raises(ValueError, match="hold at most 57, and the row count is 60"):
        centrik.KMeans(3, size_max=19).fit(ROWS)
    with pytest.raises(ValueError, match=r"demand has shape \(2,\)"):
        centrik.KMedoids(3).fit_predict(ROWS, demand=[1, 2])


def test_depots_example_respects_the_capacity(capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/depots.py"))
    model, capacity = example["model"], example["capacity"]
    assert np.array_equal(model.loads_, np.bincount(model.labels_, example["people"]))
    assert model.loads_.max() <= capacity
    nearest = model.predict(example["locations"])
    assert np.bincount(nearest, example["people"]).max() > capacity
    assert capsys.readouterr().out.count(" serves ") == 5


def test_fit_predict_keeps_the_bounds_without_compute_labels(blobs):
    labels = centrik.KMeans(3, balanced=True, compute_labels=False).fit_predict(blobs)
    assert np.bincount(labels).tolist() == [100, 100, 100]
