"""How often each tool's default k-means finds every cluster of a labelled benchmark set."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SEED_COUNT = 10


def finds_all_clusters(centers: NDArray[Any], true_centers: NDArray[Any]) -> bool:
    """Whether the nearest-neighbor map is a bijection in both directions: centroid index 0."""
    distances = np.linalg.norm(centers[:, None] - true_centers[None], axis=2)
    return all(len(set(distances.argmin(axis))) == len(true_centers) for axis in (0, 1))


def format_success_count(
    kmeans: Callable[..., Any], rows: NDArray[Any], labels: NDArray[Any]
) -> str:
    true_centers = np.array([rows[labels == label].mean(axis=0) for label in np.unique(labels)])
    fits = (kmeans(len(true_centers), random_state=seed).fit(rows) for seed in range(SEED_COUNT))
    success_count = sum(finds_all_clusters(fit.cluster_centers_, true_centers) for fit in fits)
    return f"{success_count} of {SEED_COUNT}"


def main() -> None:
    import sklearn.cluster

    import centrik

    parser = argparse.ArgumentParser(prog="bench/run clusters", description=__doc__)
    parser.add_argument("directory", type=Path, help="holds NAME.data.gz and NAME.labels0.gz")
    directory = parser.parse_args().directory
    print("| Set | centrik | scikit-learn |\n|---|---|---|")
    for path in sorted(directory.glob("*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        rows, labels = np.loadtxt(path), np.loadtxt(path.with_name(f"{name}.labels0.gz"))
        tools = centrik.KMeans, sklearn.cluster.KMeans
        print(
            f"| {name} | {' | '.join(format_success_count(tool, rows, labels) for tool in tools)} |"
        )


if __name__ == "__main__":
    main()
