"""Fixtures that drive the built command, which CENTRIK_PROGRAM names."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Centrik:
    def __init__(self):
        self.program = os.environ["CENTRIK_PROGRAM"]

    def __call__(self, *arguments, status=0, stdin=""):
        completed = subprocess.run(
            [self.program, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
        )
        assert completed.returncode == status, completed.stderr
        return completed

    def json(self, *arguments, stdin=""):
        return json.loads(self(*arguments, "--json", stdin=stdin).stdout)

    def labels(self, *arguments, stdin=""):
        return [int(word) for word in self(*arguments, "--labels", "-", stdin=stdin).stdout.split()]

    def error(self, *arguments, status=1):
        completed = self(*arguments, status=status)
        assert completed.stdout == ""
        return completed.stderr[completed.stderr.index("centrik: error: ") :]


@pytest.fixture
def centrik(tmp_path, monkeypatch):
    """Runs in a new directory that holds customers.csv and pairs.csv, with no user settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    shutil.copy(ROOT / "examples/customers.csv", tmp_path)
    Path("pairs.csv").write_text("name,x,y\na,0,0\nb,0,2\nc,10,10\nd,10,12\n")
    return Centrik()


@pytest.fixture
def data():
    if not os.environ.get("CENTRIK_DATA_DIR"):
        pytest.skip("CENTRIK_DATA_DIR is not set")
    return Path(os.environ["CENTRIK_DATA_DIR"])
