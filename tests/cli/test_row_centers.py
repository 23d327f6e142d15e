"""kmedoids and kcenter: centers that are rows, under every kind of metric."""

from pathlib import Path

import numpy as np
import pytest

for_both_commands = pytest.mark.parametrize("command", ["kmedoids", "kcenter"])
REDUCTIONS = {"kmedoids": np.sum, "kcenter": np.max}
LINE = "name,x\nnone,NA\n" + "".join(f"p{x},{x}\n" for x in (0, 2, 3, 7, 40, 41, 45))
ROADS = "from,to,km\nash,bay,1\nbay,cove,1\ncove,dale,50\ndale,elm,1\nelm,fen,1\nfen,elm,9\n"


@pytest.fixture
def line(centrik):
    Path("line.csv").write_text(LINE)
    return ("line.csv", "--missing", "skip")


@for_both_commands
def test_json_the_files_and_predict_agree_with_numpy(centrik, command):
    rows = np.loadtxt("customers.csv", delimiter=",", skiprows=1, usecols=(2, 3, 4))
    files = ["--labels", "l.npy", "--centers", "c.npy", "--center-rows", "r.npy", "--model", "m"]
    result = centrik.json(command, "customers.csv", "-k", 3, *files)
    centers = rows[result["center_rows"]]
    distances = np.linalg.norm(rows[:, None] - centers, axis=2)
    assert np.load("r.npy").tolist() == result["center_rows"]
    assert np.array_equal(np.load("c.npy"), centers)
    assert np.array_equal(np.load("l.npy"), distances.argmin(axis=1))
    assert result["objective"] == pytest.approx(REDUCTIONS[command](distances.min(axis=1)), 1e-5)
    assert ("lower_bound" in result) == (command == "kcenter")

    assert centrik.labels("predict", "m", "customers.csv") == np.load("l.npy").tolist()
    assert centrik.json("predict", "m", "customers.csv")["objective"] == result["objective"]
    name = {"kmedoids": "(sum of distances)", "kcenter": "(radius)"}[command]
    assert name in centrik("predict", "m", "customers.csv").stdout


@for_both_commands
def test_kept_rows_and_candidates_by_number_and_by_id(centrik, command, line):
    result = centrik.json(command, *line, "-k", 2, "--keep", 1, "--candidates", "4,7")
    assert sorted(result["center_rows"]) == [1, 7]
    Path("sites.txt").write_text("p7\np45\n")
    by_id = ["--id", "name", "--keep", "p0", "--candidates", "@sites.txt", "--center-rows", "-"]
    assert sorted(centrik(command, *line, "-k", 2, *by_id).stdout.split()) == ["p0", "p45"]
    assert "skipped" in centrik.error(command, *line, "-k", 2, "--keep", 0)


def test_summary_names_the_medoids(centrik, line):
    for id_options in ([], ["--id", "name"]):
        summary = centrik(
            "kmedoids", *line, "-k", 2, "--init-rows", "p0,p2" if id_options else "1,2", *id_options
        )
        names = {word for word in summary.stdout.split() if word[0] == "p" and word[1].isdigit()}
        assert names in ({"p2", "p41"}, {"p3", "p41"})


def test_radius_and_the_distance_from_the_optimum(centrik, line):
    result = centrik.json("kcenter", *line, "--radius", 5)
    assert (result["center_rows"], result["objective"]) == ([1, 7, 4], 5)
    assert 0 < result["lower_bound"] <= 4
    assert "above the optimum" in centrik("kcenter", *line, "--radius", 5).stdout


def test_sample_labels_every_row(centrik):
    result = centrik.json("kmedoids", "customers.csv", "-k", 3, "--sample", 20)
    assert sum(result["sizes"]) == 120
    assert "too small" in centrik.error(
        "kmedoids", "customers.csv", "-k", 3, "--sample", 2, status=2
    )


def test_haversine_finds_its_columns_and_crosses_the_date_line(centrik):
    Path("p.csv").write_text("LONGITUDE,n,LATITUDE\n179.9,5,0\n-179.9,6,0\n0,7,0\n0.2,8,0\n")
    result = centrik.json("kcenter", "p.csv", "-k", 2, "--metric", "haversine", "--model", "m")
    assert (result["columns"], result["sizes"]) == (["LATITUDE", "LONGITUDE"], [2, 2])
    assert result["objective"] == pytest.approx(22.24, abs=0.01)
    assert "radius in km" in centrik("predict", "m", "p.csv").stdout


def fit_cost_matrix(centrik, text, k, *options):
    Path("costs.csv").write_text(text)
    return centrik.json("kmedoids", "costs.csv", "-k", k, "--metric", "precomputed", *options)


def test_square_matrix_is_not_transposed(centrik):
    result = fit_cost_matrix(centrik, "0,1,1\n9,0,4\n9,3,0\n", 1)
    assert (result["center_rows"], result["objective"]) == ([1], 4)


def test_condensed_matrix(centrik):
    result = fit_cost_matrix(centrik, "1\n9\n8\n", 1, "--model", "m")
    assert (result["rows"], result["center_rows"], result["objective"]) == (3, [1], 9)
    assert centrik.json("predict", "m", "costs.csv")["objective"] == 9
    assert centrik.json("predict", "m", "-", stdin="5,6,7\n")["objective"] == 6
    Path("wide.csv").write_text("5,6,7,8\n5,6,7,8\n")
    assert "4 sites, but the model has 3" in centrik.error("predict", "m", "wide.csv")
    assert fit_cost_matrix(centrik, "7\n", 1)["sizes"] == [2]


def test_header_names_the_sites_of_a_rectangular_matrix(centrik):
    text = "town,north,east,south,west\nash,1,8,9,7\nbay,9,8,5,2\n"
    result = fit_cost_matrix(centrik, text, 2, "--keep", "west", "--model", "m")
    assert sorted(zip(result["center_rows"], result["center_ids"], strict=True)) == [
        (0, "north"),
        (3, "west"),
    ]
    assert result["objective"] == 3
    assert (
        centrik.json("predict", "m", "-", stdin="west,south,east,north\n4,1,1,6\n")["objective"]
        == 4
    )


@for_both_commands
def test_graph_uses_node_names(centrik, command):
    Path("roads.csv").write_text(ROADS)
    fit = (command, "roads.csv", "-k", 2, "--metric", "graph", "--candidates", "ash,bay,elm")
    result = centrik.json(*fit, "--keep", "bay", "--model", "m", "--output", "nodes.csv")
    assert sorted(result["center_ids"]) == ["bay", "elm"]
    assert result["objective"] == {"kmedoids": 4, "kcenter": 1}[command]
    assert Path("nodes.csv").read_text().startswith("node,cluster\nash,")

    Path("more.csv").write_text(ROADS.replace("km\n", "km\ngate,fen,2\n"))
    assert centrik.labels("predict", "m", "more.csv")[0] == result["center_ids"].index("elm")
    Path("less.csv").write_text(ROADS.replace("bay", "bog"))
    assert "no node 'bay'" in centrik.error("predict", "m", "less.csv")


def test_graph_with_more_components_than_k(centrik):
    Path("roads.csv").write_text(ROADS.replace("cove,dale,50\n", ""))
    assert "2 connected components" in centrik.error(
        "kmedoids", "roads.csv", "-k", 1, "--metric", "graph"
    )
