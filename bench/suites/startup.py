"""Process start to exit, on a table the size of iris."""

import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from ..datasets.inputs import Input, InputFactory
from ..harness.commands import build_kmeans_command, run_command
from ..harness.comparison import Comparison, Implementation, get_cache_environment
from ..harness.worker import Task

SKLEARN_SCRIPT = """
import sys
import numpy
from sklearn.cluster import KMeans
model = KMeans(3).fit(numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1))
print(model.inertia_, model.cluster_centers_)
"""


def prepare_warm_run(data: Input) -> Task:
    command = build_kmeans_command(data.get_csv_path(), 3)
    return Task(lambda: run_command(command))


def prepare_cold_run(data: Input) -> Task:
    def run() -> None:
        with TemporaryDirectory() as directory:
            run_command(
                build_kmeans_command(data.get_csv_path(), 3), get_cache_environment(directory)
            )

    return Task(run)


def prepare_sklearn_script(data: Input) -> Task:
    command = [sys.executable, "-c", SKLEARN_SCRIPT, str(data.get_csv_path())]
    return Task(lambda: run_command(command))


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    data = inputs.get_generated("clustered", 150, 4)
    peers = [
        Implementation("centrik, empty caches", prepare_cold_run, data, counts_in_ratio=False),
        Implementation("scikit-learn", prepare_sklearn_script, data),
    ]
    yield Comparison(
        "150x4",
        Implementation("centrik", prepare_warm_run, data),
        peers,
        measure_compile_time=False,
    )
