"""k-center in one pass.

Its radius against greedy's, and the command's peak resident memory on rows from a pipe, against its
peak on 1,000 rows.
"""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..datasets.generators import SHAPES, generate_mixture
from ..datasets.inputs import Input, InputFactory
from ..harness.commands import PEAK_MEMORY_LAUNCHER
from ..harness.runner import ReportRow, Runner

K = 1_000
PIPE_ROW_COUNT, PIPE_COLUMN_COUNT, BLOCK_ROW_COUNT = 100_000_000, 3, 1_000_000


def compute_radius(data: Input, algorithm: str) -> float:
    from centrik import KCenter

    return KCenter(data.clamp_cluster_count(K), algorithm=algorithm).fit(data.load()).radius_


@dataclass
class RadiusBenchmark:
    name: str
    data: Input

    def measure(self, runner: Runner) -> ReportRow:
        greedy = runner.get_worker("centrik").call(compute_radius, self.data, "greedy")
        stream = runner.get_worker("centrik").call(compute_radius, self.data, "stream")
        return {
            "Greedy": f"{greedy:.6g}",
            "Stream": f"{stream:.6g}",
            "Comparison": f"{stream / greedy:.3f} times the radius",
        }


def measure_pipe_peak_bytes(row_count: int) -> int:
    """Pipes one .npy array that repeats a block of rows with an increasing offset."""
    block = generate_mixture(min(row_count, BLOCK_ROW_COUNT), PIPE_COLUMN_COUNT, 40, 3.0, 1)
    header = {"descr": "<f4", "fortran_order": False, "shape": (row_count, PIPE_COLUMN_COUNT)}
    command = [
        "centrik",
        "kcenter",
        "-",
        "-k",
        str(min(K, row_count // 2)),
        "--algorithm",
        "stream",
    ]
    launcher = [sys.executable, "-S", "-c", PEAK_MEMORY_LAUNCHER, *command, "--quiet"]
    with subprocess.Popen(launcher, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        np.lib.format.write_array_header_1_0(process.stdin, header)
        for first_row in range(0, row_count, len(block)):
            process.stdin.write(
                (block[: row_count - first_row] + np.float32(first_row / 1e7)).tobytes()
            )
        return 1024 * int(process.communicate()[0])


@dataclass
class PipeBenchmark:
    name: str
    row_count: int

    def measure(self, runner: Runner) -> ReportRow:
        measure_pipe_peak_bytes(min(self.row_count, BLOCK_ROW_COUNT))  # compiles the kernels
        measure_pipe_peak_bytes(1_000)
        runtime, peak = measure_pipe_peak_bytes(1_000), measure_pipe_peak_bytes(self.row_count)
        return {
            "Stream": f"{peak / 1e6:.0f} MB",
            "Comparison": f"{(peak - runtime) / 1e6:.0f} MB above the runtime",
        }


def create_benchmarks(inputs: InputFactory) -> Iterator[RadiusBenchmark | PipeBenchmark]:
    for name in SHAPES:
        yield RadiusBenchmark(f"{name}-{K}", inputs.get_named(name))
    yield PipeBenchmark(
        f"pipe-{PIPE_ROW_COUNT}x{PIPE_COLUMN_COUNT}",
        max(1_000, round(PIPE_ROW_COUNT * inputs.scale)),
    )
