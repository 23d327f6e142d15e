"""Parquet files that pyarrow writes and reads, with each DuckDB that the build knows of."""

import datetime
import decimal
import os
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FIT = ("-k", 2, "--effort", "quick")
ROWS = np.random.default_rng(0).integers(0, 100, (5000, 2))
# CENTRIK_TEST_DUCKDB is empty in a build without DuckDB.
LIBRARIES = [path for path in os.environ["CENTRIK_TEST_DUCKDB"].split(":") if path]
PAIRS = {"x": [0.0, 0.0, 10.0, 10.0], "y": [0.0, 2.0, 10.0, 12.0]}


@pytest.fixture(params=LIBRARIES, ids=lambda path: Path(path).parents[1].name)
def duckdb(request, monkeypatch):
    monkeypatch.setenv("CENTRIK_DUCKDB_LIBRARY", request.param)


def make_lists(rows):
    return pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])


def fit(centrik, *arguments):
    """Returns the labels and the exact centers, which also show the precision."""
    labels = centrik.labels("kmeans", *arguments, *FIT, "--centers", "centers.npy")
    return labels, Path("centers.npy").read_bytes()


def test_missing_library_says_what_to_install(centrik, monkeypatch):
    monkeypatch.setenv("CENTRIK_DUCKDB_LIBRARY", "./absent.so")
    pq.write_table(pa.table(PAIRS), "a.parquet")
    assert "libduckdb" in centrik.error("kmeans", "a.parquet", *FIT)
    assert "libduckdb" in centrik.error("kmeans", "pairs.csv", *FIT, "-o", "b.parquet", status=2)


@pytest.mark.parametrize("dtype", [np.float64, np.float16, np.uint8])
def test_columns_and_lists_equal_npy(centrik, duckdb, dtype):
    rows = (ROWS / 3).astype(dtype)
    np.save("reference.npy", rows)
    expected = fit(centrik, "reference.npy")
    ids = np.arange(len(rows))
    columns = {"id": ids, "x": rows[:, 0], "name": ids.astype(str), "y": rows[:, 1]}
    lists = {"age": ids, "s": [{"a": [1], "b": 2}] * len(rows), "v": make_lists(rows)}
    pq.write_table(pa.table(columns), "columns.parquet", row_group_size=999)
    pq.write_table(pa.table(lists), "lists", compression="zstd")
    assert fit(centrik, "columns.parquet") == expected
    assert fit(centrik, "lists", "--columns", "v") == expected


def test_nulls_ids_and_text_are_read(centrik, duckdb):
    columns = {
        "key": [-(2**62) - 1, 2**62 + 1, None, 4, 5],
        "flag": [True, False, True, True, False],
        "price": [decimal.Decimal(text) for text in ("1.25", "2", "3", "4", "5")],
        "v": pa.array([None, [1, 2], [3, None], [5, 6], [7, 8]], pa.list_(pa.int16())),
        "note": ["a, b", None, "a text that is not inlined", "é", ""],
        "day": [datetime.date(2020, 1, 2)] * 5,
    }
    pq.write_table(pa.table(columns), "a.parquet")
    options = ("-k", 3, "--id", "key", "--missing", "skip", "--center-rows", "ids.txt", "-o", "-")
    lines = centrik("kcenter", "a.parquet", *options).stdout.splitlines()
    assert lines[0] == "key,flag,price,v[0],v[1],note,day,cluster"
    assert lines[1] == f'{-(2**62) - 1},1,1.25,nan,nan,"a, b",2020-01-02,-1'
    assert lines[3] == ",1,3.0,3,nan,a text that is not inlined,2020-01-02,-1"
    assert sorted(Path("ids.txt").read_text().split()) == ["4", str(2**62 + 1), "5"]


def test_null_of_a_compact_column_stays_missing(centrik, duckdb):
    columns = {"x": pa.array([10, None, 50, 60], pa.uint8()), "flag": [True, False, None, False]}
    pq.write_table(pa.table(columns), "a.parquet")
    centrik("kmeans", "a.parquet", "-k", 1, "--missing", "mean", "--centers", "centers.npy")
    assert np.load("centers.npy")[0] == pytest.approx([40, 1 / 3])


def test_mixed_table_gets_distances_and_centers(centrik, duckdb):
    columns = {"key": ["a", "b", "c"], "plan": ["x", "y", None], "age": [1, 5, 2]}
    pq.write_table(pa.table(columns), "a.parquet")
    options = ("-k", 1, "--metric", "gower", "--id", "key", "--keep", "a", "--effort", "quick")
    added = ("--distance-column", "d", "--center-column", "c")
    centrik("kmedoids", "a.parquet", *options, "-o", "b.parquet", *added)
    expected = columns | {"cluster": [0] * 3, "d": [0, 1, 0.25], "c": ["a"] * 3}
    assert pq.read_table("b.parquet").to_pydict() == expected


