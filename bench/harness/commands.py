"""Subprocess calls of the centrik command, which bench/run puts on the PATH."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from .worker import Task

# Prints the peak resident set size of its arguments' command, in KiB. A child inherits its parent's
# peak, so the parent must be a new, small process.
PEAK_MEMORY_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_command(command: list[str], environment: dict[str, str] | None = None) -> str:
    process = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | (environment or {})
    )
    if process.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {process.stderr}")
    return process.stdout


def measure_peak_bytes(command: list[str]) -> int:
    """Returns the peak resident memory of a second run, which loads its kernels from the cache."""
    run_command(command)
    return 1024 * int(run_command([sys.executable, "-S", "-c", PEAK_MEMORY_LAUNCHER, *command]))


def build_kmeans_command(path: Path, k: int, *options: str) -> list[str]:
    return ["centrik", "kmeans", str(path), "-k", str(k), *options]


def prepare_reported_stage(command: list[str], stage: str) -> Task:
    """Returns a task whose time is `seconds[stage]` in the command's JSON result."""

    def run() -> Any:
        return json.loads(run_command([*command, "--json"]))

    return Task(run, get_seconds=lambda result, _: result["seconds"][stage])
