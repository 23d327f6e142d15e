"""Categories, booleans and missing values: Gower's distance, one-hot columns and means."""

import json
from pathlib import Path

import numpy as np
import pytest

MIXED = """\
name,plan,age,active,zone
a,basic,20,true,7
b,basic,,TRUE,7.0
c,,24,False,7
d,pro,60,false,-3
e,pro,56,,-3
f,None,58,false,9
"""
ROWS = ("mixed.csv", "--id", "name", "--effort", "quick")
GOWER = ("kmedoids", *ROWS, "-k", 2, "--metric", "gower")
ONE_HOT = ("kmeans", *ROWS, "-k", 2, "--categorical", "plan,zone", "--missing", "mean")


@pytest.fixture(autouse=True)
def mixed_table(centrik):
    Path("mixed.csv").write_text(MIXED)


def read_model(path="m.json"):
    return json.loads(Path(path).read_text())


def test_pam_total_matches_r_on_penguins(centrik, data):
    """tests/library/kmedoids/reference/gower.R gives the total."""
    penguins = data / "real/penguins/penguins.csv"
    result = centrik.json("kmedoids", penguins, "-k", 6, "--metric", "gower", "--algorithm", "pam")
    assert (result["rows"], len(result["columns"])) == (344, 8)
    assert result["objective"] == pytest.approx(37.938599474073143, rel=1e-13)
    assert "lacks 5 of 8 values" in result["warnings"][0]


def test_incomplete_center_is_named_by_its_label_and_group(centrik):
    Path("t.csv").write_text("g,a,b,c,d\nx,1,1,1,1\nx,2,2,2,2\ny,3,3,3,3\ny,4,,,\n")
    fit = ("t.csv", "-k", 2, "--group-by", "g", "--effort", "quick", *GOWER[-2:])
    assert "center 1 of group 'y' lacks 3 of 4" in centrik.json("kcenter", *fit)["warnings"][0]


def test_gower_model_keeps_ranges_and_dictionaries(centrik):
    fixed = ("--keep", "b,d", "--categorical", "zone")
    outputs = ("--model", "m.json", "--distances", "d.npy", "--centers", "c.csv")
    assert centrik.labels(*GOWER, *fixed, *outputs) == [0, 0, 0, 1, 1, 1]
    assert np.load("d.npy") == pytest.approx([0, 0, 1 / 2, 0, 0.1 / 3, 2.05 / 4])
    assert Path("c.csv").read_text().split() == [
        "plan,age,active,zone",
        "basic,nan,1.0,7",
        "pro,60.0,0.0,-3",
    ]
    model = read_model()
    assert model["version"] == 2
    assert model["categories"] == [["basic", "pro", "None"], None, None, ["-3", "7", "9"]]
    assert model["centers"] == [[0, None, 1, 1], [1, 60, 0, 0]]

    Path("new.csv").write_text("zone,active,age,plan\n-3,false,50,gold\n8,true,900,basic\n")
    assert centrik.labels("predict", "m.json", "new.csv", "--distances", "d.npy") == [1, 0]
    assert np.load("d.npy") == pytest.approx([1.25 / 4, 1 / 3])
    assert centrik.json("predict", "m.json", "mixed.csv", "--missing", "skip")["rows"] == 3


def test_sites_may_have_missing_values_and_a_new_category(centrik):
    Path("sites.csv").write_text("plan,age,active,zone\ngold,,true,7\npro,58,false,-3\n")
    centrik(*GOWER, "--sites", "sites.csv", "--keep", "0,1", "--model", "m.json")
    Path("new.csv").write_text("plan,age,active,zone\niron,1,true,7\ngold,1,true,7\n")
    centrik("predict", "m.json", "new.csv", "--distances", "d.npy")
    assert np.load("d.npy") == pytest.approx([1 / 3, 0])


def test_one_hot_columns_and_means_match_an_encoded_table(centrik):
    plan = [[1, 0, 0], [1, 0, 0], [0.4, 0.4, 0.2], [0, 1, 0], [0, 1, 0], [0, 0, 1]]
    age, active = [20, 43.6, 24, 60, 56, 58], [1, 1, 0, 0, 0.4, 0]
    encoded = np.column_stack([plan, age, active, np.eye(3)[[1, 1, 1, 0, 0, 2]]])
    outputs = ("--model", "m.json", "--labels", "l.npy", "--centers", "c.npy")
    summary = centrik(*ONE_HOT, "--standardize", "--init-rows", "a,d", *outputs).stdout
    labels, centers = np.load("l.npy"), np.load("c.npy")
    assert list(labels) == [0, 0, 0, 1, 1, 1]
    assert centers == pytest.approx(np.array([encoded[:3].mean(0), encoded[3:].mean(0)]))
    assert read_model()["means"] == pytest.approx(encoded.mean(0))
    cluster_1 = next(line.split() for line in summary.splitlines() if line.split()[:1] == ["1"])
    assert cluster_1[-4::3] == ["pro", "-3"]

    Path("new.csv").write_text("plan,age,active,zone\ngold,,true,7\n")
    assert centrik.labels("predict", "m.json", "new.csv", "--distances", "d.npy") == [0]
    offsets = (np.array([0, 0, 0, 43.6, 1, 0, 1, 0]) - centers[0]) / encoded.std(0)
    assert np.load("d.npy") == pytest.approx([np.linalg.norm(offsets)])


