"""centrik selftest and centrik bench."""

import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def two_devices(monkeypatch):
    monkeypatch.setenv("POCL_DEVICES", "pthread pthread")
    monkeypatch.setenv("CENTRIK_CACHE_DIR", "off")  # saving a binary compiles it a second time


def test_selftest_lists_its_checks(centrik):
    report = centrik.json("selftest", "--quick")
    lines = centrik("selftest", "--quick").stdout.splitlines()
    assert report["passed"]
    assert all(check["passed"] and check["failure"] is None for check in report["checks"])
    assert lines[0] == report["checks"][0]["device"]
    assert lines[1:-1] == [f"  ok      {check['name']}" for check in report["checks"]]


def test_selftest_fails_on_a_device_that_cannot_compile(centrik, monkeypatch):
    monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-no-such-flag")
    completed = centrik("selftest", "--quick", "--json", status=1)
    assert not json.loads(completed.stdout)["passed"]
    assert "failed the check 'euclidean distances'" in completed.stderr


@pytest.mark.parametrize("command", ["selftest", "bench"])
def test_unknown_device_is_an_error(centrik, command):
    assert "no device matches" in centrik.error(command, "--device", "abacus", "--json")


def test_bench_compares_every_usable_device_with_its_limits(centrik):
    usable = [device["name"] for device in centrik.json("devices")["devices"] if device["usable"]]
    devices = centrik.json("bench", "--quick")["devices"]
    assert [device["name"] for device in devices] == usable
    for device in devices:
        jobs = {job["name"]: job for job in device["jobs"]}
        assert all(job["seconds"] > 0 for job in jobs.values())
        assert jobs["k-medoids fit"]["share_of_limit"] is None
        for name, limit, rate in [
            ("distance map", "FMA limit", "fmas_per_second"),
            ("swap deltas", "FMA limit", "fmas_per_second"),
            ("reduction", "bandwidth limit", "bytes_per_second"),
        ]:
            assert jobs[name]["share_of_limit"] == pytest.approx(
                jobs[name][rate] / jobs[limit][rate]
            )


def test_bench_prints_one_table(centrik):
    header, *rows = centrik("bench", "--quick", "--device", "0").stdout.splitlines()
    assert header.split()[:3] == ["job", "ms", "rate"]
    assert len(rows) == 8
    assert rows[0].startswith("FMA limit")
    assert "100%" in rows[0]


def test_bench_draws_its_table(centrik):
    centrik("bench", "--quick", "--plot", "devices.png")
    assert Path("devices.png").read_bytes().startswith(b"\x89PNG")
    assert ".svg" in centrik.error("bench", "--plot", "devices.gif", status=2)
    assert "--plot" in centrik.error("bench", "--tune", "--plot", "devices.png", status=2)


def test_quick_tuning_saves_nothing(centrik):
    report = centrik.json("bench", "--tune", "--quick", "--device", "0")
    assert report["tiles"][0]["speed"] == 1
    assert sum(tile["best"] for tile in report["tiles"]) == 1
    assert report["saved_in"] is None
    assert not Path("config").exists()


def test_tuning_is_rejected_immediately_if_it_could_not_be_saved(centrik):
    Path("config").write_text("not a directory")
    assert "config.ini" in centrik.error("bench", "--tune")


def test_saved_tile_is_checked_and_used(centrik, monkeypatch):
    config = Path("config/centrik/config.ini")
    config.parent.mkdir(parents=True)
    name = centrik.json("devices")["devices"][0]["name"]
    fit = "kmeans", "pairs.csv", "-k", 2, "--device", "0"
    config.write_text(f"# tuned\ncpu_tile = 3x5 {name}\n")
    assert "line 2: cpu_tile must be one of" in centrik.error(*fit, status=2)

    monkeypatch.setenv("POCL_DEBUG", "llvm")  # prints the options of each build
    config.write_text(f"cpu_tile = 1x8 {name}\n")
    assert "-DTILE_VECTORS=1 " in centrik(*fit).stderr
