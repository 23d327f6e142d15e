"""Extreme values, float64 results, and matrices that are not distances."""

from pathlib import Path

import pytest

PRECOMPUTED = ("--metric", "precomputed")


def test_no_data_value_changes_no_other_label(centrik):
    low, _, high, _ = centrik.labels(
        "kmeans", "-", "-k", 2, "--model", "m.json", stdin="x\n1\n2\n5\n6\n"
    )
    labels = centrik.labels("predict", "m.json", "-", stdin="x\n1\n2\n5\n6\n-3.4028235e38\n")
    assert labels == [low, low, high, high, low]


def test_far_column_does_not_erase_another(centrik):
    table = "x,z\n0,5\n0.1,5\n1,5\n1.1,5\n"
    low, _, high, _ = centrik.labels("kmeans", "-", "-k", 2, "--model", "m.json", stdin=table)
    labels = centrik.labels("predict", "m.json", "-", stdin="x,z\n0.05,99999\n1.05,99999\n")
    assert labels == [low, high]
    assert low != high


@pytest.mark.parametrize(("command", "expected"), [("kcenter", 5), ("kmedoids", 11)])
def test_huge_cost_does_not_erase_the_others(centrik, command, expected):
    costs = "0,1,5,1e99\n1,0,4,6\n5,4,0,2\n1e99,6,2,0\n"
    assert centrik.json(command, "-", "-k", 1, *PRECOMPUTED, stdin=costs)["objective"] == expected


@pytest.mark.parametrize("last_line", ["1e99,1", "100,1e140"])
def test_huge_row_or_weight_does_not_erase_the_others(centrik, last_line):
    table = f"x,w\n0,1\n1,1\n10,1\n11,1\n{last_line}\n"
    result = centrik.json("kmeans", "-", "-k", 3, "--weights", "w", stdin=table)
    assert (result["k"], result["objective"]) == (3, 1)


def test_text_gets_float64_centers(centrik):
    centrik("kmeans", "-", "-k", 1, "--centers", "c.csv", stdin="x\n0.1\n0.2\n0.6\n")
    assert float(Path("c.csv").read_text().split()[1]) == pytest.approx(0.3, rel=1e-14, abs=0)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [("0,0,0\n1,0,0\n5,4,0\n", "only one triangle"), ("1,.9,0\n.9,1,0\n0,0,1\n", "similarities")],
)
def test_matrix_that_is_not_distances_is_rejected(centrik, matrix, message):
    Path("costs.csv").write_text(matrix)
    assert message in centrik.error("kmedoids", "costs.csv", "-k", 2, *PRECOMPUTED)


def test_rounding_level_negative_costs_are_zero(centrik):
    costs = "-2e-16,0.25,1\n0.25,-2e-16,0.5\n1,0.5,0\n"
    assert centrik.json("kmedoids", "-", "-k", 1, *PRECOMPUTED, stdin=costs)["objective"] == 0.75
