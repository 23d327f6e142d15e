"""examples/faiss_index.py builds an index whose lists are our clusters."""

import runpy
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("faiss")


def test_index_has_our_clusters_and_finds_the_neighbors(capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/faiss_index.py"))
    index, labels = example["index"], example["model"].predict(example["rows"])
    list_sizes = [index.get_list_size(cluster) for cluster in range(index.nlist)]
    assert np.abs(list_sizes - np.bincount(labels)).sum() <= 2  # FAISS may round a near tie
    assert example["recall"] > 0.95
    assert capsys.readouterr().out.startswith("recall@10 is ")
