"""The one copy that turns columns, chunks or another type into contiguous rows."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .element_types import select_element_type

# A tile is transposed within the cache. Copying whole columns would miss it on every element.
_TILE_COLUMNS = 128
_TILE_SIZE = 1 << 17
_MAX_NARROW_COLUMNS = 4  # NumPy loops slowly over rows this short, so each column is copied alone
_MIN_SIZE_PER_THREAD = 1 << 21


def copy_to_rows(batches: list[list[NDArray[Any]]]) -> NDArray[Any]:
    """Stacks batches of rows. A batch is a list of columns (1-D) and groups of columns (2-D)."""
    dtype = select_element_type(*{array.dtype for batch in batches for array in batch})
    if len(batches) == 1 and len(batches[0]) * batches[0][0].size <= _TILE_SIZE:
        dimensions = [array.ndim for array in batches[0]]
        if dimensions == [2]:
            return np.array(batches[0][0], dtype, order="C")
        if 2 not in dimensions:
            return np.array(batches[0], dtype, order="F").T
    column_count = sum(map(_count_columns, batches[0]))
    rows = np.empty((sum(len(batch[0]) for batch in batches), column_count), dtype)
    # With an odd number of cache lines in a tile's column, its rows map to different cache sets.
    step = _TILE_SIZE // max(min(column_count, _TILE_COLUMNS), 1) // 32 * 32 + 16
    tasks, first_row = [], 0
    for batch in batches:
        target = rows[first_row : first_row + len(batch[0])]
        tasks += [(batch, target, slice(i, i + step)) for i in range(0, len(target), step)]
        first_row += len(target)
    thread_count = min(rows.size // _MIN_SIZE_PER_THREAD, len(tasks))
    if thread_count > 1 and (thread_count := min(thread_count, _count_threads())) > 1:
        with ThreadPoolExecutor(thread_count) as pool:  # NumPy releases the GIL
            list(pool.map(_copy_row_range, *zip(*tasks, strict=True)))
    else:
        for task in tasks:
            _copy_row_range(*task)
    return rows


def _copy_row_range(batch: list[NDArray[Any]], rows: NDArray[Any], row_range: slice) -> None:
    target, first_column, index = rows[row_range], 0, 0
    while index < len(batch):
        group = batch[index : index + _TILE_COLUMNS]
        column_count = next((i for i, array in enumerate(group) if array.ndim > 1), len(group))
        if column_count:
            source = np.array([array[row_range] for array in group[:column_count]], rows.dtype).T
        else:
            source = group[0][row_range]
        _copy_tiles(source, target[:, first_column : first_column + source.shape[1]])
        first_column += source.shape[1]
        index += max(column_count, 1)


def _copy_tiles(source: NDArray[Any], target: NDArray[Any]) -> None:
    is_row_major = abs(source.strides[1]) <= abs(source.strides[0])
    step = _TILE_COLUMNS if source.shape[1] > _MAX_NARROW_COLUMNS else 1
    if is_row_major:
        step = max(source.shape[1], 1)
    for first in range(0, source.shape[1], step):
        target[:, first : first + step] = source[:, first : first + step]


def _count_columns(array: NDArray[Any]) -> int:
    return 1 if array.ndim == 1 else int(array.shape[1])


def _count_threads() -> int:
    setting = os.environ.get("CENTRIK_THREADS", "")
    if setting.isdecimal() and int(setting) > 0:
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
