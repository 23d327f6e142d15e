"""Arrow data, DLPack tensors and columns of lists give their matrix, with no needless copy."""

import tracemalloc
from ctypes import c_uint8

import numpy as np
import pandas
import polars
import pyarrow
import pytest
from numpy.testing import assert_array_equal

from centrik import KMeans
from centrik._data import dlpack, row_major
from centrik._data.arrays import convert_rows
from centrik._data.element_types import widen_to_floats


class Stream:
    """Exports Arrow's stream protocol alone, and only once."""

    def __init__(self, table):
        self.reader = table.to_reader(max_chunksize=100)

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__(requested_schema)


class Tensor:
    """Exports DLPack alone. `type_code` replaces that of the array."""

    def __init__(self, array, device=(1, 0), type_code=None):
        self.array, self.device, self.type_code = array, device, type_code

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream=None):
        capsule = self.array.__dlpack__()
        if self.type_code is not None:
            address = dlpack._get_capsule_pointer(capsule, b"dltensor")
            c_uint8.from_address(address + 20).value = self.type_code
        return capsule


def create_fixed_lists(rows):
    return pyarrow.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])


def create_lists(rows):
    offsets = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    return pyarrow.ListArray.from_arrays(offsets, rows.ravel())


def create_table(rows):
    return pyarrow.table({f"x{index}": column.copy() for index, column in enumerate(rows.T)})


def split_chunks(table):
    return pyarrow.concat_tables([table[: len(table) // 3], table[len(table) // 3 :]])


VIEWS = {
    "DLPack": Tensor,
    "fixed-size lists": create_fixed_lists,
    "lists in a table": lambda rows: pyarrow.table({"e": create_lists(rows)}),
    "record batch": lambda rows: pyarrow.record_batch({"e": create_fixed_lists(rows)}),
    "Polars array": lambda rows: polars.from_arrow(create_fixed_lists(rows)),
    "Polars list": lambda rows: polars.from_arrow(pyarrow.table({"e": create_lists(rows)})),
    "pandas Arrow list": lambda rows: pyarrow.table({"e": create_lists(rows)}).to_pandas(
        types_mapper=pandas.ArrowDtype
    ),
}
COPIES = {
    "column-major DLPack": lambda rows: Tensor(np.asfortranarray(rows)),
    "stream": lambda rows: Stream(create_table(rows)),
    "stream of lists": lambda rows: Stream(pyarrow.table({"e": create_fixed_lists(rows)})),
    "sliced chunks": lambda rows: split_chunks(pyarrow.table({"e": create_lists(rows)})),
    "Polars chunks": lambda rows: polars.from_arrow(
        split_chunks(pyarrow.table({"e": create_lists(rows)})), rechunk=False
    ),
    "Series of arrays": lambda rows: pandas.Series(list(rows)),
    "list beside a column": lambda rows: pandas.DataFrame(
        {"x": rows[:, 0], "e": list(rows[:, 1:])}
    ),
}
LIST_FRAMES = pandas.DataFrame, polars.DataFrame, pyarrow.table


@pytest.fixture
def rows(blobs):
    return blobs.astype(np.float32)


@pytest.mark.parametrize("name", VIEWS | COPIES)
def test_container_gives_the_result_of_its_matrix(rows, name):
    convert = (VIEWS | COPIES)[name]
    converted = convert_rows(convert(rows))
    assert_array_equal(converted, rows, strict=True)
    assert np.shares_memory(converted, rows) == (name in VIEWS)
    model = KMeans(3, effort="quick")
    assert_array_equal(model.fit_transform(convert(rows)), model.fit_transform(rows))


def test_bfloat16_is_viewed_through_dlpack(rows):
    bits = (rows.view(np.uint32) >> 16).astype(np.uint16)
    converted = convert_rows(Tensor(bits, type_code=4))
    assert np.shares_memory(converted.view(np.uint16), bits)
    assert_array_equal(
        widen_to_floats(converted).view(np.uint32), rows.view(np.uint32) & 0xFFFF0000
    )
    assert_array_equal(convert_rows(Tensor(bits)), bits)


def test_tensor_on_a_gpu_is_rejected(rows):
    with pytest.raises(TypeError, match=r"device \(2, 0\): copy it to the CPU"):
        KMeans(3).fit(Tensor(rows, device=(2, 0)))


@pytest.mark.parametrize("create_frame", LIST_FRAMES)
def test_list_elements_are_named_features(create_frame):
    frame = create_frame({"e": [[1.0, 2.0], [3.0, 6.0]], "x": [0, 2]})
    model = KMeans(1).fit(frame)
    assert model.feature_names_in_.tolist() == ["e[0]", "e[1]", "x"]
    assert model.cluster_centers_.tolist() == [[2, 4, 1]]
    assert model.score(frame) == -12


@pytest.mark.parametrize("create_frame", LIST_FRAMES)
@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ([[1.0, 2.0], [3.0], [4.0, 5.0, 6.0]], "'e' of X differ in length.* row 1 has 1"),
        ([None, [1.0, 2.0], [3.0, 4.0]], r"row 0\b.*column 0\b"),
        ([[1.0, 2.0], [3.0, None]], r"row 1\b.*column 1\b"),
        ([["a"], ["b"]], "not flat lists of numbers"),
        ([[[1.0, 2.0]], [[3.0, 4.0]]], "not flat lists of numbers"),
        ([[], []], "all empty"),
    ],
)
def test_invalid_lists_are_rejected(create_frame, lists, message):
    with pytest.raises(ValueError, match=message):
        KMeans(1).fit(create_frame({"e": lists}))


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda rows: split_chunks(create_table(rows)),
        lambda rows: polars.from_arrow(split_chunks(create_table(rows)), rechunk=False),
        lambda rows: pandas.DataFrame(dict(enumerate(rows.T.copy())), copy=False),
    ],
    ids=["array", "Arrow", "Polars", "pandas"],
)
def test_large_columns_are_copied_once(convert, monkeypatch):
    monkeypatch.setattr(row_major, "_MIN_SIZE_PER_THREAD", 1)
    monkeypatch.setenv("CENTRIK_THREADS", "2")
    rows = np.arange(40_000 * 70, dtype=np.float32).reshape(-1, 70)
    table = convert(rows)
    tracemalloc.start()
    converted = convert_rows(table)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert np.array_equal(converted, rows)
    assert peak_bytes < 1.5 * rows.nbytes
