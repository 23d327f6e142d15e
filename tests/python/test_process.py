"""Imports, devices, threads, signals and forks."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import centrik
from centrik import KMeans


def run_script(script, **environment):
    process = subprocess.run(
        [sys.executable, "-B", "-c", script],
        capture_output=True,
        text=True,
        timeout=200,
        env=os.environ | environment,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_only_the_estimators_import_scikit_learn():
    script = """
import sys
import centrik
print(centrik.farthest_point_sampling([[1], [2], [5]], 2).tolist())
print(centrik.silhouette_score([[1], [1], [5], [5]], [0, 0, 1, 1]))
print([name for name in ("sklearn", "scipy", "pandas") if name in sys.modules])
print("KMeans" in dir(centrik), centrik.KMeans.__name__, "sklearn" in sys.modules)
"""
    assert run_script(script) == "[0, 2]\n1.0\n[]\nTrue KMeans True\n"


def test_devices_are_chosen_by_index_or_name(blobs):
    index, device = next(pair for pair in enumerate(centrik.devices()) if not pair[1].unusable)
    assert device.kind in ("cpu", "gpu", "other")
    assert device.memory_bytes > 0
    expected = KMeans(3).fit(blobs).inertia_
    for selector in index, device.name[:6]:
        assert KMeans(3, device=selector).fit(blobs).inertia_ == expected
    with pytest.raises((ValueError, RuntimeError), match="no-such-device"):
        KMeans(3, device="no-such-device").fit(blobs)


def test_missing_runtime_error_names_a_package(tmp_path):
    script = """
import centrik
try:
    centrik.devices()
except RuntimeError as error:
    print(error)
"""
    assert "pocl" in run_script(script, OCL_ICD_VENDORS=str(tmp_path)).lower()


def test_concurrent_fits_match_sequential_fits(blobs):
    def fit(k):
        return KMeans(k).fit_predict(blobs).tolist()

    cluster_counts = [2, 3, 5, 8] * 4
    expected = [fit(k) for k in cluster_counts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fit, cluster_counts)) == expected


def test_ctrl_c_stops_a_fit_and_leaves_the_library_usable():
    """The fit would never end, and the thread that interrupts it needs the GIL."""
    script = """
import os, signal, threading
import numpy as np
from centrik import KMeans
signal.signal(signal.SIGINT, signal.default_int_handler)
rows = np.random.default_rng(0).random((2000, 4))
expected = KMeans(8).fit(rows).inertia_
model = KMeans(8, n_init=10**6)
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    model.fit(rows)
except KeyboardInterrupt:
    print(hasattr(model, "labels_"), KMeans(8).fit(rows).inertia_ == expected)
"""
    assert run_script(script) == "False True\n"


def test_forked_child_is_rejected_only_after_first_use():
    script = """
import multiprocessing
from centrik import KMeans
def fit():
    return KMeans(1).fit([[1], [3]]).inertia_
for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            print(pool.apply(fit))
        except RuntimeError as error:
            print("spawn" in str(error))
    fit()
"""
    assert run_script(script) == "2.0\nTrue\n"
