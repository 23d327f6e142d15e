"""centrik score, and choosing k from a range."""

from pathlib import Path

import numpy as np
import pytest

SCORE = ("score", "customers.csv", "--from-labels")


def compute_silhouette(rows, labels):
    distances = np.linalg.norm(rows[:, None] - rows, axis=2)
    members = labels[:, None] == np.unique(labels)
    means = distances @ members / (members.sum(axis=0) - members)
    intra_cluster, other = means[members], np.where(members, np.inf, means).min(axis=1)
    return np.mean((other - intra_cluster) / np.maximum(intra_cluster, other))


@pytest.fixture
def rows(centrik):
    return np.loadtxt("customers.csv", delimiter=",", skiprows=1, usecols=(2, 3, 4))


def test_labels_from_any_tool(centrik, rows):
    labels = np.digitize(rows[:, 2], [10, 25])
    np.save("numbers.npy", labels * 10 + 5)
    np.savetxt("reals.txt", labels)
    Path("words.txt").write_text("tier\n" + "\n".join(np.array(["low", "mid", "top"])[labels]))
    for name in ("numbers.npy", "reals.txt", "words.txt"):
        result = centrik.json(*SCORE, name)
        assert result["silhouette"] == pytest.approx(compute_silhouette(rows, labels), 1e-5)
        assert sorted(result["sizes"]) == sorted(np.bincount(labels))
    assert result["sizes"][result["labels"].index("top")] == sum(labels == 2)
    summary = centrik(*SCORE, "words.txt").stdout
    assert all(word in summary for word in ("Silhouette:", "Davies-Bouldin:", "top"))


def test_noise_is_excluded_and_a_sample_is_counted(centrik, rows):
    labels = np.digitize(rows[:, 2], [10, 25]) - 1
    np.save("l.npy", labels)
    result, kept = centrik.json(*SCORE, "l.npy"), labels >= 0
    assert result["rows"] == sum(kept)
    assert result["silhouette"] == pytest.approx(compute_silhouette(rows[kept], labels[kept]), 1e-5)
    assert centrik.json(*SCORE, "l.npy", "--sample", 30)["silhouette_rows"] == 30
    np.save("l.npy", labels[1:])
    assert "119 labels for 120 rows" in centrik.error(*SCORE, "l.npy")


def test_model_gives_the_columns_and_the_scaling(centrik, rows):
    options = ["--columns", "3,4", "--standardize", "--model", "m", "--output", "out.csv"]
    labels = np.array(centrik.labels("kmeans", "customers.csv", "-k", 3, *options))
    result = centrik.json(*SCORE, "out.csv", "--model", "m")
    scaled = rows[:, 1:] / rows[:, 1:].std(axis=0)
    assert result["silhouette"] == pytest.approx(compute_silhouette(scaled, labels), 1e-5)


def test_graph_has_no_scores_that_need_means(centrik):
    Path("g.csv").write_text("a,b,1\nb,c,50\nc,d,1\n")
    Path("l.txt").write_text("0\n0\n1\n1\n")
    result = centrik.json("score", "g.csv", "--metric", "graph", "--from-labels", "l.txt")
    assert result["silhouette"] == pytest.approx(1 - (1 / 51.5 + 1 / 50.5) / 2, 1e-5)
    assert result["davies_bouldin"] is None


@pytest.mark.parametrize("command", ["kmeans", "kmedoids", "kcenter"])
def test_range_of_k(centrik, rows, command):
    fit = (command, "customers.csv", "-k", "2:5")
    result = centrik.json(*fit, "--labels", "l.npy")
    assert [tried["k"] for tried in result["tried"]] == [2, 3, 4, 5]
    best = max(result["tried"], key=lambda tried: tried["silhouette"])
    assert best == {key: pytest.approx(result[key]) for key in best}
    assert result["k"] == 3
    assert result["silhouette"] == pytest.approx(compute_silhouette(rows, np.load("l.npy")), 1e-5)
    assert f"{best['silhouette']:.4f}, the best for k from 2 to 5" in centrik(*fit).stdout


def test_distance_column_of_an_earlier_fit_gets_a_note(centrik):
    Path("rows.csv").write_text("x,y\n0,0\n0,1\n9,9\n9,8\n")
    centrik("kmeans", "rows.csv", "-k", 2, "-o", "out.csv", "--distance-column", "dist")
    score = ("score", "out.csv", "--from-labels", "out.csv")
    assert "column 'dist' follows the labels" in centrik(*score).stderr
    assert "follows the labels" not in centrik(*score, "--exclude", "dist").stderr
