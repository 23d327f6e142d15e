"""A full disk, a corrupt, read-only or shared kernel cache, and a closed pipe."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

FIT = ["kmeans", "rows.npy", "-k", "2", "--effort", "quick", "--quiet"]
# The job that compiles the fewest kernels.
LABEL = ["predict", "model.json", "pairs.csv", "--labels", "-", "--quiet"]
# Not writable, even by root.
READ_ONLY = "/proc/sys"


@pytest.fixture
def rows(centrik):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(2000, 5)).astype(np.float32))


@pytest.fixture
def model(centrik):
    centrik("kmeans", "pairs.csv", "-k", 2, "--effort", "quick", "--model", "model.json")
    return centrik(*LABEL).stdout


def read_directory_contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def error_on_full_disk(centrik, *arguments, max_file_size=100, stdin=b""):
    """Simulates a full disk with a file size limit, and asserts that no file changes."""
    before = read_directory_contents()
    completed = subprocess.run(
        [centrik.program, *arguments],
        input=stdin,
        capture_output=True,
        env=os.environ | {"TMPDIR": "."},
        preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (max_file_size, max_file_size)
        ),
    )
    assert completed.returncode == 1, completed.stderr
    assert read_directory_contents() == before
    assert b"File too large" in completed.stderr
    return completed.stderr.decode()


@pytest.mark.parametrize(
    "output", ["--labels=o.npy", "--distances=o.gz", "--output=o.csv", "--model=o"]
)
def test_full_disk_replaces_no_output(centrik, rows, output):
    option, name = output.split("=")
    centrik(*FIT, output, "--centers=small.csv")
    Path("small.csv").write_text("old")
    message = error_on_full_disk(centrik, *FIT, output, "--centers=small.csv", max_file_size=400)
    assert f"{option}: cannot write {name}" in message


def test_full_disk_keeps_the_last_checkpoint(centrik, rows):
    expected = centrik.labels(*FIT, "--checkpoint", "run")
    assert "cannot write the checkpoint" in error_on_full_disk(centrik, *FIT, "--checkpoint", "run")
    assert centrik.labels(*FIT, "--checkpoint", "run") == expected


def test_full_disk_stops_a_spill(centrik, rows):
    centrik(*FIT, "--memory-limit", "4K")
    assert "set TMPDIR" in error_on_full_disk(centrik, *FIT, "--memory-limit", "4K")


@pytest.mark.parametrize("output", ["--labels=o", "--output=o"])
def test_full_disk_stops_the_copy_of_an_input(centrik, output):
    text = b"0.1,0.2,0.3,0.4\n" * 400_000
    assert "set TMPDIR" in error_on_full_disk(centrik, "kmeans", "-", "-k1", output, stdin=text)


@pytest.mark.parametrize("output", ["--json", "--labels=-"])
def test_full_standard_output_is_an_error(centrik, rows, output):
    with open("/dev/full", "w") as full:
        completed = subprocess.run(
            [centrik.program, *FIT, output], stdout=full, stderr=subprocess.PIPE
        )
    assert completed.returncode == 1
    assert b"No space left" in completed.stderr


def test_closed_pipe_replaces_no_output(centrik, rows):
    Path("centers.csv").write_text("old")
    before = read_directory_contents()
    line = [centrik.program, *FIT, "--output=-", "--centers=centers.csv"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Broken pipe" in process.stderr.read()
    assert process.returncode == 1
    assert read_directory_contents() == before


def test_eight_processes_fill_one_cache_and_corrupt_entries_are_rebuilt(
    centrik, model, monkeypatch
):
    monkeypatch.setenv("CENTRIK_CACHE_DIR", "new/cache")
    runs = [subprocess.Popen([centrik.program, *LABEL], stdout=subprocess.PIPE) for _ in range(8)]
    assert [(run.communicate()[0].decode(), run.returncode) for run in runs] == [(model, 0)] * 8
    entries = sorted(Path("new/cache").iterdir())
    assert {entry.suffix for entry in entries} == {".bin"}

    def get_inodes():
        return [entry.stat().st_ino for entry in entries]

    original_inodes = get_inodes()
    assert centrik(*LABEL).stdout == model
    assert get_inodes() == original_inodes
    for entry in entries:
        entry.write_bytes(b"garbage" * 1000)
    assert centrik(*LABEL).stdout == model
    assert not any(entry.read_bytes().startswith(b"garbage") for entry in entries)


def test_read_only_cache_does_not_change_labels(centrik, model, monkeypatch):
    monkeypatch.setenv("CENTRIK_CACHE_DIR", READ_ONLY)
    assert centrik(*LABEL).stdout == model


@pytest.mark.parametrize("directory", [READ_ONLY, f"{READ_ONLY}/absent"])
def test_pocl_with_a_read_only_cache_names_the_variable(centrik, model, monkeypatch, directory):
    icd = Path("/etc/OpenCL/vendors/pocl.icd")
    if not icd.exists():
        pytest.skip("PoCL is not installed")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(icd))
    monkeypatch.setenv("POCL_CACHE_DIR", directory)
    assert "POCL_CACHE_DIR" in centrik.error(*LABEL, "--device", "auto")
