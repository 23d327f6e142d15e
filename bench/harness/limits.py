"""The CPU's peak arithmetic rate and memory bandwidth, measured through NumPy's BLAS."""

from timeit import repeat
from typing import NamedTuple

import numpy as np


class Work(NamedTuple):
    """The operations and memory traffic of the textbook algorithm, without pruning."""

    flops: float
    bytes_read: float


class Limits(NamedTuple):
    flops_per_second: float
    bytes_per_second: float

    def format_utilization(self, work: Work, seconds: float) -> str:
        """Returns the minimum time of `work` as a percentage of `seconds`, and the bottleneck."""
        min_seconds, bottleneck = max(
            (work.flops / self.flops_per_second, "sgemm"),
            (work.bytes_read / self.bytes_per_second, "memory"),
        )
        return f"{min_seconds / seconds:.0%} of {bottleneck}"


def count_distance_work(row_count: int, column_count: int, k: int, pass_count: int) -> Work:
    value_count = row_count * column_count * pass_count
    return Work(2.0 * value_count * k, 4.0 * value_count)


def measure_limits() -> Limits:
    square = np.ones((3072, 3072), np.float32)
    product = np.empty_like(square)
    gemm_seconds = min(repeat(lambda: np.matmul(square, square, out=product), number=1, repeat=4))
    tall, vector = np.ones((1 << 18, 1024), np.float32), np.ones(1024, np.float32)  # exceeds caches
    gemv_seconds = min(repeat(lambda: tall @ vector, number=1, repeat=4))
    return Limits(2 * len(square) ** 3 / gemm_seconds, tall.nbytes / gemv_seconds)
