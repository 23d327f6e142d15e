"""Interleaved timing of one task in centrik and in its peers."""

import statistics
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from .limits import Work
from .report import RATIO_COLUMN, format_duration
from .runner import ReportRow, Runner
from .worker import FirstRun, Task, Worker

# Warm-up is negligible in a peer's first run of at least this length, so that run is a sample.
LONG_RUN_SECONDS = 1.0
# A peer that takes at least this multiple of the fastest peer's time gets only one sample.
SLOW_PEER_FACTOR = 1.5


class Implementation:
    """One column of a comparison. `name` has the form "tool" or "tool, variant".

    `prepare(*arguments)` runs untimed in the worker for `name`. Clear `counts_in_ratio` for an
    implementation that does different work, or is a variant of centrik.
    """

    def __init__(
        self, name: str, prepare: Callable[..., Task], *arguments: Any, counts_in_ratio: bool = True
    ) -> None:
        self.name = name
        self.tool = name.split(",")[0]
        self.prepare = partial(prepare, *arguments)
        self.counts_in_ratio = counts_in_ratio


@dataclass
class TimingRecord:
    implementation: Implementation
    worker: Worker
    first_run: FirstRun
    samples: list[float] = field(default_factory=list)

    @property
    def min_seconds(self) -> float:
        return min([self.first_run.seconds, *self.samples])


@dataclass
class Comparison:
    name: str
    baseline: Implementation  # centrik
    peers: list[Implementation]
    work: Work | None = None
    measure_compile_time: bool = True
    peer_repeat_count: int | None = None  # overrides --repeats for the peers
    mean_run_count: int | None = None  # report the mean of this many runs instead of the median

    def measure(self, runner: Runner) -> ReportRow:
        with ExitStack() as cleanup:
            cold_seconds = None
            if self.measure_compile_time and runner.measure_compile_time:
                cold_seconds, worker = self._run_with_empty_caches(cleanup)
            else:
                worker = runner.get_worker(self.baseline.name)
            baseline = TimingRecord(self.baseline, worker, worker.run_first(self.baseline.prepare))
            peers, missing_names = self._start_peers(runner)
            self._collect_samples(baseline, peers, runner.repeat_count)
        row = self._format_row(runner, baseline, peers, cold_seconds)
        return row | dict.fromkeys(missing_names, "not installed")

    def _run_with_empty_caches(self, cleanup: ExitStack) -> tuple[float, Worker]:
        """Returns the time of a first run, and a new worker that uses the caches it filled."""
        environment = get_cache_environment(cleanup.enter_context(TemporaryDirectory()))
        cold_worker, warm_worker = Worker(environment), Worker(environment)
        cleanup.callback(cold_worker.close)
        cleanup.callback(warm_worker.close)
        return cold_worker.run_first(self.baseline.prepare).seconds, warm_worker

    def _start_peers(self, runner: Runner) -> tuple[list[TimingRecord], list[str]]:
        """Runs each peer once. Returns their records, and the names of those not installed."""
        records, missing_names = [], []
        for peer in self.peers:
            is_other_tool = peer.tool != self.baseline.tool
            if is_other_tool and not runner.include_peers:
                continue
            worker = runner.get_worker(peer.name)
            try:
                first_run = worker.run_first(peer.prepare)
            except ModuleNotFoundError:
                missing_names.append(peer.name)
                continue
            is_sample = is_other_tool and first_run.seconds >= LONG_RUN_SECONDS
            samples = [first_run.seconds] if is_sample else []
            records.append(TimingRecord(peer, worker, first_run, samples))
        return records, missing_names

    def _collect_samples(
        self, baseline: TimingRecord, peers: list[TimingRecord], repeat_count: int
    ) -> None:
        for _ in range(self.mean_run_count or repeat_count):
            baseline.samples.append(baseline.worker.measure_sample())
            for peer in peers:
                if len(peer.samples) < self._get_sample_count(peer, peers, repeat_count):
                    peer.samples.append(peer.worker.measure_sample())

    def _get_sample_count(
        self, peer: TimingRecord, peers: list[TimingRecord], repeat_count: int
    ) -> int:
        if self.mean_run_count:
            return self.mean_run_count
        if not peer.implementation.counts_in_ratio:
            return 1
        fastest = min(other.min_seconds for other in peers if other.implementation.counts_in_ratio)
        is_slow = peer.min_seconds >= SLOW_PEER_FACTOR * fastest
        return 1 if is_slow else self.peer_repeat_count or repeat_count

    def _aggregate_samples(self, record: TimingRecord) -> float:
        return (statistics.mean if self.mean_run_count else statistics.median)(record.samples)

    def _format_row(
        self,
        runner: Runner,
        baseline: TimingRecord,
        peers: list[TimingRecord],
        cold_seconds: float | None,
    ) -> ReportRow:
        seconds = self._aggregate_samples(baseline)
        row = {self.baseline.name: format_duration(seconds)}
        ratios = []
        for peer in peers:
            peer_seconds = self._aggregate_samples(peer)
            gap = _format_objective_gap(peer.first_run, baseline.first_run)
            row[peer.implementation.name] = format_duration(peer_seconds) + gap
            if peer.implementation.counts_in_ratio:
                ratios.append(peer_seconds / seconds)
        if ratios:
            row[RATIO_COLUMN] = f"{min(ratios):.2f}x"
        if baseline.first_run.objective is not None:
            row["Objective"] = f"{baseline.first_run.objective:.9g}"
        if self.work:
            row["Utilization"] = runner.limits.format_utilization(self.work, seconds)
        if cold_seconds is not None:
            row["Compile, cold / warm"] = " / ".join(
                format_duration(max(0.0, first_seconds - seconds))
                for first_seconds in (cold_seconds, baseline.first_run.seconds)
            )
        return row


def get_cache_environment(directory: str) -> dict[str, str]:
    """Returns the variables that put centrik's and the drivers' kernel caches in `directory`."""
    names = "CENTRIK_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "MESA_SHADER_CACHE_DIR"
    return {name: f"{directory}/{name}" for name in names}


def _format_objective_gap(peer: FirstRun, baseline: FirstRun) -> str:
    if peer.objective is None or not baseline.objective:
        return ""
    return f" ({peer.objective / baseline.objective - 1:+.3%})"
