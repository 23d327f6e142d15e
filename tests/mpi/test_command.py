"""centrik-mpi against centrik, both beside CENTRIK_PROGRAM."""

import gzip
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

SERIAL_PROGRAM = os.environ["CENTRIK_PROGRAM"]
CUSTOMERS = Path(__file__).resolve().parents[2] / "examples/customers.csv"
OUTPUTS = ["--labels", "labels.npy", "--model", "model.json", "--json"]


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    rows = np.random.default_rng(0).normal(size=(700, 5)).astype(np.float32)
    np.save("first.npy", rows[:100])
    np.save("rest.npy", rows[100:])
    return rows


def make_mpi_command(count, *arguments):
    return [os.environ["MPIEXEC"], "-n", str(count), f"{SERIAL_PROGRAM}-mpi", *map(str, arguments)]


def run_command(command, status=0):
    process = subprocess.run(command, capture_output=True, text=True, timeout=300, input="")
    assert process.returncode == status, process.stderr
    return process


def collect_outputs(command):
    result = json.loads(run_command(command).stdout)
    files = {name: Path(name).read_bytes() for name in OUTPUTS[1:4:2] if name in command}
    for name in files:
        os.remove(name)
    return files | {key: result[key] for key in ("objective", "sizes", "rows", "skipped_rows")}


def assert_matches_serial(count, *arguments):
    assert collect_outputs(make_mpi_command(count, *arguments)) == collect_outputs(
        [SERIAL_PROGRAM, *map(str, arguments)]
    )


@pytest.mark.parametrize("problem", ["kmeans", "kmedoids", "kcenter"])
def test_ranks_write_what_one_process_does(problem):
    assert_matches_serial(
        3, problem, "first.npy", "rest.npy", "-k", 6, "--effort", "quick", *OUTPUTS
    )


def test_ranks_split_archives_and_assign_sequential_formats(rows):
    np.savez_compressed("deflated.npz", rows[:400])
    properties = "".join(f"property float {name}\n" for name in "abcde")
    header = f"ply\nformat ascii 1.0\nelement vertex 100\n{properties}end_header"
    np.savetxt("points.ply", rows[400:500], "%.9g", header=header, comments="")
    np.savez("stored.npz", rows[500:])
    inputs = "deflated.npz", "points.ply", "stored.npz"
    assert_matches_serial(3, "kmeans", *inputs, "-k", 6, "--effort", "quick", *OUTPUTS)


@pytest.mark.parametrize(
    "options",
    [("kcenter", "--metric", "gower"), ("kmeans", "--categorical", "code", "--missing", "mean")],
)
def test_ranks_share_dictionaries_ranges_and_means(options):
    lines = (f"c{row // 40},{row * 7 % 31 or ''},{row}\n" for row in range(200))
    Path("mixed.csv").write_text("code,x,y\n" + "".join(lines))
    assert_matches_serial(2, *options, "mixed.csv", "-k", 4, "--effort", "quick", *OUTPUTS)


@pytest.mark.parametrize("name", ["bytes.u8bin", "bytes.u8bin.gz"])
def test_ranks_stream_compact_rows(rows, name):
    values = (rows * 20 + 128).astype(np.uint8)
    np.save("floats.npy", values.astype(np.float32))
    content = np.array(values.shape, "<u4").tobytes() + values.tobytes()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    options = ["-k", "3", "--init", "random", "--effort", "quick", "--max-iter", "3", *OUTPUTS]
    command = make_mpi_command(2, "kmeans", name, "--memory-limit", "8K", *options)
    expected = collect_outputs([SERIAL_PROGRAM, "kmeans", "floats.npy", *options])
    assert collect_outputs(command) == expected


