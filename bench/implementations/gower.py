"""k-medoids under Gower's distance, on 4 categorical and 6 numeric columns with 5% missing."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..datasets.generators import Rows
from ..datasets.inputs import Input
from ..harness.worker import Task

SEED_COUNT, K, COLUMN_COUNT, CATEGORICAL_COUNT, BLOCK_ROWS = 3, 10, 10, 4, 16


def load_mixed_rows(data: Input) -> Rows:
    """Returns category codes, then numbers scaled to a range of 1. NaN is missing."""
    rows = data.load()
    rows[np.random.default_rng(0).random(rows.shape) < 0.05] = np.nan
    rows -= np.nanmin(rows, axis=0)
    rows /= np.nanmax(rows, axis=0)
    rows[:, :CATEGORICAL_COUNT] = np.floor(5.99 * rows[:, :CATEGORICAL_COUNT])
    return rows


def compute_distances(rows: Rows, columns: Rows) -> NDArray[np.float32]:
    """Returns the distances from `rows` to the rows whose transpose is `columns`."""
    totals = np.zeros((len(rows), columns.shape[1]), np.float32)
    terms = np.empty_like(totals)
    for values, column in zip(rows.T, columns, strict=True):
        np.abs(np.subtract(values[:, None], column, out=terms), out=terms)
        totals += np.fmax(np.minimum(terms, 1, out=terms), 0, out=terms)
    counts = np.isfinite(rows).astype(np.float32) @ np.isfinite(columns).astype(np.float32)
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.float32(1))


def compute_matrix_with_numpy(rows: Rows) -> NDArray[np.float32]:
    matrix, columns = np.empty((len(rows), len(rows)), np.float32), rows.T.copy()

    def fill_block(first: int) -> None:
        block = slice(first, first + BLOCK_ROWS)
        matrix[block] = compute_distances(rows[block], columns)

    with ThreadPoolExecutor(os.cpu_count()) as executor:
        list(executor.map(fill_block, range(0, len(rows), BLOCK_ROWS)))
    return matrix


def compile_matrix_with_numba() -> Callable[[Rows], NDArray[np.float32]]:
    from numba import njit, prange

    def fill_matrix(columns: Rows, matrix: NDArray[np.float32]) -> None:
        zero, one = np.float32(0), np.float32(1)
        for row in prange(len(matrix)):
            totals, counts = np.zeros(len(matrix), np.float32), np.zeros(len(matrix), np.float32)
            for column in range(len(columns)):
                values, value = columns[column], columns[column, row]
                for other in range(len(matrix)):
                    term = abs(values[other] - value)
                    totals[other] += term if term < one else one if term >= one else zero
                    counts[other] += one if term >= zero else zero
            for other in range(len(matrix)):
                matrix[row, other] = totals[other] / counts[other] if counts[other] else one

    compiled = njit(fill_matrix, parallel=True, error_model="numpy")

    def compute_matrix(rows: Rows) -> NDArray[np.float32]:
        matrix = np.empty((len(rows), len(rows)), np.float32)
        compiled(rows.T.copy(), matrix)
        return matrix

    compute_matrix(np.zeros((2, 2), np.float32))
    return compute_matrix


def create_task(fit: Callable[[int], Any], rows: Rows) -> Task:
    def compute_objective(solutions: list[Any]) -> float:
        nearest = [compute_distances(rows[medoids], rows.T).min(axis=0) for medoids in solutions]
        return float(np.sum(nearest, dtype=np.float64)) / SEED_COUNT

    return Task(
        lambda: [fit(seed) for seed in range(SEED_COUNT)],
        compute_objective,
        lambda _, wall_seconds: wall_seconds / SEED_COUNT,
    )


def prepare_centrik_gower(data: Input) -> Task:
    from centrik import KMedoids

    rows = load_mixed_rows(data)
    model = KMedoids(K, metric="gower", categorical=range(CATEGORICAL_COUNT), effort="quick")
    return create_task(
        lambda seed: model.set_params(random_state=seed).fit(rows).medoid_indices_, rows
    )


def prepare_fasterpam_gower(data: Input, uses_numba: bool, thread_count: int) -> Task:
    from kmedoids import fasterpam

    rows = load_mixed_rows(data)
    compute_matrix = compile_matrix_with_numba() if uses_numba else compute_matrix_with_numpy

    def fit(seed: int) -> Any:
        return fasterpam(compute_matrix(rows).T, K, random_state=seed, n_cpu=thread_count).medoids

    return create_task(fit, rows)
