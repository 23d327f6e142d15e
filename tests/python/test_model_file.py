"""Model files pass between Python and the command, and predict the same labels on both sides."""

import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import coo_matrix
from sklearn.exceptions import NotFittedError

import centrik
from centrik import KCenter, KMeans, KMedoids, MiniBatchKMeans

STORED_DIRECTORY = Path(__file__).parents[1] / "stored"
STORED_MODELS = {
    entry["model"]: entry
    for entry in json.loads((STORED_DIRECTORY / "manifest.json").read_text())
    if entry["model"].endswith(".json")
}

pytestmark = pytest.mark.skipif(
    "CENTRIK_PROGRAM" not in os.environ, reason="libcentrik_model is built with the command"
)


def run_command(*arguments):
    """Returns the labels that the command writes."""
    command = os.environ["CENTRIK_PROGRAM"], *map(str, arguments), "--quiet", "--labels", "-"
    process = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert process.returncode == 0, process.stderr
    return [int(label) for label in process.stdout.split() if label.isdecimal()]


def read_stored_input(name):
    if name.endswith(".npy"):
        return np.load(STORED_DIRECTORY / name)
    frame = pandas.read_csv(STORED_DIRECTORY / name)
    if name == "roads.csv":  # the command numbers named nodes in order of first appearance
        endpoints = frame[["from", "to"]].to_numpy()
        frame[["from", "to"]] = pandas.factorize(endpoints.ravel())[0].reshape(-1, 2)
    return frame


@pytest.mark.parametrize("name", STORED_MODELS)
def test_released_model_predicts_its_labels_and_is_saved_unchanged(name, tmp_path):
    entry = STORED_MODELS[name]
    model = pickle.loads(pickle.dumps(centrik.load(STORED_DIRECTORY / name)))
    labels = model.predict(read_stored_input(entry["input"]))
    assert labels.tolist() == [int(label) for label in entry["labels"].split()]
    model.save(tmp_path / name)
    expected = json.loads((STORED_DIRECTORY / name).read_text())
    assert json.loads((tmp_path / name).read_text()) == expected


def test_python_predicts_with_the_columns_that_the_command_selected(blobs, tmp_path):
    rows, path = tmp_path / "rows.npy", tmp_path / "model.json"
    np.save(rows, blobs)
    expected = run_command("kmedoids", rows, "-k", 3, "--columns", "3,1", "--model", path)
    model = centrik.load(path)
    assert isinstance(model, KMedoids)
    assert model.predict(blobs).tolist() == expected
    assert model.predict(coo_matrix(blobs)).tolist() == expected
    assert_array_equal(model.cluster_centers_, blobs[model.medoid_indices_][:, [3, 1]])


def test_command_finds_the_columns_of_a_saved_model_by_name(blobs, tmp_path):
    frame = pandas.DataFrame(blobs * [1, 100, 1, 1] + 1e9, columns=["a", "b", "c", "größe"])
    model = KMeans(3, standardize=True).fit(frame)
    model.save(tmp_path / "model.json")
    frame.iloc[:, ::-1].to_csv(tmp_path / "rows.csv", index=False)
    labels = run_command("predict", tmp_path / "model.json", tmp_path / "rows.csv")
    assert labels == model.labels_.tolist()


@pytest.mark.parametrize("metric", ["l1", "precomputed", "graph"])
def test_command_predicts_with_a_saved_model_of_an_array(metric, tmp_path):
    name = {"l1": "rows.npy", "precomputed": "costs.npy", "graph": "edges.npy"}[metric]
    model = KMedoids(3, metric=metric, effort="quick").fit(read_stored_input(name))
    model.save(tmp_path / "model.json")
    labels = run_command("predict", tmp_path / "model.json", STORED_DIRECTORY / name)
    assert labels == model.labels_.tolist()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("estimator_class", [KMeans, MiniBatchKMeans, KCenter])
