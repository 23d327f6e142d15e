"""--outliers, --sites, --directed and infinite costs."""

import json
from pathlib import Path

import pytest

NOISY = "name,x,y\na,0,0\nb,0,2\nfar,900,900\nc,10,10\nd,10,12\n"


@pytest.mark.parametrize("problem", ["kmeans", "kmedoids", "kcenter"])
def test_outliers(centrik, problem):
    Path("noisy.csv").write_text(NOISY)
    result = centrik.json(problem, "noisy.csv", "-k", 2, "--outliers", "20%", "-o", "out.csv")
    assert (result["rows"], result["outliers"], result["sizes"]) == (5, 1, [2, 2])
    assert result["objective"] == (2 if problem == "kcenter" else 4)
    assert "far,900,900,-1" in Path("out.csv").read_text()


def test_summary_and_score_leave_outliers_out(centrik):
    Path("noisy.csv").write_text(NOISY)
    summary = centrik("kmeans", "noisy.csv", "-k", 2, "--outliers", 1, "--labels", "l.txt").stdout
    assert "4 rows in 2 clusters, and 1 outlier (20.0%" in summary
    assert "Outliers: 1258 to 1258 from the nearest center" in summary
    assert centrik.json("score", "noisy.csv", "--from-labels", "l.txt")["sizes"] == [2, 2]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("kmeans -k 2 --outliers 0.02", "an integer >= 0 or a percentage"),
        ("kmeans -k 2 --outliers 100%", "under 100%"),
        ("kmeans -k 2:3 --outliers 1", "outliers cannot be combined with a range of k"),
        ("kcenter --radius 1 --outliers 1", "outliers cannot be combined with radius"),
        ("kcenter -k 2 --outliers 1 --algorithm stream", "the stream algorithm"),
        ("kcenter -k 2 --sites pairs.csv --algorithm stream", "--algorithm stream"),
        ("kmedoids -k 1 --sites pairs.csv --group-by name", "--sites"),
        ("kmedoids -k 2 --directed", "directed needs the graph metric"),
    ],
)
def test_usage_errors(centrik, arguments, text):
    assert text in centrik.error(*arguments.split(), "pairs.csv", status=2)


def test_sites_have_their_own_ids(centrik):
    Path("sites.csv").write_text("y,name,x\n5,middle,5\n11,north,10.1\n1,south,0\n")
    fit = "kmedoids", "pairs.csv", "-k", 2, "--sites", "sites.csv", "--id", "name", "--keep"
    result = centrik.json(*fit, "south", "--model", "model.json", "--centers", "centers.csv")
    assert (result["center_rows"], result["center_ids"]) == ([2, 1], ["south", "north"])
    assert Path("centers.csv").read_text() == "x,y\n0.0,1.0\n10.1,11.0\n"
    assert centrik.labels("predict", "model.json", "pairs.csv") == [0, 0, 1, 1]
    Path("sites.csv").write_text("x,y\n5,5\n10,11\n0,1\n")
    assert centrik.json(*fit, 0)["center_rows"][0] == 0


def test_model_keeps_directions(centrik):
    Path("roads.csv").write_text("from,to,km\nA,B,7\nB,C,1\nC,D,9\n")
    fit = "kcenter", "roads.csv", "-k", 2, "--metric", "graph", "--directed", "--keep", "A,C"
    assert centrik.labels(*fit, "--model", "model.json") == [0, 0, 1, 1]
    assert json.loads(Path("model.json").read_text())["version"] == 2
    assert centrik.labels("predict", "model.json", "roads.csv") == [0, 0, 1, 1]


def test_infinite_costs(centrik):
    fit = "kmedoids", "costs.csv", "-k", 1, "--metric", "precomputed"
    Path("costs.csv").write_text("row,p,q\na,1,4\nb,inf,4\nc,1,4\n")
    assert centrik.json(*fit)["center_ids"] == ["q"]
    Path("costs.csv").write_text("origin,dest,cost\na,p,1\na,q,4\nb,p,Inf\nb,q,4\n")
    assert centrik.json(*fit)["center_ids"] == ["q"]
    Path("costs.csv").write_text("row,p,q\na,1,4\nb,-inf,4\nc,1,4\n")
    assert "negative" in centrik.error(*fit)


def test_sites_have_the_categories_of_the_rows(centrik):
    Path("rows.csv").write_text("size,colour\n1,red\n2,red\n8,blue\n9,blue\n")
    Path("sites.csv").write_text("size,colour\n8,blue\n8,red\n1,blue\n1,red\n")
    result = centrik.json(
        "kmedoids", "rows.csv", "-k", 2, "--metric", "gower", "--sites", "sites.csv"
    )
    assert (sorted(result["center_rows"]), result["objective"]) == ([0, 3], 0.125)


def test_each_group_has_its_outliers(centrik):
    Path("groups.csv").write_text("g,x\na,1\nb,90\na,2\nb,5\na,70\nb,5\n")
    fit = "groups.csv", "-k", 1, "--group-by", "g", "--outliers", 1
    assert centrik.labels("kmeans", *fit) == [0, -1, 0, 0, -1, 0]
    assert centrik.json("kmeans", *fit, "--centers-only")["outliers"] == 2
    centrik("kcenter", *fit, "-o", "out.csv", "--center-column", "center")
    assert "b,90,-1,\n" in Path("out.csv").read_text()


def test_errors_name_nodes(centrik):
    Path("roads.csv").write_text("from,to,km\n1,2,7\n2,3,1\n")
    fit = "kcenter", "roads.csv", "--metric", "graph", "--candidates", 2
    assert "node '1' has an infinite cost" in centrik.error(*fit, "-k", 1, "--directed")
    assert "node '1' is farther than the radius" in centrik.error(*fit, "--radius", 2)


def test_id_index_and_decimal_separator_apply_to_the_sites(centrik):
    Path("rows.csv").write_text("id;x;y\na;1;1\nb;9;9\n")
    Path("sites.csv").write_text("x\ty\tid\n1,000\t1,000\tS1\n9,000\t9,500\tS2\n")
    options = ("--id", 0, "--decimal", ",", "--sites", "sites.csv", "--keep", "S1")
    assert centrik.json("kmedoids", "rows.csv", "-k", 2, *options)["objective"] == 0.5


def test_one_hot_category_of_only_the_sites_gets_a_note(centrik):
    Path("rows.csv").write_text("x,c\n0,red\n1,red\n")
    Path("sites.csv").write_text("x,c\n0,pink\n")
    fit = ("kmedoids", "rows.csv", "-k", 1, "--categorical", "c", "--sites", "sites.csv")
    assert "such as 'pink'" in centrik(*fit).stderr


def test_errors_name_a_row_by_its_id_or_file_row(centrik):
    Path("rows.csv").write_text("id,x\na,\nb,\nc,1\nd,2\ne,100\n")
    fit = ("kcenter", "rows.csv", "--missing", "skip", "--radius", 5)
    assert "row 'e' is farther" in centrik.error(*fit, "--id", "id", "--candidates", "c,d")
    assert "row 4 is farther" in centrik.error(*fit, "--candidates", "2,3")
    fit = ("kmedoids", "rows.csv", "--missing", "skip", "--id", "id", "-k", 1)
    assert "starting row 'e'" in centrik.error(*fit, "--candidates", "c,d", "--init-rows", "e")
