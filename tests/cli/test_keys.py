"""Ids and names decide what is matched, and which metric coordinates get."""

import json
from pathlib import Path

import numpy as np
import pytest

NAMED_ROWS = "name,x\nA,0\nB,1\nC,10\nD,11\n"
DATE_LINE = "lon,lat\n179.9,0\n-179.9,0\n0,0\n0.2,0\n"
TENTH_OF_A_DEGREE_KM = 11.119508


def write_files(**texts):
    for name, text in texts.items():
        Path(name).write_text(text)


def test_weights_and_labels_are_joined_by_id(centrik):
    write_files(
        rows=NAMED_ROWS,
        weights="name,weight\nD,1000\nC,1\nB,1\nA,1\n",
        zeros="name,weight\nD,1\nC,0\nB,0\nA,0\n",
        labels="name,cluster\nA,0\nC,1\nB,0\nD,1\n",
    )
    for options in ["--id", "name"], []:
        result = centrik.json("kmedoids", "rows", "-k", 1, "--weights", "weights", *options)
        assert (result["center_rows"], "center_ids" in result) == ([3], bool(options))
        result = centrik.json("score", "rows", "--from-labels", "labels", *options)
        assert result["silhouette"] == pytest.approx(1 - (1 / 10.5 + 1 / 9.5) / 2, 1e-5)
    stream = ("kcenter", "rows", "-k", 1, "--algorithm", "stream", "--weights", "zeros")
    assert centrik.json(*stream)["center_rows"] == [3]
    write_files(labels="cluster\n0\n0\n1\n")
    assert "3 labels for 4 rows" in centrik.error("score", "rows", "--from-labels", "labels")


def test_center_ids_that_look_like_formulas_read_back(centrik):
    write_files(rows=NAMED_ROWS.replace("A", "=a"))
    fit = ("kmedoids", "rows", "-k", 1, "--id", "name")
    centrik(*fit, "--keep", "=a", "--center-rows", "c.csv")
    assert centrik.json(*fit, "--keep", "@c.csv")["center_ids"] == ["=a"]


def test_graph_columns_and_weights_go_by_name(centrik):
    write_files(roads="km,from,to\n7,1,2\n9,2,3\n5,3,4\n", w="node,w\n4,1000\n3,1\n2,1\n1,1\n")
    fit = ("kmedoids", "roads", "-k", 1, "--metric", "graph", "--weights", "w", "--model", "m")
    result = centrik.json(*fit)
    assert (result["rows"], result["center_ids"], result["objective"]) == (4, ["4"], 40)
    assert centrik.json("predict", "m", "-", stdin="to,km,from\n4,3,9\n")["objective"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "zone,1,2,3\n1,0,1,9\n2,1,0,8\n3,9,8,0\n",
        ",2,3,1\n1,1,9,0\n2,0,8,1\n3,8,0,9\n",
        "origin,destination,cost\n1,1,0\n1,2,1\n1,3,9\n2,1,1\n2,2,0\n2,3,8\n3,1,9\n3,2,8\n3,3,0\n",
        "1,1,0\n1,2,1\n1,3,9\n2,2,0\n2,3,8\n3,3,0\n",
    ],
    ids=["row names", "permuted columns", "long", "long triangle without a header"],
)
def test_every_layout_of_a_matrix_gives_the_same_result(centrik, text):
    write_files(costs=text, labels="0\n0\n1\n")
    fit = ("kmedoids", "costs", "-k", 1, "--metric", "precomputed", "--model", "m", "-o", "out.csv")
    result = centrik.json(*fit)
    assert (result["center_rows"], result["center_ids"], result["objective"]) == ([1], ["2"], 9)
    assert len(Path("out.csv").read_text().splitlines()) == 4
    assert centrik.json("predict", "m", "costs")["objective"] == 9
    result = centrik.json("score", "costs", "--from-labels", "labels", "--model", "m")
    assert result["silhouette"] == pytest.approx((8 / 9 + 7 / 8) / 3, 1e-5)


def test_predict_finds_sites_that_only_row_names_named(centrik):
    write_files(costs="a,0,1,9\nb,1,0,8\nc,9,8,0\n")
    centrik("kmedoids", "costs", "-k", 1, "--metric", "precomputed", "--model", "m")
    assert centrik.json("predict", "m", "-", stdin="b,c,a\n5,6,7\n")["objective"] == 5


def test_kmeans_on_coordinates_is_spherical(centrik):
    write_files(locations=DATE_LINE, start="lon,lat\n170,0\n5,0\n")
    fit = ("kmeans", "locations", "-k", 2, "--init", "start")
    result = centrik.json(*fit, "--model", "m")
    assert (result["metric"], result["columns"]) == ("haversine", ["lat", "lon"])
    assert result["objective"] == pytest.approx(4 * TENTH_OF_A_DEGREE_KM**2, 1e-4)
    centers = json.loads(Path("m").read_text())["centers"]
    assert np.allclose(np.abs(centers), [[0, 180], [0, 0.1]], atol=1e-5)
    assert centrik.json("predict", "m", "locations")["objective"] == result["objective"]
    predicted = centrik("predict", "m", "locations", "--labels", "-")
    assert predicted.stdout.split() == ["0", "0", "1", "1"]
    assert "squared chords in km²" in predicted.stderr


def test_haversine_is_the_default_only_for_degrees(centrik):
    write_files(locations=DATE_LINE, meters=DATE_LINE + "500000,4000000\n")
    stream = ("-k", 2, "--algorithm", "stream")
    assert centrik.json("kcenter", "-", *stream, stdin=DATE_LINE)["metric"] == "haversine"
    result = centrik.json("kcenter", "locations", *stream)
    assert result["objective"] == pytest.approx(2 * TENTH_OF_A_DEGREE_KM, 1e-4)
    assert centrik.json("kcenter", "meters", *stream)["metric"] == "euclidean"
    for options in (
        ["meters"],
        ["locations", "--standardize"],
        ["locations", "--metric", "euclidean"],
    ):
        result = centrik.json("kmeans", "-k", 2, *options)
        assert (result["metric"], result["columns"]) == ("euclidean", ["lon", "lat"])
    message = centrik.error("kcenter", "locations", "--radius", 100, status=2)
    assert "--metric haversine for km, or --metric euclidean for degrees" in message
