"""LIBSVM, Matrix Market and SciPy's sparse .npz as input of the command."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from scipy import sparse

BANNER = "%%MatrixMarket matrix coordinate real general\n"
FIT = ("-k", "2", "--init-rows", "0,1", "--effort", "quick")
TERMS = ["goal", "match", "team", "vote", "law", "party", "the"]
# Even rows use the first three terms, and odd rows the next three.
ROWS = np.array(
    [
        [2, 1, 0, 0, 0, 0, 1],
        [0, 0, 0, 3, 1, 0, 1],
        [3, 0, 1, 0, 0, 0, 1],
        [0, 0, 0, 2, 0, 1, 1],
        [2.5, 1, 1, 0, 0, 0, 1],
        [0, 0, 0, 2.5, 1, 1, 1],
    ]
)
LABELS = [0, 1] * 3
CENTERS = [ROWS[0::2].mean(axis=0), ROWS[1::2].mean(axis=0)]


def write_libsvm(path, rows=ROWS, first_index=1):
    lines = (" ".join(f"{j + first_index}:{row[j]}" for j in row.nonzero()[0]) for row in rows)
    Path(path).write_text("".join(f"1 {line}\n" for line in lines))
    return path


def write_text(path, text):
    Path(path).write_text(text)
    return path


def read_rows(centrik, path, row_count):
    """Returns the rows as the centers of a fit in which each row is a cluster."""
    indices = ",".join(map(str, range(row_count)))
    centrik("kmeans", path, "-k", row_count, "--init-rows", indices, "--centers", "centers.npy")
    return np.load("centers.npy").tolist()


def test_each_format_gives_the_dense_result(centrik):
    paths = [write_libsvm("one.txt"), write_libsvm("zero.svm", first_index=0), "rows.mtx", "in.gz"]
    scipy.io.mmwrite("rows.mtx", sparse.csc_array(ROWS))
    Path("in.gz").write_bytes(gzip.compress(Path("one.txt").read_bytes()))
    for layout, dtype in ("csr", np.float32), ("csc", np.float32), ("coo", np.float64):
        paths.append(f"{layout}.npz")
        matrix = sparse.csr_array(ROWS.astype(dtype)).asformat(layout)
        sparse.save_npz(paths[-1], matrix, compressed=layout != "csc")
    for path in paths:
        assert centrik.labels("kmeans", path, *FIT, "--centers", "centers.npy") == LABELS
        np.testing.assert_allclose(np.load("centers.npy"), CENTERS, rtol=1e-6)
    assert centrik.labels("kmeans", "-", *FIT, stdin=Path("one.txt").read_text()) == LABELS
    assert centrik.labels("kmeans", "csr.npz", "rows.mtx", *FIT) == LABELS * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# note\n1\n1,2 qid:4 3:1 1:2 3:.5 # note\n2:7\n", [[0, 0, 0], [2, 0, 1.5], [0, 7, 0]]),
        (BANNER + "% note\n2 3 3\n2 3 1\n1 1 2\n2 3 4\n", [[2, 0, 0], [0, 0, 5]]),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", [[1, 1], [1, 0]]),
        ("%%MatrixMarket matrix array integer skew-symmetric\n2 2\n3\n", [[0, -3], [3, 0]]),
        ("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n", [[1, 2], [2, 3]]),
        ("%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n", [[1, 3], [2, 4]]),
    ],
)
def test_text_variants_are_read(centrik, text, expected):
    assert read_rows(centrik, write_text("in", text), len(expected)) == expected


def test_memory_follows_the_non_zeros(centrik):
    """As dense rows, this would be 80 GB."""
    row_count, column_count = 100_000, 200_000
    indices = np.arange(row_count)
    matrix = sparse.coo_array(
        (np.ones(row_count, np.float32), (indices, indices % 2 * (column_count - 1)))
    )
    sparse.save_npz("wide.npz", matrix)
    assert centrik.labels("kmeans", "wide.npz", *FIT) == [0, 1] * (row_count // 2)


def test_summary_names_distinctive_terms(centrik):
    write_libsvm("in.svm")
    assert "0: column 1 = 2.5 (1.25)" in centrik("kmeans", "in.svm", *FIT).stdout
    write_text("terms.txt", "\n".join(TERMS))
    summary = centrik("kmeans", "in.svm", *FIT, "--terms", "terms.txt").stdout
    assert "0: goal 2.5 (1.25), match 0.667 (0.333), team" in summary
    assert "1: vote 2.5 (1.25), law" in summary
    write_text("terms.txt", "goal\n")
    assert "1 terms, but in.svm has 7" in centrik.error(
        "kmeans", "in.svm", *FIT, "--terms=terms.txt"
    )
    arguments = "kmeans", "pairs.csv", "-k", 2, "--terms", "terms.txt"
    assert "applies to sparse input" in centrik.error(*arguments, status=2)


def test_model_predicts_and_scores(centrik):
    write_libsvm("in.svm")
    centrik("kmeans", "in.svm", *FIT, "--model", "model.json", "--centers", "centers.csv")
    assert centrik.labels("predict", "model.json", write_text("few.svm", "0 4:2\n0 1:2\n")) == [
        1,
        0,
    ]
    completed = centrik("predict", "model.json", write_text("more.svm", "0 4:2 9:50\n"))
    assert "1 values are in columns that the centers lack" in completed.stderr
    np.save("dense.npy", ROWS)
    assert centrik.labels("predict", "model.json", "dense.npy") == LABELS
    assert centrik.labels("kmeans", "in.svm", "-k", 2, "--init", "centers.csv") == LABELS
    write_text("labels.txt", "".join(f"{label}\n" for label in LABELS))
    silhouettes = [
        centrik.json("score", path, "--from-labels", "labels.txt")["silhouette"]
        for path in ("in.svm", "dense.npy")
    ]
    assert silhouettes[0] == pytest.approx(silhouettes[1], rel=1e-5)

    centrik("kmeans", "dense.npy", *FIT, "--model", "unnamed.json")
    assert centrik.labels("predict", "unnamed.json", "in.svm") == LABELS
    assert "start at 0 or at 1" in centrik.error("predict", "unnamed.json", "few.svm")


def test_skipped_rows_keep_their_numbers_in_the_output(centrik):
    write_text("in.svm", "0 1:1\n0 2:1\n0\n0 1:nan\n0 2:3\n")
    centrik("kmeans", "in.svm", *FIT, "--metric=cosine", "--missing=skip", "--output", "out.csv")
    assert Path("out.csv").read_text() == "row,cluster\n0,0\n1,1\n2,-1\n3,-1\n4,1\n"


def test_columns_and_weights_apply(centrik):
    write_libsvm("in.svm")
    write_text("weights.txt", "1\n1\n0\n0\n0\n0\n")
    centrik("kmeans", "in.svm", *FIT, "--columns=4,1", "--weights=weights.txt", "--model=m.json")
    assert json.loads(Path("m.json").read_text())["centers"] == [[0, 2], [3, 0]]


@pytest.mark.parametrize(
    "option",
    [
        "--standardize",
        "--id=1",
        "--group-by=1",
        "--weights=1",
        "--metric=precomputed",
        "--missing=mean",
    ],
)
def test_options_that_need_dense_rows_are_rejected(centrik, option):
    message = centrik.error("kmedoids", write_libsvm("in"), "-k", 2, option, status=2)
    assert "sparse" in message
    assert option.removeprefix("--metric=").split("=")[0].lstrip("-") in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1:0.5\n1 2:0.2", "line 2: the file is truncated"),
        ("1 1:0.5\n1 2:\n", "line 2: '2:' is not index:value"),
        ("1 1:0.5\n1 99999999999:1\n", "exceeds the limit"),
        ("1 1:0.5\n1 2:inf\n", "row 1, column 2: the value is infinite"),
        (BANNER + "2 2 999999999999\n1 1 1\n", "1 of its 999999999999 entries"),
        (BANNER + "2 2 1\n1 1 1\n2 2 1\n", "more than its 1 entries"),
        (BANNER + "2 2 1\n1 1 0.2", "truncated"),
        (BANNER + "2 2 1\n3 1 1\n", "outside the size of 2 x 2"),
        (BANNER + "2000000000 2 1\n1 1 1\n", "only 1 non-zero"),
        (BANNER + "2 2000000000 1\n1 1 1\n", "1048576 columns"),
        (BANNER.replace("real", "complex"), "'complex' is not supported"),
    ],
)
def test_invalid_text_is_rejected_by_name(centrik, text, message):
    error = centrik.error("kmeans", write_text("bad.txt", text), "-k", 1)
    assert "bad.txt" in error
    assert message in error


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": b"dia"}, "format 'dia'"),
        ({"shape": [2_000_000_000, 3]}, "3 values instead of 2000000001"),
        ({"shape": [3]}, "1 values instead of 2"),
        ({"indices": [0, 3]}, "from 0 to 2"),
        ({"indptr": [0, 2, 1]}, "from 2 to 2"),
        ({"data": [1.0]}, "2 values instead of 1"),
    ],
)
def test_invalid_archive_is_rejected_by_name(centrik, changes, message):
    valid = {"format": b"csr", "shape": [2, 3], "indptr": [0, 1, 2], "indices": [0, 2]}
    np.savez_compressed("bad.npz", **(valid | {"data": [1.0, 2.0]} | changes))
    error = centrik.error("kmeans", "bad.npz", "-k", 1)
    assert "bad.npz" in error
    assert message in error
