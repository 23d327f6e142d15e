"""Every container and memory layout gives the same clusters, or an error that names the cause."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from centrik import KMeans
from centrik._data.arrays import convert_rows

pandas = pytest.importorskip("pandas")


def make_unaligned(rows):
    records = np.zeros(len(rows), [("flag", "u1"), ("values", "f8", rows.shape[1])])
    records["values"] = rows
    return records["values"]


CONVERSIONS = {
    "list": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "every other row": lambda rows: rows.repeat(2, axis=0)[::2],
    "every other column": lambda rows: rows.repeat(2, axis=1)[:, ::2],
    "leading columns": lambda rows: np.c_[rows, rows][:, :4],
    "negative stride": lambda rows: rows[::-1].copy()[::-1],
    "unaligned": make_unaligned,
    "swapped bytes": lambda rows: rows.astype(rows.dtype.newbyteorder()),
    "int8": lambda rows: rows.astype(np.int8),
    "int64": lambda rows: rows.astype(np.int64),
    "float16": lambda rows: rows.astype(np.float16),
    "objects": lambda rows: rows.astype(object),
    "empty mask": np.ma.array,
    "frame": pandas.DataFrame,
    "integer frame": lambda rows: pandas.DataFrame(rows.astype(int)),
    "mixed frame": lambda rows: pandas.DataFrame(rows).astype({0: "Int64", 1: "float32", 2: int}),
}


@pytest.mark.parametrize("conversion", CONVERSIONS)
def test_containers_and_layouts_give_the_same_labels(blobs, conversion):
    rows = blobs.round()
    expected, model = KMeans(3).fit(rows), KMeans(3).fit(CONVERSIONS[conversion](rows))
    assert_array_equal(model.labels_, expected.labels_)
    assert model.inertia_ == pytest.approx(expected.inertia_)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_contiguous_float_rows_are_not_copied(blobs, dtype):
    rows = blobs.astype(dtype)
    for table in rows, rows[::2], rows[:, 1:3], pandas.DataFrame(rows, copy=False):
        assert np.shares_memory(convert_rows(table), rows)


def test_large_integers_are_not_rounded():
    assert KMeans(2).fit(2**40 + np.array([[0], [1], [10], [11]])).inertia_ == 1


def replace_entry(rows, value):
    rows = rows.copy()
    rows[17, 2] = value
    return rows


@pytest.mark.parametrize(
    "insert_missing_value",
    [
        lambda rows: replace_entry(rows, np.nan),
        lambda rows: replace_entry(rows, -np.inf).astype(np.float32),
        lambda rows: np.ma.masked_equal(replace_entry(rows, -999), -999),
        lambda rows: pandas.DataFrame(replace_entry(rows, np.nan)).astype("Float64"),
    ],
)
def test_missing_value_error_names_row_and_column(blobs, insert_missing_value):
    for method in KMeans(3).fit, KMeans(3).fit(blobs).predict:
        with pytest.raises(ValueError, match=r"row 17\b.*column 2\b"):
            method(insert_missing_value(blobs))


def test_text_column_error_names_the_column():
    with pytest.raises(ValueError, match="town"):
        KMeans(1).fit(pandas.DataFrame({"x": [1, 2], "town": ["a", "b"]}))


def test_predict_rejects_reordered_columns(blobs):
    frame = pandas.DataFrame(blobs, columns=list("abcd"))
    model = KMeans(3).fit(frame)
    assert list(model.feature_names_in_) == list("abcd")
    with pytest.raises(ValueError, match="columns"):
        model.predict(frame[list("bacd")])
    assert not hasattr(model.fit(blobs), "feature_names_in_")


@pytest.mark.parametrize(
    ("weights", "message"), [(np.ones(299), "300 rows"), (np.r_[np.ones(299), -1], "row 299")]
)
def test_invalid_weights_are_rejected(blobs, weights, message):
    with pytest.raises(ValueError, match=message):
        KMeans(3).fit(blobs, sample_weight=weights)