def test_text_weights_and_prediction():
    np.savetxt("weights.txt", np.arange(600) % 4)
    assert_matches_serial(
        2, "kmeans", "rest.npy", "-k", 3, "--weights", "weights.txt", "--effort", "quick", *OUTPUTS
    )
    run_command(
        [
            SERIAL_PROGRAM,
            "kmeans",
            CUSTOMERS,
            "-k",
            "3",
            "--effort",
            "quick",
            "--model",
            "fitted.json",
        ]
    )
    assert_matches_serial(
        2, "predict", "fitted.json", CUSTOMERS, "--labels", "labels.npy", "--json"
    )
    assert_matches_serial(
        2, "predict", "fitted.json", CUSTOMERS, "--top", 2, "--labels", "labels.npy", "--json"
    )


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_text_files_give_the_same_files_and_messages(rows, count):
    lines = [
        f'town {i},"a\nb",{x * 100},{y if i % 50 else ""},{i % 3}\n'
        for i, (x, y, *_) in enumerate(rows)
    ]
    Path("a.csv").write_text("".join(["name,remark,x,y,w\n", *lines[:30]]))
    Path("b.csv").write_text("".join(["name,remark,x,y,w\n", *lines[30:]]))
    job = ["kmedoids", "a.csv", "b.csv", "-k", "4", "--effort", "quick", "--id", "name"]
    job += ["--weights", "w", "--keep", "town 691", "--output", "out.csv", "--plot", "out.png"]
    job += ["--standardize"] if count % 2 else []

    def collect_messages_and_files(command):
        process = run_command(command)
        summary = [line for line in process.stdout.splitlines() if not re.search(r"\d m?s\b", line)]
        return summary, process.stderr, Path("out.csv").read_bytes(), Path("out.png").read_bytes()

    assert collect_messages_and_files(make_mpi_command(count, *job)) == collect_messages_and_files(
        [SERIAL_PROGRAM, *job]
    )


def test_coordinates_with_weights_joined_by_id(rows):
    lines = [
        f"r{i},{x * 30},{y * 10 if i % 20 else ''}\n" for i, (x, y, *_) in enumerate(rows[:60])
    ]
    Path("locations.csv").write_text("".join(["name,lon,lat\n", *lines]))
    Path("w.csv").write_text("name,w\n" + "".join(f"r{i},{i}\n" for i in reversed(range(60))))
    job = ["kmeans", "locations.csv", "-k", 3, "--effort", "quick", "--weights", "w.csv"]
    assert_matches_serial(2, *job, *OUTPUTS)


def test_more_ranks_than_rows():
    Path("few.csv").write_text("x,y\n0,0\n0,1\n5,5\n")
    assert_matches_serial(5, "kmeans", "few.csv", "-k", 2, "--effort", "quick", *OUTPUTS)


def test_missing_value_in_one_partition_is_skipped_by_all(rows):
    rows[-1, 2] = np.nan
    np.save("missing.npy", rows)
    assert_matches_serial(2, "kmeans", "missing.npy", "-k", 3, "--effort", "quick", *OUTPUTS)


def test_ranks_stream_their_partitions():
    job = ["kmeans", "first.npy", "rest.npy", "-k", "3", "--effort", "quick", *OUTPUTS]
    assert collect_outputs(make_mpi_command(2, *job, "--memory-limit", "2K")) == collect_outputs(
        [SERIAL_PROGRAM, *job]
    )


def test_traffic_is_counted():
    command = make_mpi_command(2, "kcenter", "rest.npy", "-k", 5, "--effort", "quick", "--json")
    traffic = json.loads(run_command(command).stdout)["traffic"]
    assert traffic["ranks"] == 2
    assert 0 < traffic["rounds"] < 200
    assert traffic["bytes"] > 4 * 600


def list_errors(process):
    return [line for line in process.stderr.splitlines() if line.startswith("centrik: error")]