def test_numeric_categories_match_by_value_and_new_ones_get_a_note(centrik):
    Path("t.csv").write_text("dose,age,active,code\n1.50,1,true,007\n2.25,2,false,07\n")
    fit = ("t.csv", "-k", 2, "--keep", "0,1", "--categorical", "dose,code", *GOWER[-2:])
    centrik("kmedoids", *fit, "--model", "m.json")
    Path("new.csv").write_text("dose,age,active,code\n1.5,1,true,007\n1.5,1,true,7\n")
    notes = centrik("predict", "m.json", "new.csv", "--distances", "d.npy").stderr
    assert list(np.load("d.npy")) == [0, 1 / 4]  # 7 has the value of two categories
    assert "column 'code' has categories that the fitted rows lack, such as '7'" in notes
    assert "column 'dose'" not in notes


def test_text_among_numbers_names_the_options_that_apply(centrik):
    centrik(*GOWER, "--model", "m.json")
    Path("mixed.csv").write_text(MIXED.replace("-3", "A/5", 1))
    assert "'A/5' is not a number; --categorical reads the column" in centrik.error(*GOWER)
    assert "--categorical" not in centrik.error("predict", "m.json", "mixed.csv")


def test_initial_centers_may_name_categories(centrik):
    Path("c.csv").write_text("zone,plan,age,active\n'-3,pro,60,false\n7,basic,20,true\n")
    centrik(*ONE_HOT, "--init", "c.csv", "--max-iter", 0, "--centers", "c.npy")
    expected = [[0, 1, 0, 60, 0, 1, 0, 0], [1, 0, 0, 20, 1, 0, 1, 0]]
    assert np.load("c.npy") == pytest.approx(np.array(expected), abs=1e-5)


def test_dictionaries_are_independent_of_threads_and_spilling(centrik):
    generator = np.random.default_rng(0)
    codes, values = generator.zipf(2, 300_000) % 40, generator.integers(0, 9, 300_000)
    lines = (f"c{code},{value or ''}\n" for code, value in zip(codes, values, strict=True))
    Path("long.csv").write_text("code,value\n" + "".join(lines))
    Path("short.csv").write_text("code,value\nc2,1\nc1,8\n")
    centrik("kmedoids", "short.csv", "-k", 2, "--keep", "0,1", *GOWER[-2:], "--model", "m.json")
    to_centers = [(codes != code) + np.abs(values - value) / 7 for code, value in [(2, 1), (1, 8)]]
    expected = np.where(values, np.minimum(*to_centers) / 2, codes > 2)
    expected[(codes == 0) & (values == 0)] = 1
    for threads in (1, 4):
        centrik("predict", "m.json", "long.csv", "--threads", threads, "--distances", "d.npy")
        assert np.allclose(np.load("d.npy"), expected, rtol=0, atol=1e-15)


def test_binary_columns_can_be_categories(centrik):
    np.save("codes.npy", np.array([[-100, 0], [100, 0], [0, 4]], np.int8))
    options = ("--metric", "gower", "--categorical", 0, "--keep", 0, "--distances", "d.npy")
    centrik("kmedoids", "codes.npy", "-k", 1, *options)
    assert list(np.load("d.npy")) == [0, 0.5, 1]


def test_booleans_are_features_and_text_gets_a_note(centrik):
    completed = centrik("kmeans", *ROWS, "-k", 2, "--missing", "skip", "--model", "m.json")
    assert "plan (text); --categorical plan would use the text\n" in completed.stderr
    assert read_model()["columns"] == ["age", "active", "zone"]
    assert read_model()["version"] == 1


def test_boolean_beside_a_location_keeps_the_haversine_default(centrik):
    Path("map.csv").write_text("lat,lon,open\n1,2,true\n3,4,false\n")
    assert centrik.json("kcenter", "map.csv", "-k", 1, "--effort", "quick")["metric"] == "haversine"


def test_output_adds_distances_and_centers(centrik):
    Path("t.csv").write_text("name;x\na;0,5\nb;1,5\nc;\nd;4,5\n")
    added = ("-o", "-", "--distance-column", "d", "--center-column", "c", "--missing", "skip")
    fit = ("kmedoids", "t.csv", "-k", 2, "--metric", "gower", "--exclude", "name", *added)
    assert centrik(*fit, "--id", "name", "--keep", "d,a").stdout.split() == [
        "name;x;cluster;d;c",
        "a;0,5;1;0,0;a",
        "b;1,5;1;0,25;a",
        "c;;-1;nan;",
        "d;4,5;0;0,0;d",
    ]
    by_number = centrik(*fit, "--keep", "3,0", "--model", "m.json").stdout
    assert by_number.endswith("d;4,5;0;0,0;3\n")
    assert centrik("predict", "m.json", "t.csv", *added).stdout == by_number
    assert "with --distance-column" in centrik.error(*fit, "--distance-column", "x", status=2)
    assert "both name the column" in centrik.error(*fit, "--center-column", "d", status=2)


