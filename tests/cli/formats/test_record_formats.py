"""PLY, ARFF and TSPLIB files give the labels of the same rows as .npy."""

import gzip
from pathlib import Path

import arff
import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured
from plyfile import PlyData, PlyElement

FIT = ("-k", 3, "--effort", "quick")
ROWS = np.random.default_rng(0).normal(size=(4000, 2))


def fit(centrik, *arguments):
    """Returns the labels and the exact centers, which also show the precision."""
    labels = centrik.labels("kmeans", *arguments, *FIT, "--centers", "centers.npy")
    return labels, Path("centers.npy").read_bytes()


def fit_npy(centrik, rows):
    np.save("reference.npy", rows)
    return fit(centrik, "reference.npy")


def test_ply_equals_npy(centrik):
    rows = ROWS.astype(np.float32)
    expected = fit_npy(centrik, rows)
    points = unstructured_to_structured(rows, names=["x", "y"])
    colored = np.zeros(len(rows), [("red", "u1"), ("x", "f4"), ("time", "f8"), ("y", "f4")])
    colored[["x", "y"]] = points
    faces = PlyElement.describe(np.array([([0, 1, 2],)], [("vertex_indices", "i4", 3)]), "face")
    mesh = [PlyElement.describe(colored, "vertex"), faces]
    for text, byte_order in (True, "="), (False, "<"), (False, ">"):
        PlyData(mesh, text=text, byte_order=byte_order).write("mesh.ply")
        assert fit(centrik, "mesh.ply", "--columns", "x,y") == expected
        Path("cut.ply").write_bytes(Path("mesh.ply").read_bytes()[:-3])
        assert "cut.ply" in centrik.error("kmeans", "cut.ply", *FIT)
    PlyData([PlyElement.describe(points, "vertex")], byte_order=">").write("cloud.ply")
    Path("cloud.ply.gz").write_bytes(gzip.compress(Path("cloud.ply").read_bytes(), 1))
    assert fit(centrik, "cloud.ply") == fit(centrik, "cloud.ply.gz") == expected
    assert centrik("kmeans", "cloud.ply", *FIT, "-o", "-").stdout.startswith("x,y,cluster\n")


def test_arff_equals_npy(centrik):
    kinds = ["it's", "a, b", None]
    attributes = [("x", "REAL"), ("a kind", kinds[:2]), ("y", "NUMERIC")]
    rows = [[x, kinds[i % 3], y] for i, (x, y) in enumerate(ROWS.tolist())]
    Path("a.arff").write_text(arff.dumps({"relation": "r", "attributes": attributes, "data": rows}))
    assert fit(centrik, "a.arff", "--output", "out.csv") == fit_npy(centrik, ROWS)
    lines = Path("out.csv").read_text().splitlines()
    assert lines[0] == "x,a kind,y,cluster"
    assert ",it's," in lines[1]
    assert ',"a, b",' in lines[2]
    assert ',"",' in lines[3]


def test_tsplib_equals_npy(centrik, data):
    path = data / "tsplib/u1060.tsp"
    section = path.read_text().partition("NODE_COORD_SECTION")[2].partition("EOF")[0]
    rows = np.array(section.split(), float).reshape(-1, 3)[:, 1:]
    assert fit(centrik, path) == fit_npy(centrik, rows)
