"""Checkpoints, interrupts, and files larger than the memory limit."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

JOB = ["rows.npy", "-k", "12", "--effort", "quick"]
RESTARTS = {"kmeans": "6", "kmedoids": "3", "kcenter": "40"}  # work for many bursts


@pytest.fixture
def rows(centrik):
    rows = np.random.default_rng(0).normal(size=(2000, 5)).astype(np.float32)
    np.save("rows.npy", rows)
    return rows


@pytest.mark.parametrize("problem", ["kmeans", "kmedoids", "kcenter"])
def test_file_ten_times_the_limit_gives_the_same_labels(centrik, rows, problem):
    limited = centrik.labels(problem, *JOB, "--memory-limit", rows.nbytes // 10)
    assert limited == centrik.labels(problem, *JOB)


def save_vectors(name, rows):
    if name.endswith(".npy"):
        np.save(name, rows)
    else:
        Path(name).write_bytes(np.array(rows.shape, "<u4").tobytes() + rows.tobytes())


@pytest.mark.parametrize("names", ["a.fbin", "a.npy b.npy c.npy", "a.fbin b.npy c.fbin"])
@pytest.mark.parametrize("missing", [[], [0, 63, 64, 666, 667, 1500, 1999]])
def test_streamed_files_and_skipped_rows_give_the_same_labels(centrik, rows, names, missing):
    """A block is mapped if it is contiguous in one file, and read otherwise."""
    rows[missing, 1] = np.nan
    np.save("rows.npy", rows)
    names = names.split()
    for name, part in zip(names, np.array_split(rows, len(names)), strict=True):
        save_vectors(name, part)
    streamed = centrik.labels("kmeans", *names, *JOB[1:], "--memory-limit", "4K")
    assert streamed == centrik.labels("kmeans", *JOB)
    assert np.flatnonzero(np.array(streamed) < 0).tolist() == missing


@pytest.mark.parametrize(
    "change", [lambda file: file.truncate(), lambda file: file.write(bytes(8))]
)
def test_streamed_file_that_changes_is_an_error(centrik, rows, change):
    job = [
        "kmeans",
        *JOB,
        "--memory-limit",
        "4K",
        "--restarts",
        "1000000000",
        "--labels",
        "l",
        "-v",
    ]
    with subprocess.Popen([centrik.program, *job], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("iterating" in line for line in process.stderr)
            with Path("rows.npy").open("r+b") as file:
                file.seek(128)
                change(file)
            assert process.wait(timeout=120) == 1
        finally:
            process.kill()
        assert "while in use" in process.stderr.read()
    assert not Path("l").exists()


def measure_peak_bytes(centrik, *arguments):
    """A child inherits its parent's peak memory, so a small launcher process runs it."""
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, centrik.program, *map(str, arguments)]
    return 1024 * int(subprocess.check_output(command))


def test_streamed_file_stays_out_of_memory(centrik):
    rows = np.random.default_rng(0).random(size=(300_000, 128), dtype=np.float32)
    np.save("large.npy", rows)
    job = ["kmeans", "large.npy", "-k", 2, "--init-rows", "0,1", "--max-iter", 1, "--quiet"]
    limit = rows.nbytes // 10
    limited = [*job, "--memory-limit", limit]
    centrik(*limited)  # compiles the kernels, which takes memory of its own
    saved = measure_peak_bytes(centrik, *job) - measure_peak_bytes(centrik, *limited)
    assert saved > rows.nbytes - 2 * limit


def measure_interrupt(centrik, stage, *arguments):
    """Returns the seconds that the run takes to stop."""
    outputs = ["--centers", "c.npy", "--model", "m.json", "--labels", "l.npy"]
    command = [centrik.program, *arguments, "--restarts", "1000000000", "-v", *outputs]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(stage in line for line in process.stderr)
        start = time.monotonic()
        process.terminate()
        assert process.wait() == 130
        return time.monotonic() - start


@pytest.mark.parametrize(("problem", "stage"), [("kmeans", "iterating"), ("kmedoids", "swapping")])
def test_interrupt_writes_partial_centers_and_their_labels(centrik, rows, problem, stage):
    job = [problem, *JOB, "--standardize"]
    before = set(os.listdir())
    # An attempt may time out if it has to compile a kernel or the machine is busy.
    for _ in range(5):
        seconds = measure_interrupt(centrik, stage, *job)
        expected = centrik.labels("predict", "m.json.partial", "rows.npy")
        if seconds < 1 and Path("l.npy.partial").exists():
            break
    assert seconds < 1
    assert set(os.listdir()) - before == {"c.npy.partial", "m.json.partial", "l.npy.partial"}
    assert np.load("c.npy.partial").shape == (12, 5)
    assert np.load("l.npy.partial").tolist() == expected


@pytest.mark.parametrize("problem", ["kmeans", "kmedoids", "kcenter"])
def test_killed_run_resumes_to_the_same_result(centrik, rows, problem):
    job = [problem, *JOB, "--restarts", RESTARTS[problem], "--memory-limit", "4K"]
    expected = centrik.labels(*job[:-2])
    checkpoint = Path("run.ckpt")
    with subprocess.Popen([centrik.program, *job, "--checkpoint", checkpoint]) as process:
        while not checkpoint.exists():
            assert process.poll() is None
            time.sleep(0.005)
        # Run in short bursts, so that the save interval elapses early on any machine.
        empty = checkpoint.stat().st_size
        while checkpoint.stat().st_size == empty:
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.4)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.03)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert centrik.labels(*job[:-2], "--checkpoint", checkpoint) == expected
    assert "other options" in centrik.error(*job, "--seed", 1, "--checkpoint", checkpoint)


def test_checkpoint_replaces_no_other_file(centrik, rows):
    assert "the input" in centrik.error("kmeans", *JOB, "--checkpoint", "rows.npy", status=2)
    assert np.array_equal(np.load("rows.npy"), rows)
    assert "--checkpoint" in centrik.error(
        "kmeans", *JOB, "--checkpoint", "x", "--labels", "x", status=2
    )
