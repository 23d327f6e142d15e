"""Pickles written by a released version load, and predict the labels in the manifest."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

STORED_DIRECTORY = Path(__file__).parents[1] / "stored"
MANIFEST = {
    entry["model"]: entry for entry in json.loads((STORED_DIRECTORY / "manifest.json").read_text())
}
PICKLE_NAMES = sorted(path.name for path in STORED_DIRECTORY.glob("*.pkl"))


def test_manifest_lists_every_pickle():
    assert len(PICKLE_NAMES) >= 7
    assert sorted(name for name in MANIFEST if name.endswith(".pkl")) == PICKLE_NAMES


@pytest.mark.parametrize("name", PICKLE_NAMES)
def test_released_pickle_predicts_manifest_labels(name):
    model = pickle.loads((STORED_DIRECTORY / name).read_bytes())
    rows = np.load(STORED_DIRECTORY / MANIFEST[name]["input"])
    expected = [int(label) for label in MANIFEST[name]["labels"].split()]
    assert model.labels_.tolist() == expected
    assert model.predict(rows).tolist() == expected
    assert model.transform(rows).argmin(axis=1).tolist() == expected
    distances, indices = model.kneighbors(rows, 2)
    assert indices[:, 0].tolist() == expected
    np.testing.assert_allclose(distances, np.sort(model.transform(rows))[:, :2], rtol=1e-12)
    # get_params reads every constructor parameter, so it fails if the pickle lacks one.
    assert model.get_params()["n_clusters"] == len(model.cluster_centers_)
