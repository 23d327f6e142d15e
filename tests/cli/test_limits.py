"""A file over a limit or with a wrong header is rejected early, in little memory."""

import gzip
import json
import os
import struct
import subprocess
from pathlib import Path

import pytest

MIB = 1 << 20
MAX_COLUMNS = 1 << 20


@pytest.fixture(autouse=True)
def hide_runtime(monkeypatch):
    """The command loads the OpenCL runtime during a long read, which would add to its memory."""
    monkeypatch.setenv("OCL_ICD_VENDORS", "/nonexistent")


def make_npy_header(shape, is_column_major=False):
    header = repr({"descr": "<f4", "fortran_order": is_column_major, "shape": shape}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


def write_padded_file(name, start, filler=b"\0", mib=0):
    """Pads `start` by `mib` MiB, as a sparse file or as repeated gzip members."""
    if name.endswith(".gz"):
        chunk = gzip.compress(filler * (MIB // len(filler)))
        Path(name).write_bytes(gzip.compress(start) + chunk * mib)
    else:
        Path(name).write_bytes(start)
        os.truncate(name, len(start) + mib * MIB)


def run_and_measure(centrik, arguments):
    with subprocess.Popen([centrik.program, *arguments], stderr=subprocess.PIPE) as process:
        message = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), message, usage


def assert_rejected(centrik, arguments, expected, mib=16, seconds=1):
    """A child's peak memory starts from its parent's, so it is compared with an idle run's."""
    idle = run_and_measure(centrik, ["kmeans", "absent", "-k1"])[2]
    status, message, usage = run_and_measure(centrik, arguments)
    assert status == 1
    assert expected in message
    assert usage.ru_maxrss - idle.ru_maxrss < mib * 1024
    assert usage.ru_utime < seconds


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("tall.npy", make_npy_header((1 << 40, 4)), "truncated"),
        ("overflow.npy", make_npy_header((1 << 70, 4), is_column_major=True), "truncated"),
        ("short.npy", make_npy_header((2, 2)), "longer than its header"),
        (
            "short_by_column.npy",
            make_npy_header((2, 2), is_column_major=True),
            "longer than its header",
        ),
        ("wide.npy", make_npy_header((1, MAX_COLUMNS + 1)), "the limits are 1 and 1048576"),
        ("header.npy", b"\x93NUMPY\2\0\xff\xff\xff\xff", "corrupt header"),
        ("tall.fbin", struct.pack("<2I", 2**32 - 1, 100), "truncated"),
        ("short.fbin", struct.pack("<2I", 2, 2), "longer than its header"),
        ("wide.fbin", struct.pack("<2I", 1, 2**32 - 1), "the limits are"),
        ("tall.u8bin", struct.pack("<2I", 2**31, 2**20), "truncated"),
        ("ragged.bvecs", struct.pack("<i4B", 4, 1, 2, 3, 4), "row 1: has 0 values"),
        ("wide.fvecs", struct.pack("<i", -1), "the limits are"),
        ("ragged.fvecs", struct.pack("<i3f", 3, 1, 2, 3), "row 1: has 0 values"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_wrong_header_is_rejected(centrik, name, suffix, header, expected):
    write_padded_file(name + suffix, header, mib=1024)
    assert_rejected(centrik, ["kmeans", name + suffix, "-k1"], expected)


@pytest.mark.parametrize("start", [b"", b"x\n1\n", b'x\n1\n"', b"x\n" + b"1\n" * 200_000], ids=len)
def test_oversized_row_is_rejected(centrik, start):
    write_padded_file("long.gz", start, b"1", mib=1024)
    assert_rejected(centrik, ["kmeans", "long.gz", "-k1"], "limit of 64 MiB", mib=160, seconds=20)


def test_limit_of_a_row_is_the_same_for_any_threads(centrik):
    write_padded_file("long.gz", b"x\n" + b"1\n" * 200_000, b" ", mib=65)
    assert "limit of 64 MiB" in centrik.error("kmeans", "long.gz", "-k1", "--threads", 5)


def test_text_with_too_many_columns(centrik):
    Path("wide.csv").write_text("1," * MAX_COLUMNS + "1\n")
    assert_rejected(centrik, ["kmeans", "wide.csv", "-k1"], "the limit is 1048576", seconds=5)


@pytest.mark.parametrize("k", ["16777217", "2:16777217"])
def test_too_many_clusters_are_rejected_before_the_input_is_opened(centrik, k):
    assert "limit of 16777216" in centrik.error("kmeans", "absent", "-k", k, status=2)


@pytest.mark.parametrize("name", ["model.json", "model.json.gz"])
def test_oversized_model_is_rejected(centrik, name):
    write_padded_file(name, b"[", b"{},", mib=1024)
    assert_rejected(centrik, ["predict", name, "pairs.csv"], "256 MiB", seconds=5)


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"k": 1 << 24}, "'centers' is not k rows"),
        ({"k": 1 << 24, "center_ids": ["a"]}, "'center_ids' is not k names"),
        ({"k": 1 << 40}, "'k' is out of range"),
        ({"k": 1 << 24, "centers": {"file": "centers.npy"}}, "truncated"),
    ],
)
def test_inconsistent_model_is_rejected(centrik, overrides, expected):
    model = json.loads((Path(__file__).parents[1] / "io/model_version_1.json").read_text())
    Path("model.json").write_text(json.dumps(model | {"center_rows": None} | overrides))
    write_padded_file("centers.npy", make_npy_header((1 << 24, 2)))
    assert_rejected(centrik, ["predict", "model.json", "pairs.csv"], expected)


@pytest.mark.parametrize("size", [100, 8 << 30])
def test_checkpoint_of_wrong_size_is_rejected(centrik, monkeypatch, size):
    monkeypatch.delenv("OCL_ICD_VENDORS")
    job = ["kmeans", "pairs.csv", "-k2", "--effort=quick", "--checkpoint=run"]
    centrik(*job)
    os.truncate("run", size)
    assert_rejected(centrik, job, "damaged checkpoint", mib=256)
