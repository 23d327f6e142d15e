"""Published instances and their best known objectives, read from a directory.

The directory holds `published/SET.csv`, with the columns instance, k and value, and the instances'
own files in `orlib/`, `tsplib/` and `kmeans/`. capacitated.py describes `capacitated/`.
"""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from . import capacitated

Values = NDArray[np.float64]


def read_kmeans_table(directory: Path, name: str) -> Values:
    return np.loadtxt(directory / "kmeans" / f"{name}.txt", skiprows=1)


def read_orlib_distances(directory: Path, name: str) -> Values:
    """Returns all shortest path lengths. The last of duplicate edges applies, as in OR-Library."""
    (node_count, _, _), *edges = np.loadtxt(directory / "orlib" / f"{name}.txt", dtype=np.int64)
    lengths = np.zeros((node_count, node_count))
    for start, end, length in edges:
        lengths[start - 1, end - 1] = lengths[end - 1, start - 1] = length
    return np.asarray(shortest_path(lengths, "D"))


def read_tsplib_points(directory: Path, name: str) -> Values:
    section = (directory / "tsplib" / f"{name}.tsp").read_text().partition("NODE_COORD_SECTION")[2]
    return np.array(section.partition("EOF")[0].split(), np.float64).reshape(-1, 3)[:, 1:]


def read_tsplib_floored_distances(directory: Path, name: str) -> Values:
    points = read_tsplib_points(directory, name)
    return np.asarray(np.floor(cdist(points, points)))


def read_capacitated_points(directory: Path, name: str) -> Values:
    return capacitated.read_instance(directory, name).points


def read_capacitated_floored_distances(directory: Path, name: str) -> Values:
    points = read_capacitated_points(directory, name)
    return np.asarray(np.floor(cdist(points, points)))


@dataclass(frozen=True)
class InstanceSet:
    name: str
    read: Callable[[Path, str], Values]
    metric: str
    # The precision of the published objectives.
    absolute_rounding: float = 0
    relative_rounding: float = 0
    capacitated_prefix: str = ""  # of the names of its files in capacitated/

    @property
    def problem(self) -> str:
        return self.name.split("-")[0]


INSTANCE_SETS = [
    InstanceSet("kmeans", read_kmeans_table, "euclidean", 0, 1e-4),
    InstanceSet("kmedoids-orlib", read_orlib_distances, "precomputed"),
    InstanceSet("kmedoids-tsplib", read_tsplib_points, "euclidean", 0.01),
    InstanceSet("kmedoids-tsplib-floor", read_tsplib_floored_distances, "precomputed"),
    InstanceSet("kcenter-orlib", read_orlib_distances, "precomputed"),
    InstanceSet("kcenter-tsplib", read_tsplib_points, "euclidean", 0.01),
    *(
        InstanceSet(f"kmedoids-capacitated-{prefix}", read, metric, 0.01, capacitated_prefix=prefix)
        for prefix, read, metric in [
            ("pmedcap", read_capacitated_floored_distances, "precomputed"),
            ("SJC", read_capacitated_points, "euclidean"),
            ("p3038", read_capacitated_points, "euclidean"),
        ]
    ),
]


@lru_cache(maxsize=1)
def _read_cached(read: Callable[[Path, str], Values], directory: Path, name: str) -> Values:
    return read(directory, name)


def _draw_order(seed: int, row_count: int) -> NDArray[np.int64]:
    return np.random.default_rng(seed).permutation(row_count)


@dataclass(frozen=True)
class Instance:
    instance_set: InstanceSet
    directory: Path
    source: str
    k: int
    best_objective: float
    demands: Values | None = None
    capacity: float | None = None

    @property
    def name(self) -> str:
        return f"{self.instance_set.name}/{self.source}-{self.k}"

    def shuffle_demands(self, shuffle_seed: int | None) -> "Instance":
        """Returns the instance with its demands in the order of `load(shuffle_seed)`."""
        if self.demands is None or shuffle_seed is None:
            return self
        return replace(self, demands=self.demands[_draw_order(shuffle_seed, len(self.demands))])

    def load(self, shuffle_seed: int | None) -> Values:
        values = _read_cached(self.instance_set.read, self.directory, self.source)
        if shuffle_seed is None:
            return values
        order = _draw_order(shuffle_seed, len(values))
        return (
            values[np.ix_(order, order)]
            if self.instance_set.metric == "precomputed"
            else values[order]
        )

    def compute_gap(self, objective: float) -> float:
        """Returns the relative excess over the published value, or 0 if within its precision."""
        threshold = (
            self.best_objective * (1 + self.instance_set.relative_rounding)
            + self.instance_set.absolute_rounding
        )
        return 0.0 if objective <= threshold else objective / self.best_objective - 1


def list_published_instances(directory: Path) -> Iterator[Instance]:
    for instance_set in INSTANCE_SETS:
        if instance_set.capacitated_prefix:
            for name, data in capacitated.list_instances(
                directory, instance_set.capacitated_prefix
            ):
                yield Instance(
                    instance_set, directory, name, data.k, data.value, data.demands, data.capacity
                )
        path = directory / "published" / f"{instance_set.name}.csv"
        for row in csv.DictReader(path.read_text().splitlines() if path.exists() else []):
            yield Instance(
                instance_set, directory, row["instance"], int(row["k"]), float(row["value"])
            )