def test_round_trip_keeps_the_centers_and_distances(blobs, tmp_path, estimator_class, dtype):
    rows = blobs.astype(dtype)
    model = estimator_class(3).fit(rows)
    model.save(str(tmp_path / "model.json"))
    loaded = centrik.load(str(tmp_path / "model.json"))
    assert_array_equal(loaded.cluster_centers_, model.cluster_centers_, strict=True)
    assert_array_equal(loaded.transform(rows), model.transform(rows))
    assert loaded.score(rows) == model.score(rows)


def test_assigned_centers_are_saved_without_the_rows_of_the_fit(blobs, tmp_path):
    model = KMedoids(3).fit(blobs)
    model.cluster_centers_ = blobs[:3].tolist()
    model.save(tmp_path / "model.json")
    loaded = centrik.load(tmp_path / "model.json")
    assert_array_equal(loaded.cluster_centers_, blobs[:3])
    assert not hasattr(loaded, "medoid_indices_")


def test_file_errors_raise_the_matching_exception(blobs, tmp_path):
    path = tmp_path / "model.json"
    with pytest.raises(FileNotFoundError):
        centrik.load(path)
    with pytest.raises(NotFittedError):
        KMeans(3).save(path)
    with pytest.raises(OSError, match="absent"):
        KMeans(3).fit(blobs).save(tmp_path / "absent" / "model.json")
    stored = json.loads((STORED_DIRECTORY / "kmeans.json").read_text())
    for key, value, message in [
        ("version", 99, "version 99"),
        ("problem", "dbscan", "unknown problem"),
        ("metric", "mahalanobis", "mahalanobis"),
        ("centers", None, "no centers"),
    ]:
        path.write_text(json.dumps(stored | {key: value}))
        with pytest.raises(ValueError, match=message):
            centrik.load(path)


def test_numeric_edges_name_the_nodes_of_a_loaded_graph_model(tmp_path):
    edges = [(1, 2, 1), (2, 3, 1), (3, 4, 9), (4, 5, 1), (5, 6, 1)]
    table, model = tmp_path / "edges.csv", tmp_path / "model.json"
    pandas.DataFrame(edges, columns=["from", "to", "length"]).to_csv(table, index=False)
    run_command("kmedoids", table, "--metric", "graph", "-k", 2, "--model", model)
    estimator = centrik.load(model)
    assert estimator.transform(pandas.read_csv(table)).min(1).tolist() == [1, 0, 1, 1, 0, 1]
    extended_edges = np.array([*edges, (0, 1, 1)], float)
    assert estimator.transform(extended_edges).min(1).tolist() == [2, 1, 0, 1, 1, 0, 1]


def test_loaded_model_selects_the_columns_of_a_nested_list(blobs, tmp_path):
    table, model = tmp_path / "rows.csv", tmp_path / "model.json"
    np.savetxt(table, blobs, delimiter=",")
    run_command("kmeans", table, "-k", 3, "--columns", "3,2,1,0", "--model", model)
    estimator = centrik.load(model)
    assert_array_equal(estimator.predict(blobs.tolist()), estimator.predict(blobs))


@pytest.mark.parametrize(
    "categories",
    [np.float32([0.1, 0.2, 0.3]), pandas.date_range("2020-01-01", periods=3), [" x", " y", " z"]],
    ids=["float32", "dates", "spaces"],
)
def test_command_matches_the_categories_of_a_saved_model(categories, tmp_path):
    frame = pandas.DataFrame({"a": [0.0, 0.01, 0.02], "c": categories})
    table, model = tmp_path / "rows.csv", tmp_path / "model.json"
    estimator = KMeans(3, categorical="c").fit(frame)
    estimator.save(model)
    frame.assign(a=0.0).to_csv(table, index=False)
    assert run_command("predict", model, table) == estimator.labels_.tolist()


def test_loaded_estimator_names_its_categorical_columns(tmp_path):
    frame = pandas.DataFrame({"a": [0.0, 1.0], "c": ["x", "y"]})
    KMeans(2, categorical=1).fit(frame).save(tmp_path / "model.json")
    assert centrik.load(tmp_path / "model.json").categorical == ["c"]
