"""Every command, metric and algorithm, at a small size, the base size and ten times the base size.

A cell holds milliseconds: the command / the C call inside it / the Python call, then a peer in
parentheses. The peers are scikit-learn, kmedoids, and for k-center a NumPy loop, on distances from
NumPy or SciPy. Ratio is the peer's time divided by Python's at the base size. Growth is the factor
by which the C call's time grows from the base size to 10x, then the factor for the textbook
algorithm's work or for the input. Fits use quick effort. Each time is of the second run, regardless
of --repeats; at 10x, of the first. Run the suite twice after a kernel has changed, so that no
kernel is still an unoptimized build.
"""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..datasets.inputs import Input, InputFactory
from ..harness.commands import run_command
from ..harness.report import RATIO_COLUMN
from ..harness.runner import ReportRow, Runner
from ..harness.worker import Task, Worker
from ..implementations.job_peers import prepare_peer_job
from ..implementations.jobs import Job, build_command_line, prepare_python_job

SMALL_ROW_COUNT = 300
# The generator and column count for each metric.
METRIC_INPUTS = {
    "euclidean": ("table", 16),
    "cosine": ("table", 16),
    "sqeuclidean": ("table", 16),
    "manhattan": ("table", 16),
    "chebyshev": ("table", 16),
    "hamming": ("census", 24),
    "jaccard": ("census", 24),
    "haversine": ("coordinates", 2),
    "precomputed": ("costs", 0),
    "graph": ("roads", 3),
}
# For each command: k, the base row count, and the factor by which 10x the rows multiply its work.
COMMAND_SIZES = {
    "kmeans": (20, 50_000, 10),
    "kmedoids": (20, 2_000, 100),
    "kcenter": (50, 50_000, 10),
    "predict": (50, 50_000, 10),
    "score": (20, 2_000, 100),
}
BASE_MATRIX_ROW_COUNT, BASE_EDGE_COUNT = 1_000, 1_000
ALGORITHMS = {
    "kmeans": ["minibatch"],
    "kmedoids": ["pam", "alternate"],
    "kcenter": ["extreme", "stream"],
}


def time_command(job: Job, data: Input, run_count: int) -> tuple[float, float]:
    """Returns the last run's wall time and the time of its C call."""
    with TemporaryDirectory() as directory:
        command = [*build_command_line(job, data, Path(directory)), "--json"]
        for _ in range(run_count):
            start = time.perf_counter()
            output = run_command(command)
    return time.perf_counter() - start, json.loads(output)["seconds"]["fit"]


def time_call(worker: Worker, prepare: Callable[[], Task], run_count: int) -> float:
    first_seconds = worker.run_first(prepare).seconds
    return worker.measure_sample() if run_count > 1 else first_seconds


def format_milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.0f}" if seconds >= 0.01 else f"{seconds * 1e3:.2g}"


@dataclass
class SizeBenchmark:
    name: str
    job: Job
    inputs: dict[str, Input]
    nominal_growth: int

    def measure(self, runner: Runner) -> ReportRow:
        report_row, c_seconds, ratios = {"Base rows": f"{self.inputs['Base'].row_count:,}"}, {}, {}
        for size, data in self.inputs.items():
            run_count = 1 if size == "10x" else 2
            command_seconds, c_seconds[size] = time_command(self.job, data, run_count)
            python_seconds = time_call(
                runner.get_worker("centrik"), partial(prepare_python_job, self.job, data), run_count
            )
            report_row[size] = " / ".join(
                map(format_milliseconds, (command_seconds, c_seconds[size], python_seconds))
            )
            if runner.include_peers and run_count > 1:
                peer_seconds = time_call(
                    runner.get_worker("peers"), partial(prepare_peer_job, self.job, data), run_count
                )
                report_row[size] += f" ({format_milliseconds(peer_seconds)})"
                ratios[size] = f"{peer_seconds / python_seconds:.2f}x"
        if ratios:
            report_row[RATIO_COLUMN] = ratios["Base"]
        growth = c_seconds["10x"] / c_seconds["Base"]
        return report_row | {"Growth": f"{growth:.0f}x of {self.nominal_growth}x"}


def create_jobs(command: str, k: int) -> Iterator[tuple[str, Job]]:
    is_kmeans = command == "kmeans"
    for metric in ["euclidean", "cosine"] if is_kmeans else METRIC_INPUTS:
        yield metric, Job(command, metric, k, {"max_iter": 20, "tol": 0} if is_kmeans else {})
    for algorithm in ALGORITHMS.get(command, []):
        yield algorithm, Job(command, "euclidean", k, {"algorithm": algorithm})


def create_benchmarks(inputs: InputFactory) -> Iterator[SizeBenchmark]:
    for command, (k, base_row_count, growth) in COMMAND_SIZES.items():
        for name, job in create_jobs(command, k):
            generator_name, column_count = METRIC_INPUTS[job.metric]
            row_count = {"costs": BASE_MATRIX_ROW_COUNT, "roads": BASE_EDGE_COUNT}.get(
                generator_name, base_row_count
            )
            counts = {"Small": SMALL_ROW_COUNT, "Base": row_count, "10x": 10 * row_count}
            sized_inputs = {
                size: inputs.get_generated(generator_name, count, column_count)
                for size, count in counts.items()
            }
            yield SizeBenchmark(
                f"{command}-{name}", job, sized_inputs, 100 if generator_name == "costs" else growth
            )
