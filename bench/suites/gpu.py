"""k-means on a GPU: given centers, 20 iterations, from host memory to host memory.

The rows are listed only where PyTorch is installed. It runs on CUDA, unless CENTRIK_DEVICE is cpu.
flash-kmeans multiplies in TF32, or rounds the rows to fp16 on the GPU; neither is exact.
"""

import importlib.util
import os
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..datasets.generators import SHAPES
from ..datasets.inputs import Input, InputFactory
from ..harness.comparison import Comparison, Implementation
from ..harness.worker import Task
from ..implementations.kmeans import ITERATION_COUNT, create_lloyd_implementations
from ..implementations.objectives import compute_sse
from .kmeans import JOBS

MAX_BLOCK_ENTRIES = 1 << 28  # the rows x centers matrix is computed in blocks of this size


def prepare_pytorch(data: Input, k: int, tf32: bool) -> Task:
    torch = importlib.import_module("torch")
    torch.set_float32_matmul_precision("high" if tf32 else "highest")
    device = "cpu" if os.environ.get("CENTRIK_DEVICE") == "cpu" else "cuda"
    values, initial_centers = data.load(), data.sample_initial_centers(k)

    def assign_rows(points: Any, centers: Any) -> Any:
        norms, blocks = centers.square().sum(1), points.split(MAX_BLOCK_ENTRIES // k)
        return torch.cat([norms.addmm(block, centers.T, alpha=-2).argmin(1) for block in blocks])

    def run(iterations: int = ITERATION_COUNT) -> Any:
        points, centers = (
            torch.from_numpy(array).to(device) for array in (values, initial_centers)
        )
        for _ in range(iterations):
            labels = assign_rows(points, centers)
            sums = torch.zeros_like(centers).index_add_(0, labels, points)
            sizes = labels.bincount(minlength=k)[:, None]
            centers = torch.where(sizes > 0, sums / sizes, centers)
        return assign_rows(points, centers).int().cpu().numpy()

    run(1)  # excludes CUDA initialization from the timing
    return Task(run, partial(compute_sse, values))


def prepare_flash_kmeans(data: Input, k: int, precision: str) -> Task:
    torch = importlib.import_module("torch")
    if not torch.cuda.is_available():
        raise ModuleNotFoundError("flash-kmeans for a CPU")
    fit = importlib.import_module("flash_kmeans").batch_kmeans_Euclid
    values, initial_centers = data.load(), data.sample_initial_centers(k)

    # Its iterations begin with the assignment, so one extra matches centrik's final assignment.
    def run(iterations: int = ITERATION_COUNT + 1) -> Any:
        points, centers = (
            torch.from_numpy(array).cuda().to(getattr(torch, precision))[None]
            for array in (values, initial_centers)
        )
        return fit(points, k, iterations, 0.0, centers)[0].int().cpu().numpy()

    run(1)  # excludes CUDA initialization and compilation from the timing
    return Task(run, partial(compute_sse, values))


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    if not importlib.util.find_spec("torch"):
        return
    for name, k in JOBS:
        # Fashion-MNIST cannot be scaled up, so generated rows of its shape replace it.
        data = (
            inputs.get_generated("clustered", *SHAPES[name])
            if name == "fashion"
            else inputs.get_named(name)
        )
        job = data, data.clamp_cluster_count(k)
        peers = [
            Implementation("PyTorch", prepare_pytorch, *job, False),
            Implementation("PyTorch, TF32", prepare_pytorch, *job, True),
            Implementation("flash-kmeans", prepare_flash_kmeans, *job, "float32"),
            Implementation("flash-kmeans, fp16", prepare_flash_kmeans, *job, "float16"),
        ]
        yield Comparison(f"{data.generator_name}-{k}", create_lloyd_implementations(*job)[0], peers)
