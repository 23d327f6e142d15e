"""centrik kmeans and centrik predict, against NumPy and published values."""

from pathlib import Path

import numpy as np
import pytest

FIT = ("kmeans", "customers.csv", "-k", 3)


def load_customers():
    return np.loadtxt("customers.csv", delimiter=",", skiprows=1, usecols=(2, 3, 4))


def test_fishers_iris(centrik, data):
    path = data / "real/iris/iris_fisher_seaborn.csv"
    result = centrik.json("kmeans", path, "-k", 3, "--restarts", 20)
    assert result["objective"] == pytest.approx(78.8514, abs=5e-5)
    assert sorted(result["sizes"]) == [38, 50, 62]


@pytest.mark.parametrize("standardize", [False, True])
def test_json_and_the_files_agree_with_numpy(centrik, standardize):
    outputs = ("--labels", "l.npy", "--centers", "c.npy", "--distances", "d.txt")
    result = centrik.json(*FIT, *outputs, *["--standardize"] * standardize)
    rows, labels, centers = load_customers(), np.load("l.npy"), np.load("c.npy")
    scale = rows.std(axis=0) if standardize else 1
    distances = np.linalg.norm((rows[:, None] - centers) / scale, axis=2)

    assert labels.dtype == np.int32
    assert labels.tolist() == distances.argmin(axis=1).tolist()
    np.testing.assert_allclose(centers, [rows[labels == i].mean(axis=0) for i in range(3)], 1e-5)
    np.testing.assert_allclose(np.loadtxt("d.txt"), distances.min(axis=1), rtol=1e-4)
    assert result["objective"] == pytest.approx((distances.min(axis=1) ** 2).sum(), rel=1e-5)
    assert result["sizes"] == np.bincount(labels).tolist()
    assert (result["k"], result["rows"], result["skipped_rows"]) == (3, 120, 0)
    assert result["columns"] == ["visits_per_month", "items_per_visit", "dollars_per_item"]
    assert result["converged"] is True
    assert result["objective_is_bound"] is False
    assert result["warnings"] == []
    assert set(result["seconds"]) == {"read", "compile", "fit", "total"}


def test_summary_shows_sizes_spreads_and_centers(centrik):
    completed = centrik("kmeans", "pairs.csv", "-k", 2, "--init-rows", "0,2")
    lines = [line.split() for line in completed.stdout.splitlines()]
    assert "Objective: 4 " in completed.stdout
    assert ["cluster", "rows", "share", "spread", "farthest", "x", "y"] in lines
    assert ["1", "2", "50.0%", "1.000", "1.000", "10.00", "11.00"] in lines
    assert completed.stderr.splitlines() == [
        "Using 2 columns: x, y",
        "Leaving out 1 column: name (text); --categorical name would use the text",
    ]


def test_summary_distinguishes_centers_with_a_large_offset(centrik):
    table = "".join(f"{1_700_000_000 + step}\n" for step in (0, 1, 2, 10, 11, 12))
    summary = centrik("kmeans", "-", "-k", 2, stdin=table).stdout
    assert "1700000001" in summary
    assert "1700000011" in summary


def test_long_summary_is_truncated_unless_verbose(centrik):
    many = ("kmeans", "customers.csv", "-k", 40)
    assert centrik(*many).stdout.count("%") == 30
    assert centrik(*many, "--verbose").stdout.count("%") == 40


def test_quiet_hides_all_but_warnings(centrik):
    completed = centrik(*FIT, "--quiet")
    assert completed.stdout + completed.stderr == ""
    completed = centrik("kmeans", "-", "-k", 5, "--quiet", stdin="1\n2\n3\n" * 3)
    assert completed.stderr.startswith("warning: ")
    assert "3" in completed.stderr


@pytest.mark.parametrize(("k", "status"), [(0, 2), (5, 1)])
def test_impossible_k_gives_both_numbers(centrik, k, status):
    message = centrik.error("kmeans", "pairs.csv", "-k", k, status=status)
    assert str(k) in message
    assert "4" in message


