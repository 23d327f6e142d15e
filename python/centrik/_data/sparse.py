"""SciPy's sparse matrices and arrays, as the compressed sparse rows that the library reads."""

import sys
from ctypes import sizeof
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._abi import Matrix
from .element_types import ELEMENT_TYPES, select_element_type


@dataclass(frozen=True)
class SparseRows:
    """The arrays may be views of the caller's."""

    shape: tuple[int, int]
    values: NDArray[Any]
    column_indices: NDArray[np.int32]
    row_offsets: NDArray[np.int64]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.values.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def wrap_matrix(self) -> Matrix:
        """Returns a centrik_matrix that points into this object, which must outlive it."""
        return Matrix(
            ELEMENT_TYPES[self.dtype],
            *self.shape,
            self.values.ctypes.data,
            size=sizeof(Matrix),
            row_offsets=self.row_offsets.ctypes.data,
            column_indices=self.column_indices.ctypes.data,
        )


def is_sparse(table: Any) -> bool:
    """SciPy is slow to import, and no sparse matrix can exist until it has been."""
    issparse = getattr(sys.modules.get("scipy.sparse"), "issparse", None)
    return bool(issparse and issparse(table))


def convert_sparse_rows(table: Any) -> SparseRows:
    """Sorts the entries and sums duplicates, in a copy if there is any such work.

    `table` is a 2-D sparse matrix of real numbers. SciPy's own checks store flags in their object,
    so they run on a new one.
    """
    from scipy.sparse import csr_array

    source = table.tocsr()
    rows = csr_array((source.data, source.indices, source.indptr), shape=source.shape)
    rows.check_format(full_check=True)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return SparseRows(
        rows.shape,
        np.require(rows.data, select_element_type(rows.dtype), ("C", "A")),
        np.require(rows.indices, np.int32, ("C", "A")),
        np.require(rows.indptr, np.int64, ("C", "A")),
    )
