"""Large k: time to quality.

A cell has the time, the held-out error relative to e-means' default, and the recall at 10 of an IVF
index on the centers when a query scans 1% of the rows. Ratio is e-means' default time over
centrik's. Each peer is timed once.
"""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..datasets.generators import Rows
from ..datasets.inputs import Input, InputFactory
from ..harness.report import RATIO_COLUMN, format_duration
from ..harness.runner import ReportRow, Runner
from ..harness.worker import Task

# The generator, its row count with the held-out rows, those rows, the column count and k.
WORKLOADS = [
    ("patches", 520_000, 20_000, 100, 4096),
    ("spectral", 220_000, 20_000, 384, 2048),
    ("uniform", 220_000, 20_000, 64, 2048),
    ("tokens", 32_000, 2_000, 256, 1024),
    ("fashion", 60_000, 5_000, 784, 1024),
]
NEIGHBOR_COUNT = 10
MAX_QUERY_COUNT = 1_000
SCANNED_FRACTION = 0.01
BASELINE, REFERENCE = "centrik, default", "e-means, default"

Trainer = Callable[[Rows, int], Rows]


def train_centrik(rows: Rows, k: int, epoch_count: int | None = None) -> Rows:
    import centrik

    if epoch_count is None:
        return centrik.KMeans(k).fit(rows).cluster_centers_
    model = centrik.MiniBatchKMeans(k, max_iter=epoch_count, compute_labels=False)
    return model.fit(rows).cluster_centers_


def train_emeans(rows: Rows, k: int, epoch_count: int = 5) -> Rows:
    from faiss.contrib.e_means import NumpyEmeans

    model = NumpyEmeans(rows.shape[1], k, nepochs=epoch_count)
    model.train(rows)
    return np.asarray(model.centroids)


def train_superkmeans(rows: Rows, k: int) -> Rows:
    from superkmeans import SuperKMeans

    return np.asarray(SuperKMeans(k, rows.shape[1], hierarchical=True).train(rows))


TRAINERS: dict[str, Trainer] = {
    BASELINE: train_centrik,
    "centrik, minibatch": partial(train_centrik, epoch_count=300),
    "centrik, 2 epochs": partial(train_centrik, epoch_count=2),
    "centrik, 1 epoch": partial(train_centrik, epoch_count=1),
    REFERENCE: train_emeans,
    "e-means, 2 epochs": partial(train_emeans, epoch_count=2),
    "SuperKMeans, hierarchical": train_superkmeans,
}


class Measurement(NamedTuple):
    seconds: float
    error: float
    recall: float


@dataclass(frozen=True)
class LargeKBenchmark:
    name: str
    data: Input
    held_out_count: int
    k: int

    def measure(self, runner: Runner) -> ReportRow:
        row, measurements = {}, {}
        for name in TRAINERS:
            if not (runner.include_peers or name.startswith("centrik")):
                continue
            try:
                measurements[name] = self._measure_trainer(runner, name)
            except ModuleNotFoundError:
                row[name] = "not installed"
        reference = measurements.get(REFERENCE) or measurements.get(BASELINE)
        if not reference:
            return row
        for name, (seconds, error, recall) in measurements.items():
            gap = error / reference.error - 1
            row[name] = f"{format_duration(seconds)} ({gap:+.2%}, {recall:.3f})"
        if REFERENCE in measurements:
            row[RATIO_COLUMN] = f"{reference.seconds / measurements[BASELINE].seconds:.2f}x"
        row["Reference error"] = f"{reference.error:.6g}"
        self._plot_errors(measurements)
        return row

    def split_rows(self) -> tuple[Rows, Rows]:
        """Returns the training rows and the held-out rows."""
        rows = self.data.load()
        return rows[: -self.held_out_count], rows[-self.held_out_count :]

    def _measure_trainer(self, runner: Runner, name: str) -> Measurement:
        worker = runner.get_worker(name.split(",")[0])
        seconds = worker.run_first(partial(prepare_training, self, name)).seconds
        if name.startswith("centrik"):
            seconds = statistics.median(worker.measure_sample() for _ in range(runner.repeat_count))
        centers = worker.call(get_trained_centers)
        return Measurement(seconds, *runner.get_worker("FAISS").call(evaluate, self, centers))

    def _plot_errors(self, measurements: dict[str, Measurement]) -> None:
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        axes = figure.subplots()
        curves: dict[str, list[tuple[float, float]]] = {}
        for name, (seconds, error, _) in measurements.items():
            tool, variant = name.split(", ")
            curves.setdefault(tool, []).append((seconds, error))
            axes.annotate(variant, (seconds, error), (4, 4), textcoords="offset points", size=8)
        for tool, points in curves.items():
            axes.plot(*np.transpose(sorted(points)), "o-", label=tool)
        axes.set(title=self.name, xscale="log", xlabel="seconds", ylabel="held-out error")
        axes.legend()
        figure.savefig(self.data.directory / f"large_k-{self.name}.png")


# The functions from here to create_benchmarks run in worker processes.
_trained_centers: list[Rows] = []


def prepare_training(benchmark: LargeKBenchmark, name: str) -> Task:
    rows, train = benchmark.split_rows()[0], TRAINERS[name]
    train(rows[:1024], 8)  # imports the tool

    def run() -> None:
        _trained_centers[:] = [train(rows, benchmark.k)]

    return Task(run)


def get_trained_centers() -> Rows:
    return np.ascontiguousarray(_trained_centers[0], np.float32)


@cache
def find_true_neighbors(benchmark: LargeKBenchmark) -> NDArray[np.int64]:
    import faiss

    rows, held_out = benchmark.split_rows()
    return np.asarray(faiss.knn(held_out[:MAX_QUERY_COUNT], rows, NEIGHBOR_COUNT)[1])


def evaluate(benchmark: LargeKBenchmark, centers: Rows) -> tuple[float, float]:
    """Returns the held-out error and the recall."""
    import faiss

    rows, held_out = benchmark.split_rows()
    quantizer = faiss.IndexFlatL2(rows.shape[1])
    quantizer.add(centers)
    differences = held_out.astype(float) - centers[quantizer.search(held_out, 1)[1][:, 0]]
    index = faiss.IndexIVFFlat(quantizer, rows.shape[1], len(centers))
    index.add(rows)
    queries, expected = held_out[:MAX_QUERY_COUNT], find_true_neighbors(benchmark)
    sizes = np.array([index.get_list_size(i) for i in range(len(centers))])
    fractions, recalls = [0.0], [0.0]
    while fractions[-1] < SCANNED_FRACTION:
        index.nprobe = len(fractions)
        actual = index.search(queries, NEIGHBOR_COUNT)[1]
        probed = quantizer.search(queries, index.nprobe)[1]
        fractions.append(float(sizes[probed].sum(axis=1).mean() / len(rows)))
        recalls.append(float((expected[:, :, None] == actual[:, None]).any(axis=2).mean()))
    recall = np.interp(SCANNED_FRACTION, fractions, recalls)
    return float((differences**2).sum(axis=1).mean()), float(recall)


def create_benchmarks(inputs: InputFactory) -> Iterator[LargeKBenchmark]:
    for generator_name, row_count, held_out_count, column_count, k in WORKLOADS:
        # Real tables have no more rows than these.
        scale = min(inputs.scale, 1) if generator_name in ("tokens", "fashion") else inputs.scale
        factory = InputFactory(inputs.directory, scale)
        data = factory.get_generated(generator_name, row_count, column_count)
        yield LargeKBenchmark(
            f"{generator_name}-{k}",
            data,
            data.row_count * held_out_count // row_count,
            max(round(k * scale), 2),
        )