def test_summary_explains_clusters_of_a_wide_table(centrik):
    rows = np.random.default_rng(0).normal(size=(30_000, 40)).astype(np.float32)
    rows[::3, 31] += 30
    rows[::3, 17] -= 3
    np.save("wide.npy", rows)
    summary = centrik("kmeans", "wide.npy", "-k", 2, "--init-rows", "0,1").stdout
    heading, first, second = summary.splitlines()[-3:]
    assert heading.endswith("in a sample")
    for line, means in (first, (30, -3)), (second, (0, 0)):
        features = [feature.split() for feature in line.split(": ")[1].split(", ")]
        assert [words[1] for words in features] == ["31", "17"]
        assert [float(words[3]) for words in features] == pytest.approx(means, abs=0.05)
        overall = [float(words[4].strip("()")) for words in features]
        assert overall == pytest.approx([10, -1], abs=0.1)


def test_summary_explains_clusters_by_weighted_categories(centrik):
    Path("w.txt").write_text("1\n1\n1\n1\n5\n0\n")
    summary = centrik(*GOWER, "--keep", "a,d", "--columns", "plan,age", "--weights", "w.txt").stdout
    assert summary.splitlines()[-2:] == [
        "     0: age 22 (48), plan=basic 100% (25%)",
        "     1: age 56.7 (48), plan=pro 100% (75%)",
    ]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((*ONE_HOT, "--exclude", "plan"), "--categorical has 'plan', but that column is left out"),
        ((*ONE_HOT, "--metric", "haversine"), "--categorical does not apply to the haversine"),
        ((*GOWER[:-1], "jaccard", "--missing", "mean"), "mean does not apply to the jaccard"),
        ((*GOWER, "--standardize"), "gower metric has no meaning on standardized"),
        (("kcenter", *GOWER[1:], "--algorithm", "stream"), "does not support the gower metric"),
    ],
)
def test_unsupported_combinations_are_usage_errors(centrik, arguments, expected):
    assert expected in centrik.error(*arguments, status=2)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"categories": [[], None]}, "a one-hot column needs a category"),
        ({"categories": [["a", 1], None]}, "'categories' is not"),
        ({"categories": [["a", "b"], None]}, "a shift and scale for each column"),
        ({"means": [1, None]}, "'means' is not"),
        ({"centers": [[1, None]]}, "'centers' is not"),
    ],
)
def test_corrupt_encoding_is_rejected(centrik, changes, expected):
    frame = {"precision": "float32", "shift": [0, 0], "scale": [1, 1]}
    model = {"format": "centrik-model", "version": 2, "problem": "kmeans", "metric": "euclidean"}
    model |= {"k": 1, "columns": ["x", "y"], "header": True, "file_columns": 2, "frame": frame}
    model |= {"standardized": False, "type": "float64", "center_rows": None, "centers": [[1, 2]]}
    Path("m.json").write_text(json.dumps(model | changes))
    assert expected in centrik.error("predict", "m.json", "pairs.csv")


def test_decimal_commas_in_categories_are_points(centrik):
    Path("fit.csv").write_text("x;rooms\n1,5;1,0\n1,5;1\n1,5;2,5\n")
    Path("new.csv").write_text("x,rooms\n1.5,2.5\n1.5,1\n")
    fit = ("kmedoids", "fit.csv", "-k", 2, "--metric", "gower", "--categorical", "rooms")
    labels = centrik.labels(*fit, "--model", "m.json")
    assert labels[0] == labels[1] != labels[2]
    assert centrik.labels("predict", "m.json", "new.csv") == [labels[2], labels[0]]


@pytest.mark.parametrize("header", ["", "color,size\n"])
def test_table_without_numbers_keeps_every_row(centrik, header):
    Path("words.csv").write_text(header + "red,small\nred,big\nblue,big\nblue,small\n")
    Path("new.csv").write_text(header + "blue,big\n")
    labels = centrik.labels("kmedoids", "words.csv", "-k", 4, "--metric", "gower", "--model", "m")
    assert sorted(labels) == [0, 1, 2, 3]
    assert centrik.labels("predict", "m", "new.csv") == [labels[2]]


def test_mean_is_not_advised_for_missing_weights(centrik):
    Path("weights.csv").write_text("x,w\n1,1\n2,\n3,1\n")
    message = centrik.error("kmeans", "weights.csv", "-k", 1, "--weights", "w")
    assert "--missing skip" in message
    assert "--missing mean" not in message
