"""A process for one tool, so that tools share no thread pool, OpenMP runtime or heap."""

import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

MIN_SAMPLE_SECONDS = 0.1  # a shorter task is repeated for this long, and the sample is its median
IDLE_TIMEOUT_SECONDS = 2.0
IDLE_POLL_SECONDS = 0.02


@dataclass
class Task:
    """A function to time, with its input already loaded.

    `compute_objective(result)` is not timed. `get_seconds(result, wall_seconds)` gives the time to
    report. `result` is what `run` returned.
    """

    run: Callable[[], Any]
    compute_objective: Callable[[Any], float] | None = None
    get_seconds: Callable[[Any, float], float] = lambda result, wall_seconds: wall_seconds


class FirstRun(NamedTuple):
    seconds: float
    objective: float | None


class Worker:
    def __init__(self, environment: dict[str, str] | None = None) -> None:
        self._executor = ProcessPoolExecutor(
            1, get_context("spawn"), _initialize_process, (environment or {},)
        )

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls `function` in the worker process, and returns once that process is idle."""
        return self._executor.submit(_call_and_wait_until_idle, function, *arguments).result()

    def run_first(self, prepare: Callable[[], Task]) -> FirstRun:
        """Makes `prepare()` the current task, and runs it once."""
        return self.call(_run_first, prepare)

    def measure_sample(self) -> float:
        """Times the current task again."""
        return self.call(_measure_sample)

    def close(self) -> None:
        self._executor.shutdown()


# Everything below runs in the worker process.
_current_task: Task


def _initialize_process(environment: dict[str, str]) -> None:
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # keeps the tool's output out of the report


def _call_and_wait_until_idle(function: Callable[..., T], *arguments: Any) -> T:
    """BLAS and OpenMP threads busy-wait after a call, which would slow the next tool."""
    result = function(*arguments)
    deadline = time.monotonic() + IDLE_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        cpu_seconds = time.process_time()
        time.sleep(IDLE_POLL_SECONDS)
        if time.process_time() - cpu_seconds < IDLE_POLL_SECONDS / 10:
            break
    return result


def _time_task() -> tuple[float, Any]:
    start = time.perf_counter()
    result = _current_task.run()
    return _current_task.get_seconds(result, time.perf_counter() - start), result


def _run_first(prepare: Callable[[], Task]) -> FirstRun:
    global _current_task
    _current_task = prepare()
    seconds, result = _time_task()
    compute_objective = _current_task.compute_objective
    return FirstRun(seconds, compute_objective(result) if compute_objective else None)


def _measure_sample() -> float:
    deadline = time.monotonic() + MIN_SAMPLE_SECONDS
    times = [_time_task()[0]]
    while time.monotonic() < deadline:
        times.append(_time_task()[0])
    return statistics.median(times)
