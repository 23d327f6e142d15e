"""Conversion of estimator parameters to a centrik_options."""

from collections.abc import Sequence
from ctypes import pointer, sizeof
from functools import cache
from itertools import count, takewhile
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._abi import Choice, library
from ._data.arrays import convert_row_indices, convert_rows, convert_weights, wrap_matrix
from ._data.encoding import Encoding

# scikit-learn's spellings of the library's names.
_ALIASES = {"k-means++": "kmeans++", "cityblock": "manhattan", "l1": "manhattan", "l2": "euclidean"}


class Frame(NamedTuple):
    """A picklable copy of a centrik_frame: the input transform (x - shift) * scale of a fit."""

    precision: int
    shift: NDArray[np.float64]
    scale: NDArray[np.float64]


class Options(_abi.Options):
    """Starts with the library's defaults, and owns the arrays that its fields point into."""

    shows_progress = False
    node_names: Sequence[str] = ()  # of a graph, for error messages

    def __init__(self) -> None:
        library.centrik_options_init_sized(self, sizeof(self))
        self._arrays: list[NDArray[Any]] = []

    def set_choices(self, **names: str) -> None:
        """Sets enumerated fields by name: `set_choices(metric="cosine")`."""
        for field, name in names.items():
            setattr(self, field, _get_choice_value(field, str(name)))

    def set_cluster_count(self, n_clusters: int | range) -> None:
        if isinstance(n_clusters, list | tuple):
            raise ValueError(f"n_clusters must be an integer or a range, got {n_clusters!r}")
        if not isinstance(n_clusters, range):
            self.k = validate_integer(n_clusters, "n_clusters")
            return
        if not n_clusters or n_clusters.step != 1 or n_clusters.start < 2:
            raise ValueError(
                f"a range of n_clusters must be non-empty, start at 2 or more and have step 1, got "
                f"{n_clusters!r}"
            )
        self.last_k = validate_integer(n_clusters[-1], "n_clusters")
        self.k = n_clusters.start

    def set_init(self, init: str | ArrayLike) -> None:
        """`init` is a method's name, a table of centers, or one or more row indices."""
        if isinstance(init, str):
            self.set_choices(init=init)
        elif np.ndim(init) <= 1:
            self.init_rows = self._create_row_list(init, "init")
        else:
            centers = convert_rows(init, "init")
            self._arrays.append(centers)
            self.init_centers = pointer(wrap_matrix(centers))

    def set_weights(self, weights: ArrayLike | None, row_count: int) -> None:
        if weights is not None:
            self.weights = self._retain_array(convert_weights(weights, row_count))

    def set_demands(self, demands: ArrayLike | None, row_count: int) -> None:
        if demands is not None:
            self.demands = self._retain_array(convert_weights(demands, row_count, "demand"))

    def set_size_bounds(self, size_min: float | None, size_max: float | None) -> None:
        if size_min is not None:
            self.min_size = validate_non_negative(size_min, "size_min")
        if size_max is not None:
            self.max_size = validate_non_negative(size_max, "size_max")
            if self.max_size == 0:  # the library reads 0 as no bound
                raise ValueError("size_max must be positive, or None for no bound, got 0")

    def set_sample_size(self, row_count: int | None, name: str = "sample") -> None:
        if row_count is not None:
            self.sample = validate_integer(row_count, name)

    def set_center_constraints(self, keep: ArrayLike | None, candidates: ArrayLike | None) -> None:
        if keep is not None:
            self.keep = self._create_row_list(keep, "keep")
        if candidates is not None:
            self.candidates = self._create_row_list(candidates, "candidates")
            if self.candidates.count == 0:  # the library reads an empty list as all rows
                raise ValueError("candidates is empty; None allows every row")

    def set_encoding(self, encoding: Encoding | None) -> None:
        if encoding and not encoding.is_one_hot:
            flags = np.array([names is not None for names in encoding.dictionaries])
            self.is_categorical = self._retain_array(flags)

    def set_sites(self, sites: NDArray[Any]) -> None:
        self._arrays.append(sites)
        self.sites = pointer(wrap_matrix(sites))

    def set_outlier_count(self, n_outliers: float | None) -> None:
        if n_outliers is not None:
            self.outlier_count = validate_non_negative(n_outliers, "n_outliers")

    def set_frame(self, frame: Frame) -> None:
        shift, scale = self._retain_array(frame.shift), self._retain_array(frame.scale)
        self.frame = pointer(_abi.Frame(frame.precision, shift, scale))

    def _create_row_list(self, indices: ArrayLike, name: str) -> _abi.RowList:
        array = convert_row_indices(indices, name)
        return _abi.RowList(self._retain_array(array), len(array))

    def _retain_array(self, array: NDArray[Any]) -> int:
        """Returns the address of `array`, or of a contiguous copy, valid for the life of self."""
        array = np.require(array, requirements=("C", "A"))
        self._arrays.append(array)
        return array.ctypes.data


def validate_integer(value: Any, name: str, bits: int = 63) -> int:
    """Returns `value` if 0 <= value < 2**bits. ctypes would silently wrap any other integer."""
    if not isinstance(value, (int, Integral)) or not 0 <= int(value) < 1 << bits:
        raise ValueError(f"{name} must be an integer from 0 to 2**{bits} - 1, got {value!r}")
    return int(value)


def validate_non_negative(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not float(value) >= 0:
        raise ValueError(f"{name} must be a number >= 0, got {value!r}")
    return float(value)


def derive_seed(random_state: Any) -> int:
    """Returns a 64-bit seed. As in scikit-learn, None samples NumPy's global generator."""
    generator = np.random if random_state is None else random_state
    if hasattr(generator, "bytes"):
        return int.from_bytes(generator.bytes(8), "little")
    return validate_integer(random_state, "random_state", bits=64)


@cache
def _get_choice_value(field: str, name: str) -> int:
    choice = Choice[field.upper()]
    value: int = library.centrik_choice_value(choice, _ALIASES.get(name, name).encode())
    if value < 0:
        raise ValueError(f"{field} must be one of {_list_names(choice)}, got {name!r}")
    return value


def _list_names(choice: Choice) -> list[str]:
    names = (library.centrik_choice_name(choice, value) for value in count())
    return [name.decode() for name in takewhile(bool, names)]
