"""k-medoids on inputs whose distance matrix would not fit in memory, one local search.

Each tool runs once in a new process, with kernels already cached. The peak memory is that of the
Python process.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..datasets.inputs import Input, InputFactory
from ..harness.report import RATIO_COLUMN, format_duration
from ..harness.runner import ReportRow, Runner
from ..harness.worker import Task, Worker
from ..implementations.kmedoids import prepare_centrik_kmedoids, prepare_onebatchpam

QUICK_SETTINGS = {"effort": "quick"}


class Measurement(NamedTuple):
    seconds: float
    total: float
    peak_bytes: int

    def __str__(self) -> str:
        megabytes = self.peak_bytes / 1e6
        return f"{format_duration(self.seconds)}, {megabytes:.0f} MB, total {self.total:.9g}"


def measure_once(prepare: Callable[[], Task]) -> Measurement:
    task, start = prepare(), time.perf_counter()
    result = task.run()
    seconds = time.perf_counter() - start
    # Unlike getrusage, VmHWM does not inherit the parent's peak.
    peak_kilobytes = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    assert task.compute_objective
    return Measurement(seconds, task.compute_objective(result), 1024 * int(peak_kilobytes))


def measure_in_new_process(prepare: Callable[[], Task]) -> Measurement:
    with closing(Worker()) as worker:
        return worker.call(measure_once, prepare)


def is_swap_optimum(data: Input, k: int) -> bool:
    """Whether a full pass of PAM over the eager result finds no swap."""
    from centrik import KMedoids

    rows = data.load()
    medoids = KMedoids(k, effort="quick").fit(rows).medoid_indices_
    refined_medoids = (
        KMedoids(k, init=medoids, algorithm="pam", max_iter=1).fit(rows).medoid_indices_
    )
    return set(refined_medoids) == set(medoids)


@dataclass
class LargeInputBenchmark:
    name: str
    data: Input
    k: int
    uses_sampled_swaps: bool

    def measure(self, runner: Runner) -> ReportRow:
        self.data.get_npy_path()
        k = self.data.clamp_cluster_count(self.k)
        prepare = partial(prepare_centrik_kmedoids, self.data, k, 1, QUICK_SETTINGS)
        if not self.uses_sampled_swaps:
            # The check runs first, because it also fills the kernel cache.
            is_optimum = runner.get_worker("centrik").call(is_swap_optimum, self.data, k)
            return {
                "centrik": str(measure_in_new_process(prepare)),
                "Swap optimum": "yes" if is_optimum else "no",
            }
        measure_in_new_process(prepare)  # fills the kernel cache
        baseline = measure_in_new_process(prepare)
        report_row = {"centrik": str(baseline)}
        if runner.include_peers:
            peer = measure_in_new_process(partial(prepare_onebatchpam, self.data, k))
            report_row["OneBatchPAM"] = str(peer)
            report_row[RATIO_COLUMN] = f"{peer.seconds / baseline.seconds:.2f}x"
        return report_row


def create_benchmarks(inputs: InputFactory) -> Iterator[LargeInputBenchmark]:
    yield LargeInputBenchmark(
        "table100000-50", inputs.get_named("table", 100_000), 50, uses_sampled_swaps=False
    )
    yield LargeInputBenchmark(
        "table1000000-100",
        inputs.get_generated("table", 1_000_000, 16),
        100,
        uses_sampled_swaps=True,
    )
