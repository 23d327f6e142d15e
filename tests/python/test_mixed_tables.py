"""Gower's distance and one-hot categories on data frames, and their model files."""

import os
import pickle
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import centrik
from centrik import KCenter, KMeans, KMedoids, MiniBatchKMeans

COLUMNS = {
    "plan": ["basic", "basic", None, "pro", "pro", "trial"],
    "age": [20.0, None, 24.0, 60.0, 56.0, 58.0],
    "active": [True, True, False, False, None, False],
    "zone": [7, 7, 7, -3, -3, 9],
}
FRAME = pandas.DataFrame(COLUMNS)
ENCODED = FRAME.assign(plan=[0, 0, None, 1, 1, 2], zone=[1, 1, 1, 0, 0, 2]).to_numpy(float)
GOWER = {"metric": "gower", "categorical": ["zone"], "keep": [1, 3], "effort": "quick"}
GOWER_DISTANCES = [[0, 1], [0, 1], [1 / 2, 1.9 / 3], [1, 0], [1, 0.1 / 3], [1, 2.05 / 4]]

needs_command = pytest.mark.skipif(
    "CENTRIK_PROGRAM" not in os.environ, reason="libcentrik_model is built with the command"
)


def create_table(kind):
    if kind == "polars":
        polars = pytest.importorskip("polars")
        return polars.DataFrame(COLUMNS, schema_overrides={"plan": polars.Categorical})
    if kind == "arrow":
        return pytest.importorskip("pyarrow").table(COLUMNS)
    return {
        "pandas": FRAME,
        "nullable": FRAME.convert_dtypes(),
        "objects": FRAME.convert_dtypes().to_numpy(),
        "lists": list(zip(*COLUMNS.values(), strict=True)),
    }[kind]


@pytest.mark.parametrize("kind", ["pandas", "nullable", "polars", "arrow", "objects", "lists"])
def test_gower_distances_on_every_kind_of_table(kind):
    table = create_table(kind)
    model = KMedoids(2, **GOWER | {"categorical": [3]}).fit(table)
    assert_allclose(model.transform(table), GOWER_DISTANCES, atol=1e-15)
    assert_array_equal(model.labels_, [0, 0, 0, 1, 1, 1])
    assert model.categories_ == [["basic", "pro", "trial"], None, None, ["-3", "7", "9"]]
    assert model.decoded_centers_[1].tolist() == ["pro", 60, 0, "-3"]


def test_category_type_marks_numbers_as_categories():
    frame = FRAME.astype({"zone": "category"})
    model = KMedoids(2, **GOWER | {"categorical": None}).fit(frame)
    assert_allclose(model.transform(frame), GOWER_DISTANCES, atol=1e-15)


def test_prediction_uses_the_ranges_and_categories_of_the_fit():
    model = pickle.loads(pickle.dumps(KCenter(2, **GOWER).fit(FRAME)))
    new = pandas.DataFrame([["gold", 50, False, -3.0], ["basic", 900, None, 8]], columns=[*COLUMNS])
    assert_allclose(model.transform(new), [[1, 1.25 / 4], [1 / 2, 1]])
    assert_array_equal(model.predict(new), [1, 0])


def test_sites_may_have_a_new_category():
    sites = [["gold", None, True, 7], ["pro", 58, False, -3]]
    model = KMedoids(2, **GOWER | {"keep": [0, 1]}).fit(FRAME, sites=sites)
    assert model.decoded_centers_[:, [0, 3]].tolist() == [["gold", "7"], ["pro", "-3"]]
    new = pandas.DataFrame([["iron", 1, True, 7], ["gold", 1, True, 7]], columns=[*COLUMNS])
    assert_allclose(model.transform(new)[:, 0], [1 / 3, 0])


def test_numeric_categories_match_by_value():
    frame = FRAME.assign(plan=["1.50"] * 3 + ["2.25"] * 3, zone=["007"] * 3 + ["07"] * 3)
    model = KMedoids(2, **GOWER).fit(frame)
    new = frame.iloc[[3, 3]].assign(plan=2.25, zone=["07", 7])  # 7 has the value of two categories
    assert_allclose(model.transform(new)[:, 1], [0, 1 / 4])


def test_prediction_names_an_absent_column():
    with pytest.raises(ValueError, match="yet now missing:\n- age"):
        KMedoids(2, **GOWER).fit(FRAME).predict(FRAME.drop(columns="age"))


def test_decoded_centers_can_initialize_a_fit():
    centers = KMedoids(2, **GOWER | {"keep": [5, 0]}).fit(FRAME).decoded_centers_
    model = KMedoids(2, **GOWER | {"keep": None}, init=centers, max_iter=0).fit(FRAME)
    assert sorted(model.medoid_indices_) == [0, 5]


def test_silhouette_rejects_missing_text_labels():
    with pytest.raises(ValueError, match="labels has missing values"):
        centrik.silhouette_score(FRAME, FRAME["plan"], metric="gower")


