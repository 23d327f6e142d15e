"""The command on a grid of 1,000,000 nodes at k=20, from a CSV file of its edges.

One run each, with reading. Kernels are already cached.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...datasets.inputs import Input, InputFactory
from ...harness.commands import PEAK_MEMORY_LAUNCHER, run_command
from ...harness.report import format_duration
from ...harness.runner import ReportRow, Runner

NODE_COUNT = 1_000_000
WARM_UP_NODE_COUNT = 20_000  # too many for a full matrix, so the same kernels run
CANDIDATE_COUNT = 200


def build_command(problem: str, data: Input, has_candidates: bool) -> list[str]:
    command = ["centrik", problem, str(data.get_csv_path()), "-k", "20", "--metric", "graph"]
    if not has_candidates:
        return [*command, "--effort", "quick"]
    node_count = int(data.load()[:, :2].max()) + 1
    nodes = np.random.default_rng(0).permutation(node_count)[:CANDIDATE_COUNT]
    return [*command, "--candidates", ",".join(map(str, nodes))]


@dataclass
class GraphBenchmark:
    name: str
    problem: str
    has_candidates: bool
    data: Input
    warm_up_data: Input

    def measure(self, runner: Runner) -> ReportRow:
        run_command(build_command(self.problem, self.warm_up_data, self.has_candidates))
        command = build_command(self.problem, self.data, self.has_candidates)
        start = time.perf_counter()
        peak_kib = int(run_command([sys.executable, "-S", "-c", PEAK_MEMORY_LAUNCHER, *command]))
        seconds = time.perf_counter() - start
        return {"Time": format_duration(seconds), "Peak": f"{peak_kib * 1024 / 1e6:.0f} MB"}


def create_benchmarks(inputs: InputFactory) -> Iterator[GraphBenchmark]:
    graphs = [inputs.get_generated("roads", 2 * n, 3) for n in (NODE_COUNT, WARM_UP_NODE_COUNT)]
    for problem in "kmedoids", "kcenter":
        yield GraphBenchmark(f"{problem}-{CANDIDATE_COUNT}-candidates", problem, True, *graphs)
        yield GraphBenchmark(f"{problem}-quick", problem, False, *graphs)