def test_parquet_output_keeps_the_input(centrik, duckdb):
    name = "a\"; DROP TABLE t; --'"
    columns = {name: [[1], [2, 3], None, []], "big": [2**62 + 1] * 4, "s": [{"a": 1}] * 4, **PAIRS}
    table = pa.table(columns)
    # As globs, these names would also match the third file.
    paths = ["it's [a]*.parquet", "?.parquet", "b.parquet"]
    for path, part in zip(paths, (table[:3], table[3:], table), strict=True):
        pq.write_table(part, path)
    options = ("--columns", "x,y", "--cluster-column", name + "2", "-o", "o'*.parquet")
    labels = centrik.labels("kmeans", *paths[:2], *FIT, *options)
    assert labels[0] == labels[1] != labels[2] == labels[3]
    assert pq.read_table("o'*.parquet").to_pydict() == {**columns, name + "2": labels}
    assert f"row 1: the list '{name}' has 2 values, not 1" in centrik.error(
        "kmeans", paths[0], *FIT
    )


def test_other_inputs_are_written_as_parquet(centrik, duckdb):
    Path("a.csv").write_text(
        'zip;order_id;x;y;name;ok\n00123;9007199254740993;1,5;1;"a;""b""";true\n'
        "10000;2;NA;2;;false\n10001;3;2;3;NA;\n"
    )
    options = ("--columns", "x,y", "--missing", "skip", "-o", "out.parquet")
    labels = centrik.labels("kmeans", "a.csv", *FIT, *options)
    table = pq.read_table("out.parquet")
    assert " ".join(map(str, table.schema.types)) == "string int64 double int64 string bool int32"
    assert table.to_pydict() == {
        "zip": ["00123", "10000", "10001"],
        "order_id": [9007199254740993, 2, 3],
        "x": [1.5, None, 2],
        "y": [1, 2, 3],
        "name": ['a;"b"', None, "NA"],
        "ok": [True, False, None],
        "cluster": labels,
    }

    message = centrik.error("kmeans", "a.csv", *FIT, *options, "--cluster-column", "X", status=2)
    assert "cannot have both columns" in message

    rows = np.asfortranarray(ROWS / 3, np.float32)
    np.save("rows.npy", rows)
    labels = centrik.labels("kmeans", "rows.npy", *FIT, "-o", "out.parquet")
    expected = pa.table({"0": rows[:, 0], "1": rows[:, 1], "cluster": np.int32(labels)})
    assert pq.read_table("out.parquet").equals(expected)

    Path("graph.csv").write_text("from,to,length\na,b,1\nb,c,9\n")
    labels = centrik.labels("kcenter", "graph.csv", "--metric", "graph", *FIT, "-o", "out.parquet")
    assert pq.read_table("out.parquet").to_pydict() == {"node": ["a", "b", "c"], "cluster": labels}


def test_labels_are_read_and_joined_by_id(centrik, duckdb):
    np.savez("labels.npz", [0, 0, 1, 1])
    columns = {"name": list("acbd"), "v": [[1], [], [2, 3], None], "cluster": [0, 1, 0, 1]}
    pq.write_table(pa.table(columns), "labels.parquet")
    Path("labels.txt").write_text("0\n0\n1\n1\n")
    silhouettes = [
        centrik.json("score", "pairs.csv", "--from-labels", f"labels.{extension}")["silhouette"]
        for extension in ("txt", "parquet", "npz")
    ]
    assert silhouettes[0] > 0.8
    assert silhouettes == silhouettes[:1] * 3


def test_pipe_is_read(centrik, duckdb):
    pq.write_table(pa.table(PAIRS), "a.parquet")
    command = [centrik.program, "kmeans", "-", *map(str, FIT), "-o", "out.parquet"]
    subprocess.run(command, input=Path("a.parquet").read_bytes(), capture_output=True, check=True)
    assert pq.read_table("out.parquet").select(["x", "y"]).to_pydict() == PAIRS


def test_corrupt_files_are_named(centrik, duckdb):
    pq.write_table(pa.table({"x": ROWS[:, 0] / 3}), "a.parquet", row_group_size=2500)
    content = Path("a.parquet").read_bytes()
    page = pq.read_metadata("a.parquet").row_group(1).column(0).data_page_offset
    cases = (
        content[:-1],
        content[:-8] + b"\xff\xff\xff\x7fPAR1",
        content[:page] + b"\xff" * 20 + content[page + 20 :],
        content.replace(b"\x16\x90\x4e", b"\x16\x92\x4e"),  # the footer's count of 5000 rows
    )
    for case in cases:
        Path("bad.parquet").write_bytes(case)
        assert "bad.parquet is " in centrik.error("kmeans", "bad.parquet", *FIT)