def test_silhouette_matches_that_of_the_distance_matrix():
    from sklearn.metrics import silhouette_score

    labels = [0, 0, 0, 1, 1, 1]
    model = KMedoids(2, **GOWER).fit(FRAME)
    model.cluster_centers_ = ENCODED
    matrix = model.transform(FRAME)
    actual = centrik.silhouette_score(FRAME, labels, metric="gower", categorical="zone")
    assert actual == pytest.approx(silhouette_score(matrix, labels, metric="precomputed"))


def test_one_hot_fit_equals_a_fit_of_the_encoded_table():
    frame = FRAME.iloc[[0, 3, 5, 0, 3]].assign(age=[20, 60, 58, 22, 55])
    plans, zones = np.eye(3)[[0, 1, 2, 0, 1]], np.eye(3)[[1, 0, 2, 1, 0]]
    encoded = np.column_stack([plans, frame["age"], frame["active"].astype(float), zones])
    mask = [True, False, False, True]
    model = KMeans(2, categorical=mask, init=frame.iloc[:2, ::-1]).fit(frame)
    assert_array_equal(
        model.cluster_centers_, KMeans(2, init=encoded[:2]).fit(encoded).cluster_centers_
    )
    assert model.n_features_in_ == 4
    assert model.decoded_centers_[:, [0, 3]].tolist() == [["basic", "7"], ["pro", "-3"]]


@pytest.mark.parametrize(
    ("estimator", "table", "message"),
    [
        (KMeans(2, categorical="plan"), FRAME, "'plan' has a missing value .* in row 2"),
        (KMeans(2, categorical="zone"), FRAME, "'plan' is not numeric"),
        (KMeans(2, categorical="area"), FRAME, "categorical has 'area'"),
        (KMedoids(2, categorical=0, metric="graph"), FRAME, "does not apply to metric='graph'"),
        (KMedoids(2, **GOWER), FRAME.assign(day=pandas.Timestamp(0)), "'day' is not numeric"),
        (KMedoids(2, **GOWER), FRAME.assign(tags=[[1]] * 6), "'tags' has nested values"),
    ],
)
def test_invalid_columns_are_named(estimator, table, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(table)


def test_calls_without_all_rows_reject_categorical():
    with pytest.raises(ValueError, match="partial_fit does not support categorical"):
        MiniBatchKMeans(2, categorical=0).partial_fit(np.eye(3))
    with pytest.raises(ValueError, match="kmeans_batch does not take categorical"):
        centrik.kmeans_batch([np.eye(3)], 2, categorical=0)


def compute_command_distances(*arguments):
    command = os.environ["CENTRIK_PROGRAM"], *arguments, "--quiet", "--distances", "d.npy"
    subprocess.run(command, check=True, timeout=200)
    return np.load("d.npy")


@needs_command
@pytest.mark.parametrize(
    "fit", ["kmedoids --metric gower --keep 1,3", "kmeans --missing mean --standardize"]
)
def test_model_files_pass_in_both_directions(fit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("t.csv", index=False)
    options = "-k 2 --effort quick --categorical plan,zone --model command.json"
    expected = compute_command_distances(*fit.split(), "t.csv", *options.split())
    model = centrik.load("command.json")
    assert_allclose(model.transform(FRAME.iloc[:, ::-1]).min(axis=1), expected, atol=1e-14)
    with pytest.raises(ValueError, match="the model's column 'age' is absent"):
        model.predict(FRAME.drop(columns="age"))
    model.save("python.json")
    assert Path("python.json").read_text() == Path("command.json").read_text()
    if model.metric == "gower":
        KMedoids(2, **GOWER).fit(FRAME).save("python.json")
        assert_array_equal(compute_command_distances("predict", "python.json", "t.csv"), expected)


def test_example_finds_the_segments(capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/customer_segments.py"))
    model, customers = example["model"], example["customers"]
    plans = customers["plan"].to_numpy()[model.medoid_indices_]
    assert (plans[model.labels_] == customers["plan"]).mean() > 0.9
    assert capsys.readouterr().out.endswith(f"segment {list(plans).index('business')}\n")


def test_decoded_centers_restart_a_converged_fit():
    frame = pandas.DataFrame({"a": [0.0, 0.1, 5.0, 5.1], "c": list("xxyy")})
    first = KMeans(2, categorical="c").fit(frame)
    second = KMeans(2, categorical="c", init=first.decoded_centers_).fit(frame)
    assert second.labels_.tolist() == first.labels_.tolist()


def test_gower_predicts_numeric_columns_with_pandas_na():
    frame = pandas.DataFrame({"a": [1, 2, 3, 4], "b": [1.5, pandas.NA, 2, 3]})
    model = KMedoids(2, metric="gower").fit(frame)
    assert model.predict(frame).tolist() == model.labels_.tolist()


def test_one_hot_site_of_an_unseen_category_decodes_as_none():
    frame = pandas.DataFrame({"a": [0.0, 1.0], "c": ["x", "y"]})
    model = KMedoids(1, categorical="c").fit(frame, sites=frame[:1].assign(c="p"))
    assert model.decoded_centers_.tolist() == [[0.0, None]]
