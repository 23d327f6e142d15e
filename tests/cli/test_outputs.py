"""Output files, plots, progress, interrupts and closed pipes."""

import os
import pty
import select
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

FIT = ("kmeans", "pairs.csv", "-k", 2, "--init-rows", "0,2")
BLUE, ORANGE = "rgb(0%,44.7", "rgb(90.1"


def test_output_keeps_each_field_and_moves_the_summary(centrik):
    Path("pairs.csv").write_text("id,x\n0001,1.0\n0002,2.00\n0003,9\n")
    completed = centrik(*FIT, "--output", "-", "--cluster-column", "group")
    assert completed.stdout == "id,x,group\n0001,1.0,0\n0002,2.00,0\n0003,9,1\n"
    assert "3 rows in 2 clusters" in completed.stderr


@pytest.mark.parametrize(
    "outputs",
    [
        "--output pairs.csv",
        "--labels link.csv",
        "--labels same --centers ./same",
        "--labels - --centers -",
        "--labels - --json",
        "--weights kept.txt --labels kept.txt",
        "--init-rows @kept.txt --labels kept.txt",
    ],
)
def test_output_may_not_name_an_input_or_another_output(centrik, outputs):
    Path("link.csv").symlink_to("pairs.csv")
    Path("kept.txt").write_text("1\n1\n1\n1\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    centrik.error(*FIT, *outputs.split(), status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_predict_does_not_replace_its_model(centrik):
    centrik(*FIT, "--model", "m.json")
    centrik.error("predict", "m.json", "pairs.csv", "--labels", "m.json", status=2)


def test_outputs_are_checked_before_the_input_is_read(centrik):
    Path("bad.csv").write_text("x\n1\n2\n3x\n")
    assert "absent/l.txt" in centrik.error("kmeans", "bad.csv", "-k", 1, "--labels", "absent/l.txt")


def test_failed_run_preserves_outputs(centrik):
    Path("l.txt").write_text("old")
    centrik.error("kmeans", "pairs.csv", "-k", 9, "--labels", "l.txt", "--centers", "c.csv")
    assert Path("l.txt").read_text() == "old"
    assert sorted(os.listdir()) == ["customers.csv", "l.txt", "pairs.csv"]


@pytest.mark.parametrize("output", ["--json", "--labels=-"])
def test_closed_pipe_is_an_error_and_no_crash(centrik, output):
    read_end, write_end = os.pipe()
    os.close(read_end)
    line = [centrik.program, *map(str, FIT), output]
    completed = subprocess.run(line, stdout=write_end, stderr=subprocess.PIPE, text=True)
    os.close(write_end)
    assert completed.returncode == 1
    assert "Broken pipe" in completed.stderr


@pytest.fixture
def start_long_job(centrik):
    """Starts a job that would run for hours, and makes sure that it ends."""
    np.save("noise.npy", np.random.default_rng(0).random((20000, 8), dtype=np.float32))
    line = f"kmeans noise.npy -k 50 --restarts {10**6} --labels l.txt".split()
    processes = []

    def start(*options, stderr=subprocess.PIPE):
        processes.append(subprocess.Popen([centrik.program, *line, *options], stderr=stderr))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def read_until(descriptor, expected):
    received, deadline = b"", time.monotonic() + 120
    while expected not in received:
        assert time.monotonic() < deadline and select.select([descriptor], [], [], 120)[0], received
        chunk = os.read(descriptor, 4096)
        assert chunk, received
        received += chunk
    return received


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_stops_the_fit(start_long_job, number):
    process = start_long_job("--verbose")
    read_until(process.stderr.fileno(), b"iterating")
    process.send_signal(number)
    assert process.wait() == 130
    assert b"interrupted" in process.stderr.read()
    assert [name for name in os.listdir() if "l.txt" in name and "partial" not in name] == []


def test_interrupt_stops_the_wait_for_input(centrik):
    os.mkfifo("pipe")
    before = sorted(os.listdir())
    process = subprocess.Popen([centrik.program, "kmeans", "pipe", "-k", "2", "--labels", "l.txt"])
    with open("pipe", "w"):  # returns once centrik has opened the other end
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert sorted(os.listdir()) == before


def test_long_job_prints_a_note_and_no_bar_without_a_terminal(centrik, start_long_job):
    [device] = centrik.json(*FIT)["devices"]
    received = read_until(start_long_job().stderr.fileno(), b"--restarts").decode()
    assert "this may take" in received
    assert device in received
    assert "\r" not in received


def test_terminal_gets_a_bar(start_long_job, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    primary, secondary = pty.openpty()
    start_long_job(stderr=secondary)
    os.close(secondary)
    assert b"\r[...." in read_until(primary, b", objective ")
    os.close(primary)


@pytest.fixture
def plot(centrik):
    line = [centrik.program, *map(str, FIT), "--plot", "probe.png"]
    if b"needs a build with Cairo" in subprocess.run(line, capture_output=True).stderr:
        pytest.skip("built without Cairo")
    return centrik


@pytest.mark.parametrize(("name", "start"), [("p.png", b"\x89PNG"), ("p.pdf", b"%PDF")])
def test_plot_formats(plot, name, start):
    plot("kmeans", "customers.csv", "-k", 3, "--plot", name)
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize("columns", [1, 2, 5])
def test_plot_separates_the_clusters(plot, columns):
    rows = np.random.default_rng(0).normal(size=(40, columns))
    rows[20:] += 50
    header = ",".join(f"<b>&{column}" for column in "vwxyz"[:columns])
    np.savetxt("two.csv", rows, delimiter=",", header=header, comments="")
    plot("kmeans", "two.csv", "-k", 2, "--init-rows", "0,20", "--plot", "p.svg")

    def get_x_coordinates(colour):
        paths = ElementTree.parse("p.svg").iter("{http://www.w3.org/2000/svg}path")
        markers = next(p for p in paths if colour in str(p.attrib).replace(", 4", ",4"))
        return [float(marker.split()[0]) for marker in markers.attrib["d"].split("M")[1:]]

    left, right = sorted([get_x_coordinates(BLUE), get_x_coordinates(ORANGE)])
    assert min(len(left), len(right)) >= 20
    assert min(right) - max(left) > 300


def read_strokes(colour):
    """Yields the vertices of each line of this colour in p.svg."""
    for path in ElementTree.parse("p.svg").iter("{http://www.w3.org/2000/svg}path"):
        style = str(path.attrib).replace(", 4", ",4")
        if colour in style and "stroke-width" in style:
            numbers = [float(word) for word in path.attrib["d"].split() if not word.isalpha()]
            yield np.reshape(numbers, (-1, 2))


@pytest.mark.parametrize("metric", ["euclidean", "haversine"])
def test_covering_circles_are_round(plot, metric):
    Path("p.csv").write_text("lat,lon\n60,0\n60,1\n60.5,0\n60,9\n")
    plot("kcenter", "p.csv", "-k", 2, "--metric", metric, "--plot", "p.svg")
    [circle] = read_strokes(BLUE)
    width, height = np.ptp(circle, axis=0)
    assert width == pytest.approx(height, 0.03)


def test_range_of_k_adds_two_curves(plot):
    plot("kmeans", "customers.csv", "-k", "2:6", "--plot", "p.svg")
    objective, silhouette = read_strokes(BLUE)
    assert len(objective) == 5
    assert np.all(np.diff(objective[:, 1]) > 0)  # down the page
    assert silhouette[:, 1].argmin() == 1


def test_plot_takes_a_noncharacter_in_a_column_name(plot):
    Path("p.csv").write_text("x\uffff,y\U0001fffe\n0,0\n0,2\n10,10\n10,12\n", encoding="utf-8")
    plot("kmeans", "p.csv", "-k", 2, "--plot", "p.svg")
    assert ElementTree.parse("p.svg").getroot().tag.endswith("svg")


def test_unknown_image_format_is_rejected(plot):
    assert ".png" in plot.error(*FIT, "--plot", "p.jpg", status=2)
