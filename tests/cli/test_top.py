"""predict --top."""

from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def predict_arguments(centrik):
    """Saves a model with centers at x = 0, 4 and 10, and returns the arguments that apply it."""
    Path("centers.csv").write_text("x,y\n0,0\n4,0\n10,0\n")
    Path("new.csv").write_text("x,y\n2,0\n,1\n9,0\n")
    centrik("kmeans", "centers.csv", "-k", 3, "--init-rows", "0,1,2", "--model", "model.json")
    return "predict", "model.json", "new.csv", "--missing", "skip"


def test_top_writes_one_list_for_each_file_row(centrik, predict_arguments):
    outputs = "--labels", "-", "--distances", "distances.npy", "--output", "out.csv"
    assert centrik(*predict_arguments, "--top", 2, *outputs).stdout == "0,1\n-1,-1\n2,1\n"
    np.testing.assert_array_equal(np.load("distances.npy"), [[2, 2], [np.nan, np.nan], [1, 5]])
    assert Path("out.csv").read_text().splitlines()[-1] == "9,0,2"
    centrik(*predict_arguments, "--top", 1, "--labels", "labels.npy")
    assert np.load("labels.npy").tolist() == [[0], [-1], [2]]
    centrik(*predict_arguments, "--top", 2, "--labels", "labels.tsv")
    assert Path("labels.tsv").read_text() == "0\t1\n-1\t-1\n2\t1\n"


def test_top_is_validated(centrik, predict_arguments):
    assert "--top" in centrik.error(*predict_arguments, "--top", 0, status=2)
    assert "there are 3 centers" in centrik.error(*predict_arguments, "--top", 4, "--labels", "-")
    assert "--top has no effect" in centrik(*predict_arguments, "--top", 2).stderr
