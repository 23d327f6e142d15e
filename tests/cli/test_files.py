"""Input files: dialects, formats, published data sets and malformed rows."""

import gzip
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

CLEAN = "town,x,y\nAré,0.5,1\nBö,1.5,2\nCé,10.5,11\nDø,11.5,13\n"
MALL_COLUMNS = ["Age", "Annual Income (k$)", "Spending Score (1-100)"]

DIALECTS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "title": f"Towns of the north\n\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("\nCé", "\n\n,,\nCé").encode(),
    "quoted line break": CLEAN.replace("Bö", '"B\nö"').encode(),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_give_the_same_result(centrik, dialect):
    Path("table.csv").write_bytes(DIALECTS[dialect])
    result = centrik.json("kmeans", "table.csv", "-k", 2)
    assert (result["columns"], result["sizes"], result["objective"]) == (["x", "y"], [2, 2], 3.5)


def test_compact_files_give_the_outputs_of_float32(centrik):
    rows = np.random.default_rng(0).integers(0, 256, (50, 3), np.uint8)
    np.save("floats.npy", rows.astype(np.float32))
    Path("bytes.u8bin").write_bytes(np.array(rows.shape, "<u4").tobytes() + rows.tobytes())
    paths = {"--centers": "c.npy", "--model": "m.json", "--labels": "l.txt"}
    outputs = []
    for name in "floats.npy", "bytes.u8bin":
        centrik("kmeans", name, "-k", 3, "--output", "o.csv", *chain(*paths.items()))
        assert (np.loadtxt("o.csv", delimiter=",", skiprows=1)[:, :3] == rows).all()
        outputs.append([Path(path).read_bytes() for path in paths.values()])
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("real/winequality/winequality-red.csv", 1599, 12),
        ("real/pendigits/pendigits.tra", 7494, 16),
        ("real/shuttle/shuttle.tst", 14500, 10),
        ("real/skin/skin_segmentation.data", 245057, 4),
        ("real/wine/wine.csv", 178, 14),
        ("real/letter/letter-recognition.data", 20000, 16),
        ("real/sift/siftsmall_query.fvecs", 100, 128),
        ("real/sift/siftsmall_learn_256pts.fbin", 256, 128),
    ],
)
def test_published_files_are_read_as_they_are(centrik, data, name, rows, columns):
    result = centrik.json("kmeans", data / name, "-k", 2, "--effort", "quick")
    assert (result["rows"], len(result["columns"])) == (rows, columns)


def test_mall_customers_keeps_its_three_columns(centrik, data):
    path = data / "real/mall/Mall_Customers.csv"
    lines = path.read_text().splitlines()
    Path("repeated.csv").write_text("\n".join([*lines, lines[1]]))
    assert centrik.json("kmeans", path, "-k", 5, "--output", "out.csv")["columns"] == MALL_COLUMNS
    assert centrik.json("kmeans", "repeated.csv", "-k", 5)["columns"] == MALL_COLUMNS
    assert centrik.json("kmeans", "out.csv", "-k", 5)["columns"] == MALL_COLUMNS


def test_penguins_skips_two_rows_and_suggests_standardizing(centrik, data):
    fit = ("kmeans", data / "real/penguins/penguins.csv", "-k", 3)
    result = centrik.json(*fit, "--labels", "l.npy")
    assert (result["rows"], result["skipped_rows"]) == (342, 2)
    assert np.count_nonzero(np.load("l.npy") == -1) == 2
    assert "body_mass_g holds 99.96%" in centrik(*fit, "--quiet").stderr
    assert "variance" not in centrik(*fit, "--standardize").stderr


def test_dominant_column_is_found_in_a_sample(centrik):
    np.save("wide.npy", np.random.default_rng(0).normal(size=(20000, 3)) * [1, 30, 1] + [1e6, 0, 0])
    [warning] = centrik.json("kmeans", "wide.npy", "-k", 2)["warnings"]
    assert warning.startswith("column 1 holds 99.")


@pytest.mark.parametrize("first_line", ["0,1", "3,2"])
def test_first_line_that_is_not_data_is_noted(centrik, first_line):
    completed = centrik("kmeans", "-", "-k", 1, stdin=f"{first_line}\n5.5,6\n7.5,8\n9.5,10\n")
    assert completed.stdout.startswith("3 rows")
    assert "note: " in completed.stderr


@pytest.mark.parametrize(
    ("line", "expected"),
    [("12x,3", ["line 3", "x", "12x"]), ("4", ["line 3"]), ("inf,3", ["line 3"])],
)
def test_bad_line_is_named(centrik, line, expected):
    Path("bad.csv").write_text(f"x,y\n1,2\n{line}\n5,6\n7,8\n")
    message = centrik.error("kmeans", "bad.csv", "-k", 2)
    assert all(word in message for word in expected), message


