"""--min-size, --max-size, --balanced and --demand."""

from pathlib import Path

SHOPS = "name,x,orders\na,0,4\nb,1,4\nc,2,2.5\nd,10,1\ne,11,1\n"


def test_demand_is_a_column_or_a_file_joined_by_id(centrik):
    Path("shops.csv").write_text(SHOPS)
    Path("orders.csv").write_text("name,n\ne,1\nd,1\nc,2.5\nb,4\na,4\n")
    fit = ("kmedoids", "shops.csv", "-k", 2, "--max-size", 8, "--id", "name")
    result = centrik.json(*fit, "--demand", "orders")
    assert (sorted(result["loads"]), result["objective"]) == ([4.5, 8], 10)
    assert result["left_out_columns"][-1] == {"name": "orders", "reason": "demands"}
    weighted = centrik.json(*fit, "--demand", "orders.csv", "--weights", "orders")
    assert (sorted(weighted["loads"]), weighted["objective"]) == ([4.5, 8], 21)
    summary = centrik(*fit, "--demand", "orders", "--weights", "orders").stdout
    assert "of capacity" in summary
    assert "100.0%" in summary


def test_balanced_sizes(centrik):
    result = centrik.json("kmeans", "customers.csv", "-k", 7, "--balanced")
    assert sorted(result["sizes"]) == [17] * 6 + [18]
    assert "loads" not in result


def test_errors(centrik):
    Path("shops.csv").write_text(SHOPS + "f,12,\n")
    fit = ("kmedoids", "pairs.csv", "-k", 2)
    assert "proven infeasible" in centrik.error(*fit, "--min-size", 3)
    assert "a number > 0" in centrik.error(*fit, "--max-size", 0, status=2)
    assert "demands" in centrik.error(*fit, "--balanced", "--demand", "y", status=2)
    error = centrik.error("kmedoids", "shops.csv", "-k", 2, "--demand", "orders")
    assert "line 7, column 2 ('orders'): the demand is missing" in error
