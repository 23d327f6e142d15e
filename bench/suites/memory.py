"""Peak resident memory of the command, 20 iterations.

Runtime is the peak of the same command on a 150 x 4 table. Kernels are already cached.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ..datasets.inputs import Input, InputFactory
from ..harness.commands import build_kmeans_command, measure_peak_bytes
from ..harness.runner import ReportRow, Runner
from .kmeans import JOBS


def measure_kmeans_peak(data: Input, k: int) -> int:
    options = ["--max-iter", "20", "--effort", "quick"]
    return measure_peak_bytes(
        build_kmeans_command(data.get_npy_path(), data.clamp_cluster_count(k), *options)
    )


@dataclass
class MemoryBenchmark:
    name: str
    data: Input
    minimal_input: Input
    k: int

    def measure(self, runner: Runner) -> ReportRow:
        runtime, peak = (
            measure_kmeans_peak(self.minimal_input, self.k),
            measure_kmeans_peak(self.data, self.k),
        )
        input_bytes = 4 * self.data.row_count * self.data.column_count
        sizes = {"Input": input_bytes, "Runtime": runtime, "Peak": peak}
        return {header: f"{value / 1e6:.0f} MB" for header, value in sizes.items()}


def create_benchmarks(inputs: InputFactory) -> Iterator[MemoryBenchmark]:
    for name, k in JOBS:
        yield MemoryBenchmark(
            f"{name}-{k}", inputs.get_named(name), inputs.get_generated("clustered", 150, 4), k
        )
