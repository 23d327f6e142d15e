"""kcenter --algorithm stream, over pipes and files."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

STREAM = ("-k", 6, "--algorithm", "stream", "--id", "name")


@pytest.fixture
def rows(centrik):
    """Several blocks of rows, of which every 50th is skipped."""
    rows = np.random.default_rng(3).integers(10**7, size=(90_000, 2)) / 1024
    rows[::50, 0] = np.nan
    lines = (f"r{i},{x},{y}\n" for i, (x, y) in enumerate(rows.tolist()))
    Path("rows.csv").write_text("name,x,y\n" + "".join(lines))
    return rows


def test_pipe_gives_a_bound_and_a_file_the_radius(centrik, rows):
    text = Path("rows.csv").read_text()
    piped = centrik.json("kcenter", "-", *STREAM, "--centers", "c.npy", stdin=text)
    read = centrik.json("kcenter", "rows.csv", *STREAM)
    loaded = centrik.json("kcenter", "rows.csv", *STREAM, "--labels", "l.npy")
    centers = rows[piped["center_rows"]]
    radius = np.nanmax(np.linalg.norm(rows[:, None] - centers, axis=2).min(axis=1))
    assert np.array_equal(np.load("c.npy"), centers)
    assert (piped["objective_is_bound"], piped["sizes"]) == (True, None)
    assert 0 < piped["lower_bound"] <= radius <= piped["objective"]
    assert (piped["rows"], piped["skipped_rows"]) == (88_200, 1_800)
    for result in (read, loaded):
        assert result["center_rows"] == piped["center_rows"]
        assert result["center_ids"] == [f"r{row}" for row in piped["center_rows"]]
        assert not result["objective_is_bound"]
        assert result["objective"] == pytest.approx(radius, 1e-6)
    assert read["sizes"] == loaded["sizes"]


def test_model_labels_the_rows_of_a_pipe(centrik):
    text = Path("pairs.csv").read_text()
    completed = centrik(
        "kcenter", "-", "-k", 2, "--algorithm", "stream", "--model", "m", stdin=text
    )
    assert "Objective: at most" in completed.stdout
    assert centrik.labels("predict", "m", "-", stdin=text) == [0, 0, 1, 1]


def test_rows_of_zero_weight_are_not_covered(centrik):
    Path("w.csv").write_text("x,w\n0,1\n1,1\n500,0\n10,2\n")
    result = centrik.json("kcenter", "w.csv", "-k", 2, "--algorithm", "stream", "--weights", "w")
    assert (result["center_rows"], result["objective"]) == ([0, 3], 1)


def measure_resident_megabytes(centrik, repeats):
    chunk = "".join(f"{i % 997}.5,{i % 89}.5,{i % 13}.5\n" for i in range(100_000)).encode()
    command = [centrik.program, "kcenter", "-", "-k", "6", "--algorithm", "stream", "-q"]
    with subprocess.Popen([*command, "--threads", "2"], stdin=subprocess.PIPE) as process:
        for _ in range(repeats):
            process.stdin.write(chunk)
        status = Path(f"/proc/{process.pid}/status").read_text()
    assert process.returncode == 0
    return int(status.split("VmRSS:")[1].split()[0]) / 1000


@pytest.mark.skipif(not os.path.exists("/proc/self/status"), reason="needs /proc")
def test_memory_does_not_grow_with_the_rows(centrik):
    if b"libasan" in Path(centrik.program).read_bytes():
        pytest.skip("the sanitizer holds on to freed memory")
    measure_resident_megabytes(centrik, 10)  # compiles the kernels
    assert measure_resident_megabytes(centrik, 60) < measure_resident_megabytes(centrik, 10) + 25
