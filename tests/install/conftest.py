import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def run_command(tmp_path_factory):
    """A function that runs a command outside the checkout, with no search path into it."""
    directory = tmp_path_factory.mktemp("working_directory")
    base_environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("PYTHONPATH", "LD_LIBRARY_PATH") and not name.startswith("GIT_")
    }

    def run_in_directory(*command, **environment):
        environment = base_environment | {name: str(value) for name, value in environment.items()}
        process = subprocess.run(
            list(map(str, command)), cwd=directory, env=environment, capture_output=True, text=True
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    return run_in_directory


@pytest.fixture(scope="session")
def build_directory():
    return Path(os.environ["CENTRIK_BUILD_DIR"])


@pytest.fixture(scope="session")
def install_prefix(run_command, build_directory, tmp_path_factory):
    """An installed tree that was moved afterwards, to check that it is relocatable."""
    directory = tmp_path_factory.mktemp("install")
    run_command(
        os.environ["CMAKE_COMMAND"],
        "--install",
        build_directory,
        "--prefix",
        directory / "original",
    )
    return (directory / "original").rename(directory / "moved")
