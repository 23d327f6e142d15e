"""Time per k-means iteration on census, k = 8.

The mean of ten runs of ten iterations, each with its transfers and a final assignment. TensorFlow,
and PyTorch on CUDA, broadcast rows and centers to n x k x d, then take the argmin and the segment
mean.
"""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import centrik

from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..harness.runner import ReportRow, Runner
from ..harness.worker import Task
from ..implementations.objectives import compute_sse

K = 8
ITERATION_COUNT = 10


def prepare_centrik(data: Input, device: str) -> Task:
    values, initial_centers = data.load(), data.sample_initial_centers(K)
    kmeans = centrik.KMeans(K, init=initial_centers, max_iter=ITERATION_COUNT, tol=0, device=device)
    return Task(
        lambda: kmeans.fit(values),
        lambda model: compute_sse(values, model.labels_),
        lambda model, wall_seconds: wall_seconds / model.n_iter_,
    )


def prepare_numpy(data: Input) -> Task:
    values, initial_centers = data.load(), data.sample_initial_centers(K)

    def assign_rows(centers: Any) -> Any:
        return np.argmin([np.square(values - center).sum(axis=1) for center in centers], axis=0)

    def run() -> Any:
        labels = assign_rows(initial_centers)
        for _ in range(ITERATION_COUNT):
            labels = assign_rows(
                [values[labels == label].mean(axis=0) for label in np.unique(labels)]
            )
        return labels

    return Task(
        run, partial(compute_sse, values), lambda _, wall_seconds: wall_seconds / ITERATION_COUNT
    )


def prepare_tensorflow(data: Input, device: str) -> Task:
    import tensorflow as tf

    if not tf.config.list_physical_devices(device):
        raise ModuleNotFoundError(f"TensorFlow for a {device}")
    values, initial_centers = data.load(), data.sample_initial_centers(K)

    def run_lloyd(points: Any, centers: Any) -> Any:
        def assign_rows(centers: Any) -> Any:
            squares = tf.math.squared_difference(points[:, None], centers[None])
            return tf.argmin(tf.reduce_sum(squares, axis=2), axis=1)

        labels = assign_rows(centers)
        for _ in range(ITERATION_COUNT):
            labels = assign_rows(tf.math.unsorted_segment_mean(points, labels, K))
        return labels

    graph = tf.function(run_lloyd)

    def run() -> Any:
        with tf.device(device):
            return graph(tf.constant(values), tf.constant(initial_centers)).numpy()

    run()  # traces the graph
    return Task(
        run, partial(compute_sse, values), lambda _, wall_seconds: wall_seconds / ITERATION_COUNT
    )


def prepare_pytorch_cuda(data: Input) -> Task:
    torch = importlib.import_module("torch")
    values, initial_centers = data.load(), data.sample_initial_centers(K)

    def assign_rows(points: Any, centers: Any) -> Any:
        return (points[:, None] - centers[None]).square().sum(2).argmin(1)

    def run() -> Any:
        points, centers = (torch.from_numpy(array).cuda() for array in (values, initial_centers))
        labels = assign_rows(points, centers)
        for _ in range(ITERATION_COUNT):
            sums = torch.zeros_like(centers).index_add_(0, labels, points)
            labels = assign_rows(points, sums / labels.bincount(minlength=K).clamp(min=1)[:, None])
        return labels.cpu().numpy()

    run()  # initializes CUDA
    return Task(
        run, partial(compute_sse, values), lambda _, wall_seconds: wall_seconds / ITERATION_COUNT
    )


@dataclass
class DeviceComparison:
    name: str
    data: Input

    def measure(self, runner: Runner) -> ReportRow:
        devices = runner.get_worker("centrik").call(centrik.devices)
        device_kinds = sorted(
            {device.kind for device in devices if not device.unusable} - {"other"}
        )
        implementations = [
            Implementation(
                f"centrik, {kind.upper()}", prepare_centrik, self.data, kind, counts_in_ratio=False
            )
            for kind in device_kinds
        ]
        implementations.append(Implementation("NumPy", prepare_numpy, self.data))
        for kind in map(str.upper, device_kinds):
            is_on_baseline_device = kind == device_kinds[0].upper()
            implementations.append(
                Implementation(
                    f"TensorFlow, {kind}",
                    prepare_tensorflow,
                    self.data,
                    kind,
                    counts_in_ratio=is_on_baseline_device,
                )
            )
        if any("CUDA" in device.platform for device in devices):
            implementations.append(Implementation("PyTorch, GPU", prepare_pytorch_cuda, self.data))
        return Comparison(
            self.name,
            implementations[0],
            implementations[1:],
            measure_compile_time=False,
            mean_run_count=10,
        ).measure(runner)


def create_benchmarks(inputs: InputFactory) -> Iterator[DeviceComparison]:
    for row_count in 10_000, 50_000, 100_000, 500_000:
        yield DeviceComparison(str(row_count), inputs.get_named("census", row_count=row_count))