def test_bad_input_on_one_rank_is_one_message():
    job = ["-k", "3", "--labels", "labels.npy"]
    other = make_mpi_command(1, "kmeans", "absent.npy", *job)[1:]
    [error] = list_errors(
        run_command([*make_mpi_command(2, "kmeans", "rest.npy", *job), ":", *other], status=1)
    )
    assert "rank 2" in error
    assert "absent.npy" in error
    assert sorted(os.listdir()) == ["first.npy", "rest.npy"]


def test_ranks_must_see_the_same_input():
    other = make_mpi_command(1, "kmeans", "first.npy", "-k", 3)[1:]
    [error] = list_errors(
        run_command([*make_mpi_command(1, "kmeans", "rest.npy", "-k", 3), ":", *other], status=1)
    )
    assert "rank 1: its input differs in size" in error


def test_pipe_is_rejected():
    [error] = list_errors(run_command(make_mpi_command(2, "kmeans", "-", "-k", 3), status=2))
    assert "standard input cannot be shared" in error


def list_children(parent_pid):
    tasks = Path(f"/proc/{parent_pid}/task").glob("*/children")
    return [int(pid) for task in tasks for pid in task.read_text().split()]


def test_a_killed_rank_leaves_no_hang_and_no_output():
    job = ["kmeans", "rest.npy", "-k", 9, "--restarts", 10**9, "--verbose", *OUTPUTS]
    with subprocess.Popen(make_mpi_command(2, *job), stderr=subprocess.PIPE, text=True) as launcher:
        try:
            assert any("iterating" in line for line in launcher.stderr)
            os.kill(list_children(launcher.pid)[-1], signal.SIGKILL)
            assert launcher.wait(timeout=60) != 0
        finally:
            launcher.terminate()
    assert sorted(os.listdir()) == ["first.npy", "rest.npy"]


@pytest.mark.parametrize(
    ("problem", "stage", "number"),
    [("kmeans", "iterating", signal.SIGINT), ("kmedoids", "swapping", signal.SIGTERM)],
)
def test_an_interrupt_writes_partial_files(problem, stage, number):
    job = [problem, "rest.npy", "-k", 9, "--restarts", 10**9, "--verbose", *OUTPUTS]
    # An attempt that compiles a kernel, or runs on a busy machine, may have no time for labels.
    for _ in range(5):
        with subprocess.Popen(
            make_mpi_command(2, *job), stderr=subprocess.PIPE, text=True
        ) as launcher:
            assert any(stage in line for line in launcher.stderr)
            launcher.send_signal(number)
            assert launcher.wait(timeout=60) != 0
        predict = [SERIAL_PROGRAM, "predict", "model.json.partial", "rest.npy", "--labels", "-"]
        expected = [int(label) for label in run_command(predict).stdout.split()]
        if Path("labels.npy.partial").exists():
            break
    assert np.load("labels.npy.partial").tolist() == expected
    assert len(os.listdir()) == 4


@pytest.mark.parametrize("binding", [[], ["--bind-to", "core"]])
def test_only_the_default_binding_is_widened(binding):
    launcher, *rest = make_mpi_command(1, "kmeans", "rest.npy", "-k", 9, "--restarts", 10**9)
    command = [launcher, *binding, *rest, "--verbose"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("iterating" in line for line in process.stderr)
            [rank] = list_children(process.pid)
            cores = os.sched_getaffinity(rank)
        finally:
            process.terminate()
    if binding:
        siblings = Path(f"/sys/devices/system/cpu/cpu{min(cores)}/topology/thread_siblings")
        assert len(cores) <= bin(int(siblings.read_text().replace(",", ""), 16)).count("1")
    else:
        assert cores == os.sched_getaffinity(0)


def test_serial_command_does_not_link_mpi():
    assert "libmpi" not in run_command(["ldd", SERIAL_PROGRAM]).stdout


def test_size_bounds_are_rejected():
    command = make_mpi_command(2, "kmeans", "first.npy", "-k", 3, "--balanced")
    [error] = list_errors(run_command(command, status=2))
    assert "a fit with balanced cannot be shared among ranks" in error
