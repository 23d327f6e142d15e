"""`-k 2:200` on 2,000 x 8, at the default effort and at `quick`.

Each time is that of the command's fit, without compiling, in one run.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ..datasets.inputs import Input, InputFactory
from ..harness.commands import run_command
from ..harness.report import format_duration
from ..harness.runner import ReportRow, Runner

LAST_K = 200


@dataclass
class RangeBenchmark:
    name: str  # the command
    data: Input

    def measure(self, runner: Runner) -> ReportRow:
        k_range = f"2:{self.data.clamp_cluster_count(LAST_K)}"
        command = ["centrik", self.name, str(self.data.get_npy_path()), "-k", k_range, "--json"]
        report_row, seconds = {}, {}
        for effort in "normal", "quick":
            result = json.loads(run_command([*command, "--effort", effort]))
            seconds[effort] = result["seconds"]["fit"]
            report_row[f"`{effort}`"] = f"{format_duration(seconds[effort])}, k = {result['k']}"
        return report_row | {"`normal` / `quick`": f"{seconds['normal'] / seconds['quick']:.1f}"}


def create_benchmarks(inputs: InputFactory) -> Iterator[RangeBenchmark]:
    for command in "kmeans", "kmedoids", "kcenter":
        yield RangeBenchmark(command, inputs.get_generated("table", 2_000, 8))
