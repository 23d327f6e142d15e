"""A wheel built from a Git URL works in a new environment, with no compiler or system runtime."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytest.importorskip("auditwheel")

SOURCE_DIRECTORY = Path(__file__).parents[2]
OCLGRIND_DRIVER = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
FIT_SCRIPT = """
import json, centrik
model = centrik.KMeans(2).fit([[0, 0], [0, 2], [10, 0], [10, 4]])
model.save("model.json")
paths = {line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}
print(json.dumps({"inertia": model.inertia_, "libraries": sorted(paths)}))
"""


@pytest.fixture(scope="module")
def repository(run_command, tmp_path_factory):
    """The working tree as a new repository, so that uncommitted changes are tested too."""
    if not (SOURCE_DIRECTORY / ".git").exists():
        pytest.skip("needs a Git checkout")
    directory = tmp_path_factory.mktemp("repository")
    names = run_command(
        "git", "-C", SOURCE_DIRECTORY, "ls-files", "-z", "-co", "--exclude-standard"
    ).split("\0")
    for name in names:
        if (SOURCE_DIRECTORY / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE_DIRECTORY / name, directory / name)
    git = "git", "-C", directory, "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ["init"], ["add", "."], ["commit", "--message", "Test"]:
        run_command(*git, *step, GIT_CONFIG_GLOBAL="/dev/null")
    return directory


@pytest.fixture(scope="module")
def wheel(run_command, repository, tmp_path_factory):
    """Built without optimization, which takes less than half the time."""
    directory = tmp_path_factory.mktemp("dist")
    option = "--config-settings=cmake.define.CMAKE_C_FLAGS_RELEASE=-O0"
    script = SOURCE_DIRECTORY / "scripts/build-wheel"
    run_command(script, directory, f"git+{repository.as_uri()}", option)
    return next(directory.glob("centrik-*-py3-none-manylinux*.whl"))


@pytest.fixture(scope="module")
def environment_directory(run_command, wheel, tmp_path_factory):
    directory = tmp_path_factory.mktemp("environment")
    run_command(sys.executable, "-m", "venv", "--without-pip", directory)
    pip = sys.executable, "-m", "pip", "--python", directory / "bin/python"
    run_command(*pip, "install", "--no-compile", wheel)
    return directory


@pytest.fixture
def run_installed(environment_directory, tmp_path):
    """Runs a program of the new environment, and returns its stdout. It must print no error."""
    (tmp_path / "vendors").mkdir()
    base_environment = {
        "PATH": str(environment_directory / "bin"),
        "HOME": str(environment_directory / "home"),
        "OCL_ICD_VENDORS": str(tmp_path / "vendors"),
    }

    def run_program(*command, **environment):
        process = subprocess.run(
            command,
            cwd=tmp_path,
            env=base_environment | environment,
            capture_output=True,
            text=True,
        )
        assert (process.returncode, process.stderr) == (0, "")
        return process.stdout

    return run_program


def list_platforms(run_installed, **environment):
    script = "import json, centrik; print(json.dumps([d.platform for d in centrik.devices()]))"
    return json.loads(run_installed("python", "-c", script, **environment))


def test_estimator_and_command_need_no_system_package(
    run_installed, environment_directory, tmp_path
):
    result = json.loads(run_installed("python", "-c", FIT_SCRIPT))
    assert result["inertia"] == 10
    for name in "libcentrik", "libOpenCL", "libpocl", "libjansson":
        paths = [path for path in result["libraries"] if name in path]
        assert paths
        assert all(path.startswith(str(environment_directory)) for path in paths)

    (tmp_path / "pairs.csv").write_text("x\n0\n2\n10\n14\n")
    output = run_installed("centrik", "kmeans", "pairs.csv", "-k", "2", "--json", "--quiet")
    assert json.loads(output)["objective"] == 10


def test_every_kernel_compiles_silently_and_passes(run_installed):
    assert "checks passed" in run_installed("centrik", "selftest", "--quick")


def test_system_cpu_runtime_replaces_the_fallback(run_installed):
    script = (
        "import centrik; centrik.devices(); print('pyopencl' in open('/proc/self/maps').read())"
    )
    assert run_installed("python", "-c", script) == "True\n"
    assert run_installed("python", "-c", script, OCL_ICD_VENDORS="/etc/OpenCL/vendors") == "False\n"


@pytest.mark.skipif(not OCLGRIND_DRIVER.exists(), reason="needs Oclgrind, which reports a GPU")
def test_gpu_drivers_stay_visible(run_installed, tmp_path):
    (tmp_path / "vendors/oclgrind.icd").write_text(f"{OCLGRIND_DRIVER}\n")
    assert list_platforms(run_installed) == ["Oclgrind", "Portable Computing Language"]


def test_wheel_has_type_marker_and_a_licence_for_each_library(wheel):
    names = [name for name in zipfile.ZipFile(wheel).namelist() if not name.endswith("/")]
    libraries = [name for name in names if name.startswith("centrik.libs/")]
    licences = [name for name in names if ".dist-info/licenses/" in name]
    assert "centrik/py.typed" in names
    assert len(licences) == len(libraries) + 1


def test_missing_opencl_headers_are_named_in_the_first_error(tmp_path):
    process = subprocess.run(
        [
            os.environ["CMAKE_COMMAND"],
            "-S",
            SOURCE_DIRECTORY,
            "-B",
            tmp_path,
            "-DCENTRIK_BUILD_MPI=OFF",
            "-DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON",
        ],
        capture_output=True,
        text=True,
    )
    assert process.stderr.count("CMake Error") == 1
    assert "apt install opencl-c-headers ocl-icd-opencl-dev" in process.stderr
