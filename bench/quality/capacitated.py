"""Capacitated p-median instances, from the directory `capacitated/`.

`pmedcapNN.txt` (Osman and Christofides) has `number value`, `n p capacity`, then `id x y demand`.
`SJC*.dat` and `p3038_*.dat` (Lorena and Senne) have `n p`, then `x y capacity demand`.
"""

from collections.abc import Iterator
from math import isnan, nan
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# The best known objectives, as the FrontierCO benchmark lists them.
BEST_KNOWN_VALUES = {
    "SJC1": 17288.99,
    "SJC3a": 45335.16,
    "SJC4b": 52458.02,
    "p3038_600": 122711.17,
    "p3038_1000": 85854.05,
}


class CapacitatedInstance(NamedTuple):
    points: NDArray[np.float64]
    demands: NDArray[np.float64]
    k: int
    capacity: float
    value: float  # NaN if none is known


def read_instance(directory: Path, name: str) -> CapacitatedInstance:
    (path,) = (directory / "capacitated").glob(f"{name}.*")
    numbers = np.array(path.read_text().split(), np.float64)
    if path.suffix == ".txt":
        (_, value, _, k, capacity), rows = numbers[:5], numbers[5:].reshape(-1, 4)
        return CapacitatedInstance(rows[:, 1:3], rows[:, 3], int(k), capacity, value)
    rows = numbers[2:].reshape(-1, 4)
    value = BEST_KNOWN_VALUES.get(name, nan)
    return CapacitatedInstance(rows[:, :2], rows[:, 3], int(numbers[1]), rows[0, 2], value)


def list_instances(directory: Path, prefix: str) -> Iterator[tuple[str, CapacitatedInstance]]:
    """Yields the name and content of each instance with this prefix that has a known value."""
    for path in sorted((directory / "capacitated").glob(f"{prefix}*")):
        instance = read_instance(directory, path.stem)
        if not isnan(instance.value):
            yield path.stem, instance
