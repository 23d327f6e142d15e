"""Extreme k-center against greedy, on rows like `table`.

Center selection and labelling are timed separately, once each, excluding compilation.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..datasets.inputs import Input, InputFactory
from ..harness.report import format_duration
from ..harness.runner import ReportRow, Runner

# Row count and k.
SIZES = [(50_000, 1_000), (500_000, 1_000), (500_000, 20_000), (3_800_000, 100_000)]


class Measurement(NamedTuple):
    selection_seconds: float
    labelling_seconds: float
    radius: float


def run_kcenter(data: Input, k: int, algorithm: str) -> Measurement:
    """Calls the library directly, because the estimators do not expose label_seconds."""
    from centrik._calls import compute_result
    from centrik._data.inputs import convert_input
    from centrik._options import Options

    options = Options()
    options.k = k
    options.set_choices(algorithm=algorithm, effort="quick")
    result = compute_result(
        "centrik_kcenter", None, [convert_input(data.load(), "euclidean").rows], options
    )
    fields = result.fields
    return Measurement(
        fields.fit_seconds - fields.label_seconds, fields.label_seconds, fields.objective
    )


@dataclass
class AlgorithmComparison:
    name: str
    data: Input
    k: int

    def measure(self, runner: Runner) -> ReportRow:
        worker, report_row = runner.get_worker("centrik"), {}
        greedy = worker.call(run_kcenter, self.data, self.k, "greedy")
        extreme = worker.call(run_kcenter, self.data, self.k, "extreme")
        for name, measurement in ("Greedy", greedy), ("Extreme", extreme):
            report_row[f"{name}: select + label"] = " + ".join(
                map(format_duration, measurement[:2])
            )
            report_row[f"{name}: radius"] = f"{measurement.radius:.6g}"
        speedup, radius_ratio = (
            greedy.selection_seconds / extreme.selection_seconds,
            extreme.radius / greedy.radius,
        )
        report_row |= {
            "Selection speedup": f"{speedup:.2f}x",
            "Radius ratio": f"{radius_ratio:.3f}",
        }
        return report_row


def create_benchmarks(inputs: InputFactory) -> Iterator[AlgorithmComparison]:
    for row_count, k in SIZES:
        data = inputs.get_generated("table", row_count, 16)
        scaled_k = max(2, k * data.row_count // row_count)
        yield AlgorithmComparison(f"{row_count}x16-{k}", data, scaled_k)
