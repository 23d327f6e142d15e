"""The installed scikit-learn's own tests of its KMeans, with ours in its place.

They run in a child process, which is this file as a script.
"""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

SUITE_MODULE = "sklearn.cluster.tests.test_k_means"
MIN_PASSED_FRACTION = 0.85

# By the start of a case's name. docs/python.md lists these differences.
EXPECTED_FAILURES = {
    "test_kmeans_init_auto_with_initial_centroids": "reads the private _n_init",
    "test_n_init_auto": "reads the private _n_init",
    "test_sample_weight_init": "calls the private _init_centroids",
    "test_sample_weight_zero": "calls the private _init_centroids",
    "test_kmeans_verbose": "expects scikit-learn's messages on stdout",
    "test_score_max_iter": "the search after the first run outweighs a low max_iter",
    "test_float_precision[42-KMeans-sparse": "float32 and float64 order the clusters differently",
    "test_warning_elkan_1_cluster": "expects a warning about a method that is not used",
}


class SubstitutionPlugin:
    """Selects the cases that use KMeans, and records each one's error, or None if it passed."""

    def __init__(self):
        self.errors = {}

    def pytest_collection(self):
        import sklearn.cluster

        import centrik

        self.estimator_class = sklearn.cluster.KMeans = centrik.KMeans

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if self.uses_estimator(item)]

    def uses_estimator(self, item):
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        classes = [value for value in parameters if hasattr(value, "fit_predict")]
        if classes:
            return self.estimator_class in classes
        return item.module.KMeans is self.estimator_class and (
            "KMeans" in item.function.__code__.co_names
        )

    def pytest_runtest_logreport(self, report):
        if report.failed or (report.when == "call" and report.passed):
            name = report.nodeid.rpartition("::")[2]
            self.errors[name] = report.longreprtext if report.failed else None


def test_kmeans_passes_the_tests_of_scikit_learn(tmp_path):
    report_path = tmp_path / "report.json"
    process = subprocess.run(
        [sys.executable, "-B", __file__, report_path], capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout + process.stderr
    errors = json.loads(report_path.read_text())
    failures = {name: error for name, error in errors.items() if error}
    assert {
        name: error
        for name, error in failures.items()
        if not name.startswith(tuple(EXPECTED_FAILURES))
    } == {}
    assert len(errors) > 100
    assert len(failures) <= (1 - MIN_PASSED_FRACTION) * len(errors)


if __name__ == "__main__":
    plugin = SubstitutionPlugin()
    options = "-q", "--tb=line", "-p", "no:cacheprovider", "--assert=plain"
    status = pytest.main([*options, find_spec(SUITE_MODULE).origin], plugins=[plugin])
    with open(sys.argv[1], "w") as report_file:
        json.dump(plugin.errors, report_file)
    sys.exit(status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED))