def test_row_numbers_count_skipped_rows(centrik):
    Path("gaps.csv").write_text("x,y\nNA,1\n0,0\n0,2\n9,9\n")
    fit = ("kmeans", "gaps.csv", "--missing", "skip")
    assert centrik.labels(*fit, "-k", 2, "--init-rows", "3,1") == [-1, 1, 1, 0]
    assert "not counting the rows skipped" in centrik.error(*fit, "-k", 4)


def test_initialization_by_id_by_file_and_by_method(centrik):
    fit = ("kmeans", "pairs.csv", "-k", 2)
    Path("start.csv").write_text("x,y\n9,9\n1,1\n")
    Path("rows.txt").write_text("3\n0\n")
    assert centrik.labels(*fit, "--id", "name", "--init-rows", "c,a") == [1, 1, 0, 0]
    assert centrik.labels(*fit, "--init-rows", "@rows.txt") == [1, 1, 0, 0]
    assert centrik.labels(*fit, "--init", "start.csv") == [1, 1, 0, 0]
    assert centrik.json(*fit, "--init", "farthest")["objective"] == 4


def test_weights_count_as_repeats(centrik):
    result = centrik.json("kmeans", "-", "-k", 1, "--weights", "w", stdin="x,w\n0,3\n4,1\n")
    assert result["columns"] == ["x"]
    assert result["objective"] == 3 * 1 + 1 * 9


def test_search_options_reach_the_library(centrik):
    fit = ("kmeans", "customers.csv", "-k", 12, "--init", "random", "--effort", "quick")
    first = centrik.json(*fit, "--tol", 0)
    assert centrik.json(*fit, "--seed", 1)["sizes"] != first["sizes"]
    assert centrik.json(*fit, "--restarts", 20)["objective"] < first["objective"]
    assert centrik.json(*fit, "--tol", 1e6)["iterations"] < first["iterations"]
    limited = centrik.json(*fit, "--max-iter", 1)
    assert (limited["iterations"], limited["converged"]) == (1, False)


@pytest.mark.parametrize("setting", ["--threads 1", "--kernels gpu", "--memory-limit 64M"])
def test_settings_change_no_label(centrik, setting):
    assert centrik.labels(*FIT, *setting.split()) == centrik.labels(*FIT)


def test_cosine_skips_a_zero_row(centrik):
    fit = ("kmeans", "-", "-k", 2, "--metric", "cosine", "--missing", "skip", "--init-rows", "0,3")
    assert centrik.labels(*fit, stdin="1,0\n90,1\n0,0\n0,1\n1,80\n") == [0, 0, -1, 1, 1]


@pytest.mark.parametrize("options", ["", "--standardize", "--metric cosine"])
def test_predict_repeats_the_fit(centrik, options):
    fit = centrik.json(*FIT, *options.split(), "--model", "m.json", "--labels", "l.npy")
    assert centrik.labels("predict", "m.json", "customers.csv") == np.load("l.npy").tolist()
    assert centrik.json("predict", "m.json", "customers.csv")["objective"] == pytest.approx(
        fit["objective"]
    )


def test_predict_matches_columns_by_name(centrik):
    centrik("kmeans", "pairs.csv", "-k", 2, "--init-rows", "0,2", "--model", "m.json")
    table = "extra,y,x\n7,11,13\n7,1,0\n"
    assert centrik.labels("predict", "m.json", "-", "--distances", "d.txt", stdin=table) == [1, 0]
    assert np.loadtxt("d.txt").tolist() == [3, 0]
    Path("lacking.csv").write_text("x,z\n1,2\n")
    assert "'y'" in centrik.error("predict", "m.json", "lacking.csv")


def test_centers_only(centrik):
    fit = "kmeans", "pairs.csv", "-k", 2, "--centers-only"
    result = centrik.json(*fit, "--model", "model.json")
    assert (result["k"], result["objective"], result["sizes"]) == (2, None, None)
    assert centrik.labels("predict", "model.json", "pairs.csv") in ([0, 0, 1, 1], [1, 1, 0, 0])
    assert "Objective" not in centrik(*fit).stdout
    message = centrik.error(*fit, "--labels", "labels.txt", status=2)
    assert "--labels" in message and "--centers-only" in message
