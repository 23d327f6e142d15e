"""--group-by gives each group the result of a file of only its rows."""

import csv
import random
from pathlib import Path

import pytest

NAMES = "north", "south, east", "", "west", "5", "6"


@pytest.fixture
def records(centrik):
    """Writes groups.csv, in which the groups are interleaved and row 7 lacks a value."""
    generator = random.Random(0)
    rows = [
        [f"r{i}", generator.randrange(64) / 4, NAMES[i % 6], generator.randrange(64) / 4, 1 + i % 5]
        for i in range(63)
    ]
    rows[7][1] = ""
    write_table("groups.csv", rows)
    return rows


def write_table(path, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([["id", "x", "region", "y", "weight"], *rows])


def read_table(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


@pytest.mark.parametrize("command", ["kmeans", "kmedoids", "kcenter"])
def test_group_matches_a_file_of_its_rows(centrik, records, command):
    options = [
        "-k",
        "3",
        "--effort",
        "quick",
        "--id",
        "id",
        "--weights",
        "weight",
        "--missing",
        "skip",
    ]
    outputs = ["--output", "out.csv", "--distance-column", "d", "--centers", "centers.csv"]
    outputs += [] if command == "kmeans" else ["--center-column", "center"]
    report = centrik.json(command, "groups.csv", "--group-by", "region", *options, *outputs)
    table, centers = read_table("out.csv"), read_table("centers.csv")
    assert [group["name"] for group in report["groups"]] == list(NAMES)
    assert (report["rows"], report["k"], report["columns"]) == (62, 18, ["x", "y"])
    combine = max if command == "kcenter" else sum
    assert report["objective"] == pytest.approx(combine(g["objective"] for g in report["groups"]))

    write_table("part.csv", records[1::6])
    expected = centrik.json(command, "part.csv", *options, *outputs)
    group = report["groups"][1]
    for key in "k", "rows", "sizes", "objective", "center_ids":
        assert group.get(key) == expected.get(key)
    assert group.get("center_rows", []) == [1 + 6 * row for row in expected.get("center_rows", [])]
    assert table[2::6] == read_table("out.csv")[1:]
    assert centers[0] == ["region", "x", "y"]
    assert centers[4:7] == [[NAMES[1], *row] for row in read_table("centers.csv")[1:]]


def test_summary_and_warnings_name_groups(centrik):
    text = "g,x\n10,1\n2,5\n10,1\n2.0,6\n3,0\n3,0\n"
    completed = centrik("kcenter", "-", "-k", 2, "--group-by", "g", "--effort", "quick", stdin=text)
    assert "group '3' and 1 more: only 1 clusters exist" in completed.stderr
    lines = completed.stdout.splitlines()
    assert lines[0] == "3 groups, with 6 rows in 4 clusters"
    assert [line.split() for line in lines[-3:]] == [
        ["2", "2", "2", "0", "1", "1"],
        ["3", "2", "1", "0", "2"],
        ["10", "2", "1", "0", "2"],
    ]


@pytest.mark.parametrize("command", ["kmeans", "kcenter"])
def test_error_names_its_group(centrik, records, command):
    message = centrik.error(command, "groups.csv", "-k", 11, "--group-by", "region")
    assert "group 'south, east': k is 11 and there are 10 rows" in message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kmeans --model m.json", "--group-by cannot be combined with --model"),
        ("kmeans --init pairs.csv", "--group-by cannot be combined with a file of centers"),
        ("kmedoids --keep 0", "--group-by cannot be combined with --keep"),
        ("kmedoids --metric precomputed", "--group-by cannot be combined with --metric"),
        ("kcenter --algorithm stream", "--group-by cannot be combined with --algorithm stream"),
        ("kcenter --id name", "--group-by names 'name', the column of the ids"),
    ],
)
def test_conflicting_option_is_a_usage_error(centrik, arguments, message):
    common = "pairs.csv", "-k", 1, "--group-by", "name"
    assert message in centrik.error(*arguments.split(), *common, status=2)
