"""MPI ranks, their traffic, and files of ten times the memory limit.

Times are the `seconds.fit` of the JSON result, and each rank has one thread. Traffic is the data
that one rank contributes to allreduce calls. A streamed fit's speed is relative to the slower of
the in-memory fit and reading the file once per pass. Its peak memory excludes the peak on a 150 x 4
table.
"""

import json
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..datasets.inputs import Input, InputFactory
from ..harness.commands import build_kmeans_command, measure_peak_bytes, run_command
from ..harness.report import format_duration
from ..harness.runner import ReportRow, Runner

# For each problem: workload, row count (None for all), k and options.
JOBS = {
    "kmeans": ("embed", None, 1024, ["--init", "random", "--max-iter", "20", "--tol", "0"]),
    "kmedoids": ("table", 50_000, 50, []),
    "kcenter": ("embed", None, 2000, []),
}
RANK_COUNTS = 2, 4, 8
ITERATION_COUNT = 10
PASS_COUNT = ITERATION_COUNT + 3  # plus validation, initial labels and final distances
LOCAL_MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def run_json_command(command: list[str]) -> Any:
    return json.loads(run_command([*command, "--json"], LOCAL_MPI_ENVIRONMENT))


def measure_fit_seconds(commands: list[list[str]], repeat_count: int) -> list[float]:
    """Returns the median time of each command. Runs are interleaved, after a warm-up round."""
    rounds = [
        [run_json_command(command)["seconds"]["fit"] for command in commands]
        for _ in range(repeat_count + 1)
    ]
    return [statistics.median(samples) for samples in zip(*rounds[1:], strict=True)]


@dataclass
class MpiJob:
    name: str
    problem: str
    data: Input
    k: int
    options: list[str]

    def build_command(self, rank_count: int) -> list[str]:
        job = [
            self.problem,
            str(self.data.get_npy_path()),
            "-k",
            str(self.data.clamp_cluster_count(self.k)),
        ]
        settings = ["--effort", "quick", "--threads", "1", *self.options]
        return ["mpirun", "-n", str(rank_count), "centrik-mpi", *job, *settings]


class SpeedupBenchmark(MpiJob):
    def measure(self, runner: Runner) -> ReportRow:
        one_rank, two_ranks = measure_fit_seconds(
            [self.build_command(1), self.build_command(2)], runner.repeat_count
        )
        return {
            "1 rank": format_duration(one_rank),
            "2 ranks": format_duration(two_ranks),
            "Speedup": f"{one_rank / two_ranks:.2f}x",
        }


class TrafficBenchmark(MpiJob):
    def measure(self, runner: Runner) -> ReportRow:
        counts = [
            run_json_command(self.build_command(rank_count))["traffic"]
            for rank_count in RANK_COUNTS
        ]
        descriptions = (
            f"{traffic['ranks']} ranks {traffic['rounds']} rounds, {traffic['bytes'] / 1e6:.2f} MB"
            for traffic in counts
        )
        return {"Traffic": "; ".join(descriptions)}


def measure_read_seconds(path: Path) -> float:
    buffer = bytearray(1 << 20)
    start = time.perf_counter()
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass
    return time.perf_counter() - start


@dataclass
class StreamingBenchmark:
    name: str
    data: Input
    minimal_input: Input
    k: int

    def build_command(self, data: Input, *options: str) -> list[str]:
        search_options = [
            "--init",
            "random",
            "--effort",
            "quick",
            "--max-iter",
            str(ITERATION_COUNT),
        ]
        return build_kmeans_command(
            data.get_npy_path(), data.clamp_cluster_count(self.k), *search_options, "-q", *options
        )

    def measure(self, runner: Runner) -> ReportRow:
        limit = self.data.get_npy_path().stat().st_size // 10
        limited = self.build_command(self.data, "--tol", "0", "--memory-limit", str(limit))
        unlimited = self.build_command(self.data, "--tol", "0")
        streamed, resident = measure_fit_seconds([limited, unlimited], runner.repeat_count)
        reading = PASS_COUNT * min(measure_read_seconds(self.data.get_npy_path()) for _ in range(3))
        relative_speed = max(resident, reading) / streamed
        peak_bytes = measure_peak_bytes(limited) - measure_peak_bytes(
            self.build_command(self.minimal_input)
        )
        return {
            "Streamed": format_duration(streamed),
            "In memory": format_duration(resident),
            "Reading": format_duration(reading),
            "Relative speed": f"{relative_speed:.0%}",
            "Peak / limit": f"{peak_bytes / 1e6:.1f} MB / {limit / 1e6:.1f} MB",
        }


def create_benchmarks(
    inputs: InputFactory,
) -> Iterator[SpeedupBenchmark | TrafficBenchmark | StreamingBenchmark]:
    large_input, minimal_input = (
        inputs.get_generated("clustered", 2_000_000, 128),
        inputs.get_generated("clustered", 150, 4),
    )
    for benchmark_class, prefix in (SpeedupBenchmark, "ranks"), (TrafficBenchmark, "traffic"):
        for problem, (name, row_count, k, options) in JOBS.items():
            # On a smaller input, communication dominates the time of k-center.
            data = (
                large_input
                if (benchmark_class, problem) == (SpeedupBenchmark, "kcenter")
                else inputs.get_named(name, row_count)
            )
            yield benchmark_class(f"{prefix}-{problem}", problem, data, k, options)
    for k in 16, 256:
        yield StreamingBenchmark(f"streamed-{k}", large_input, minimal_input, k)
