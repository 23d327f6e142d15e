"""Reading each file format, against its usual reader.

centrik's time is the `seconds.read` of its JSON result, and includes its check of every value.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets import file_formats
from ..datasets.inputs import Input, InputFactory
from ..harness.commands import build_kmeans_command, prepare_reported_stage
from ..harness.comparison import Comparison, Implementation
from ..harness.worker import Task


def read_csv(path: Path) -> Any:
    import pandas

    return pandas.read_csv(path, dtype="float64")


def read_npz(path: Path) -> Any:
    return np.load(path)["rows"]


def read_safetensors(path: Path) -> Any:
    from safetensors.numpy import load_file

    return load_file(path)


def read_parquet_list(path: Path) -> Any:
    import pyarrow.parquet

    return pyarrow.parquet.read_table(path).column(0).combine_chunks().flatten().to_numpy()


def read_parquet_columns(path: Path) -> Any:
    import pandas

    return pandas.read_parquet(path).to_numpy()


def read_ply(path: Path) -> Any:
    from numpy.lib.recfunctions import structured_to_unstructured
    from plyfile import PlyData

    return structured_to_unstructured(PlyData.read(path)["vertex"].data, np.float32, copy=True)


def read_arff(path: Path) -> Any:
    from scipy.io.arff import loadarff

    return loadarff(path)


def read_tsplib(path: Path) -> Any:
    return np.loadtxt(path, skiprows=2, comments="EOF")


def read_word_vectors(path: Path) -> Any:
    import pandas

    return pandas.read_csv(path, sep=" ", skiprows=1, header=None, index_col=0, quoting=3)


# The file's extension, its row and column counts, and its usual reader.
CASES: list[tuple[str, int, int, str, Callable[[Path], Any]]] = [
    ("csv", 500_000, 16, "pandas", read_csv),
    ("npz", 200_000, 128, "NumPy", read_npz),
    ("deflated.npz", 50_000, 128, "NumPy", read_npz),
    ("safetensors", 200_000, 128, "safetensors", read_safetensors),
    ("list.parquet", 100_000, 128, "pyarrow", read_parquet_list),
    ("columns.parquet", 800_000, 16, "pandas", read_parquet_columns),
    ("colored.ply", 2_000_000, 3, "plyfile", read_ply),
    ("ascii.ply", 100_000, 3, "plyfile", read_ply),
    ("arff", 50_000, 16, "SciPy", read_arff),
    ("tsp", 300_000, 2, "NumPy", read_tsplib),
    ("vec", 20_000, 128, "pandas", read_word_vectors),
]


def get_path(data: Input, extension: str) -> Path:
    if extension == "csv":
        return data.get_csv_path()
    return data.ensure_file(
        extension, lambda path: file_formats.WRITERS[extension](path, data.load())
    )


def prepare_centrik(data: Input, extension: str) -> Task:
    options = "--max-iter", "0", "--effort", "quick"
    return prepare_reported_stage(
        build_kmeans_command(get_path(data, extension), 1, *options), "read"
    )


def prepare_peer(data: Input, extension: str, read: Callable[[Path], Any]) -> Task:
    path = get_path(data, extension)
    return Task(lambda: read(path))


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    for extension, row_count, column_count, tool, read in CASES:
        data = inputs.get_generated("table", row_count, column_count)
        yield Comparison(
            f"{extension}, {data.row_count:,} x {column_count}, against {tool}",
            Implementation("centrik", prepare_centrik, data, extension),
            [Implementation("usual reader", prepare_peer, data, extension, read)],
            measure_compile_time=False,
        )