def test_table_options_reach_the_reader(centrik):
    table = "9|9|9\n1|2|3\n4|5|6\n7|8|9\n"
    fit = ("kmeans", "-", "-k", 1, "--delimiter", "|", "--skip-lines", 1)
    result = centrik.json(*fit, "--header", "yes", "--exclude", "2", stdin=table)
    assert (result["rows"], result["columns"]) == (2, ["1", "3"])
    result = centrik.json(*fit, "--header", "no", "--columns", "2", stdin=table)
    assert (result["rows"], result["objective"]) == (3, 18)


def test_missing_values_are_skipped_only_if_few(centrik):
    Path("few.csv").write_text("x,y\n" + "1,2\n3,4\n" * 10 + "5,NA\n")
    Path("many.csv").write_text("x,y\n1,2\n3,4\n5,NA\n")
    assert centrik.json("kmeans", "few.csv", "-k", 2)["skipped_rows"] == 1
    assert "line 22" in centrik.error("kmeans", "few.csv", "-k", 2, "--missing", "error")
    assert "--missing" in centrik.error("kmeans", "many.csv", "-k", 2)


def test_several_files_are_one_table(centrik):
    assert centrik.json("kmeans", "pairs.csv", "pairs.csv", "-k", 2)["sizes"] == [4, 4]


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "<i2", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_npy(centrik, dtype, order):
    np.save("a.npy", np.array([[0, 0], [0, 2], [10, 10], [10, 12]], dtype=dtype, order=order))
    assert centrik.json("kmeans", "a.npy", "-k", 2)["objective"] == 4


@pytest.mark.parametrize("text", ["", "x,y\n"])
def test_no_rows_gives_both_numbers(centrik, text):
    Path("none.csv").write_text(text)
    assert "k is 3, but none.csv has 0 rows" in centrik.error("kmeans", "none.csv", "-k", 3)


def test_means_of_integers_keep_their_digits(centrik):
    Path("integers.csv").write_text("x\n16000000\n16000001\n16000001\n")
    completed = centrik("kmeans", "integers.csv", "-k", 1, "--centers", "-")
    assert float(completed.stdout.split()[1]) == pytest.approx(16000000 + 2 / 3, abs=1e-6)


def test_large_text_table_keeps_double_precision(centrik):
    """Large enough to be kept in a temporary file."""
    values = np.tile(np.add.outer([0, 1e12], [0, 1, 10, 11]).ravel(), 100_000)
    Path("large.csv").write_text("x\n" + "\n".join(map(str, values.tolist())))
    result = centrik.json("kmeans", "large.csv", "-k", 4, "--init-rows", "0,2,4,6")
    assert (result["objective"], result["sizes"]) == (200_000, [200_000] * 4)


def test_every_published_table_clusters(centrik, data):
    other_suffixes = (".names", "")
    tables = [path for path in (data / "real").glob("*/*") if path.suffix not in other_suffixes]
    assert len(tables) > 15
    for table in tables:
        assert centrik.json("kmeans", table, "-k", 3, "--effort", "quick")["k"] == 3


def test_unreadable_inputs_are_named(centrik):
    np.save("cut.npy", np.ones((9, 2)))
    Path("cut.npy").write_bytes(Path("cut.npy").read_bytes()[:-8])
    np.save("objects.npy", np.array([{}, {}]))
    Path("empty.csv").touch()
    for name in ["cut.npy", "objects.npy", "empty.csv", "absent.csv"]:
        assert name in centrik.error("kmeans", name, "-k", 1)


def test_control_characters_in_names_are_sanitized(centrik):
    completed = centrik("kmeans", "-", "-k", 1, stdin="a\x1b[2Jb,c\n1,200\n3,400\n")
    assert "[2Jb" in completed.stdout
    assert "\x1b" not in completed.stdout + completed.stderr


def test_predict_uses_the_dialect_of_the_model(centrik):
    Path("fit.csv").write_text("income;score\n1.200;5,5\n1.300;6,5\n90;7,5\n80;8,5\n")
    labels = centrik.labels("kmeans", "fit.csv", "-k", 2, "--effort", "quick", "--model", "m.json")
    assert labels[0] != labels[2]
    assert centrik.labels("predict", "m.json", "-", stdin="income;score\n1.250;6\n") == labels[:1]


def test_layout_errors_name_options_that_resolve_them(centrik):
    Path("in.csv").write_text('n,x,y\nwho,age,size\n"A,1,2\nB,2,1\nC",10,11\nD,11,10\nE,24,24\n')
    fit = ["kmeans", "in.csv", "-k", 2, "--effort", "quick"]
    for option, value in ("--header-lines", 2), ("--quotes", "no"), ("--totals", "keep"):
        assert option in centrik.error(*fit)
        fit += [option, value]
    assert len(centrik.labels(*fit)) == 5


def test_output_in_an_unsupported_format_is_a_usage_error(centrik):
    assert ".xlsx" in centrik.error("kmeans", "pairs.csv", "-k", 2, "-o", "out.xlsx", status=2)
    assert not Path("out.xlsx").exists()
