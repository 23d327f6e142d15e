"""The state that all benchmarks of one run share: settings, workers and the machine's limits."""

import sys
from functools import cached_property
from typing import Protocol

from .limits import Limits, measure_limits
from .worker import Worker

ReportRow = dict[str, str]  # column header -> cell text


class Benchmark(Protocol):
    """Produces one row of a report table."""

    @property
    def name(self) -> str: ...

    def measure(self, runner: "Runner") -> ReportRow: ...


class Runner:
    def __init__(self, repeat_count: int, include_peers: bool, measure_compile_time: bool) -> None:
        self.repeat_count = repeat_count
        self.include_peers = include_peers
        self.measure_compile_time = measure_compile_time
        self.failed_names: list[str] = []
        self._workers: dict[str, Worker] = {}

    @cached_property
    def limits(self) -> Limits:
        return self.get_worker("NumPy").call(measure_limits)

    def get_worker(self, name: str) -> Worker:
        """Returns the worker for `name`, which is created on first use."""
        if name not in self._workers:
            self._workers[name] = Worker()
        return self._workers[name]

    def run_benchmark(self, name: str, benchmark: Benchmark) -> ReportRow:
        """Returns the benchmark's row, also logged to stderr. An exception becomes a cell."""
        try:
            row = benchmark.measure(self)
        except Exception as error:
            self.failed_names.append(name)
            self.close_workers()
            row = {"Failure": f"{type(error).__name__}: {' '.join(str(error).split())}"}
        print(name, *(f"{key}: {cell}" for key, cell in row.items()), sep=" | ", file=sys.stderr)
        return {"Row": benchmark.name, **row}

    def close_workers(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()
