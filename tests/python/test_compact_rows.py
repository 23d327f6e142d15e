"""float16, bfloat16, uint8 and int8 rows reach the library uncopied, and fit as float32 does."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from centrik import KCenter, KMeans
from centrik._data.arrays import convert_rows


class Bfloat16Tensor:
    """The part of a PyTorch tensor that describes its memory. NumPy cannot convert it."""

    dtype = "torch.bfloat16"

    def __init__(self, bits, device="cpu"):
        self.bits, self.shape, self.ndim, self.device = bits, bits.shape, bits.ndim, device

    def __array__(self, *args, **kwargs):
        raise TypeError("Got unsupported ScalarType BFloat16")

    def detach(self):
        return self

    def data_ptr(self):
        return self.bits.ctypes.data

    def stride(self):
        return tuple(stride // 2 for stride in self.bits.strides)


def get_bfloat16_bits(floats):
    return (floats.view(np.uint32) >> 16).astype(np.uint16)


def convert_with_ml_dtypes(floats):
    return floats.astype(pytest.importorskip("ml_dtypes").bfloat16)


CONVERSIONS = {
    "float16": lambda floats: floats.astype(np.float16),
    "swapped float16": lambda floats: floats.astype(np.dtype(np.float16).newbyteorder()),
    "uint8": lambda floats: floats.astype(np.uint8),
    "column-major int8": lambda floats: floats.astype(np.int8, order="F"),
    "uint8 frame": lambda floats: pytest.importorskip("pandas").DataFrame(floats.astype(np.uint8)),
    "ml_dtypes": convert_with_ml_dtypes,
    "tensor": lambda floats: Bfloat16Tensor(get_bfloat16_bits(floats)),
    "transposed tensor": lambda floats: Bfloat16Tensor(get_bfloat16_bits(floats).T.copy().T),
}


@pytest.fixture
def floats():
    return np.random.default_rng(0).integers(0, 128, (60, 4)).astype(np.float32)


@pytest.mark.parametrize("conversion", CONVERSIONS)
def test_results_equal_those_of_float32(floats, conversion):
    convert = CONVERSIONS[conversion]
    rows = convert(floats)
    assert convert_rows(rows).itemsize <= 2
    expected = KMeans(3, init=floats[:3]).fit(floats)
    model = KMeans(3, init=convert(floats[:3])).fit(rows)
    assert_array_equal(model.cluster_centers_, expected.cluster_centers_, strict=True)
    assert model.inertia_ == expected.inertia_
    assert_array_equal(model.predict(rows), expected.labels_)
    assert_array_equal(model.transform(rows), expected.transform(floats))


@pytest.mark.parametrize("dtype", [np.float16, np.uint8, np.int8, np.bool_])
def test_contiguous_rows_are_not_copied(floats, dtype):
    rows = floats.astype(dtype)
    for table in rows, rows[::2], rows[:, 1:3]:
        assert np.shares_memory(convert_rows(table), rows)


def test_bfloat16_tensors_are_viewed_on_the_host_only(floats):
    bits = get_bfloat16_bits(floats)
    assert np.shares_memory(convert_rows(Bfloat16Tensor(bits[::2])).view(np.uint16), bits)
    with pytest.raises(TypeError, match=r"X is on the device cuda:0: pass X.cpu\(\)"):
        KMeans(3).fit(Bfloat16Tensor(bits, "cuda:0"))


def test_bfloat16_weights_and_edges_are_widened(floats):
    weights = floats[:, 0].copy()
    model = KMeans(3).fit(floats, sample_weight=Bfloat16Tensor(get_bfloat16_bits(weights)))
    assert model.inertia_ == KMeans(3).fit(floats, sample_weight=weights).inertia_
    edges = np.array([[0, 1, 2], [1, 2, 3]], np.float32)
    assert KCenter(1, metric="graph").fit(Bfloat16Tensor(get_bfloat16_bits(edges))).radius_ == 3
