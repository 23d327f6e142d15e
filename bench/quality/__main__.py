"""Prints the time and the gap to the best published objective of each effort and each peer."""

import argparse
import sys
import time
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from ..harness.report import format_duration, format_table
from ..harness.runner import ReportRow
from ..harness.selection import select_names
from .instances import INSTANCE_SETS, Instance, InstanceSet, list_published_instances
from .solvers import PEER_SOLVERS, Solver, compute_objective, solve_with_centrik

EFFORTS = ["quick", "normal", "thorough"]
LEGEND = """\
A cell is the mean gap to the published value, then the mean time of a fit. Objectives are
recomputed in float64. One below the published value, or within its rounding, is a gap of 0."""


class Measurement(NamedTuple):
    gap: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.gap:.3%} in {format_duration(self.seconds)}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run quality", description=__doc__)
    add = parser.add_argument
    add("directory", type=Path, help="holds published/, orlib/, tsplib/, kmeans/, capacitated/")
    add("names", nargs="*", help="a set, SET/INSTANCE-K, or a pattern such as 'kcenter*'")
    add("--list", action="store_true", help="print the names, and measure nothing")
    add("--efforts", nargs="+", choices=EFFORTS, default=EFFORTS, help="default: all three")
    add("--seeds", type=int, default=3, help="runs of each tool on each instance (default 3)")
    add("--shuffle", action="store_true", help="shuffle the rows with each seed")
    add("--only-centrik", action="store_true", help="skip the peers")
    add("--cpu-time", action="store_true", help="count the CPU time of all threads, not wall time")
    arguments = parser.parse_intermixed_args()
    if arguments.seeds < 1:
        parser.error("--seeds must be positive")
    return arguments


def compute_mean(measurements: list[Measurement]) -> Measurement:
    return Measurement(*map(mean, zip(*measurements, strict=True)))


def run_solver(
    solver: Solver, instance: Instance, seed: int, arguments: argparse.Namespace
) -> Measurement:
    shuffle_seed = seed if arguments.shuffle else None
    values, instance = instance.load(shuffle_seed), instance.shuffle_demands(shuffle_seed)
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    start = clock()
    solution = solver(instance, values, seed)
    seconds = clock() - start
    return Measurement(instance.compute_gap(compute_objective(instance, values, solution)), seconds)


def summarize_measurements(measurements: dict[str, list[Measurement]]) -> list[ReportRow]:
    """Returns a row of means and a row of maxima, with a column for each solver."""
    means, maxima = {"Instance": "Mean"}, {"Instance": "Worst"}
    for name, runs in measurements.items():
        means[name] = str(compute_mean(runs))
        maxima[name] = str(Measurement(*map(max, zip(*runs, strict=True))))
    return [means, maxima]


def measure_instance_set(
    instance_set: InstanceSet, instances: list[Instance], arguments: argparse.Namespace
) -> list[ReportRow]:
    solvers: dict[str, Solver] = {
        effort: partial(solve_with_centrik, effort) for effort in arguments.efforts
    }
    if not arguments.only_centrik and not instance_set.capacitated_prefix:
        solvers |= PEER_SOLVERS[instance_set.problem]
    # The first use compiles kernels and imports modules. thorough uses the same kernels as normal.
    for name, solver in solvers.items():
        warm_up = partial(solve_with_centrik, "normal") if name == "thorough" else solver
        run_solver(warm_up, instances[0], 0, arguments)
    measurements: dict[str, list[Measurement]] = {name: [] for name in solvers}
    table = []
    for instance in instances:
        report_row = {"Instance": f"{instance.source}-{instance.k}"}
        for name, solver in solvers.items():
            runs = [
                run_solver(solver, instance, seed, arguments) for seed in range(arguments.seeds)
            ]
            measurements[name] += runs
            report_row[name] = str(compute_mean(runs))
        print(*(f"{key}: {cell}" for key, cell in report_row.items()), sep=" | ", file=sys.stderr)
        table.append(report_row)
    return table + summarize_measurements(measurements)


def main() -> None:
    arguments = parse_arguments()
    instances = {
        instance.name: instance for instance in list_published_instances(arguments.directory)
    }
    if not instances:
        sys.exit(f"{arguments.directory / 'published'} lists no instance; see bench/README.md")
    names = select_names(list(instances), arguments.names)
    if arguments.list:
        print(*names, sep="\n")
        return
    order = "shuffled" if arguments.shuffle else "in their files' order"
    print(f"Seeds: {arguments.seeds}. Rows are {order}.\n{LEGEND}")
    for instance_set in INSTANCE_SETS:
        if selected := [
            instances[name] for name in names if instances[name].instance_set is instance_set
        ]:
            table = format_table(measure_instance_set(instance_set, selected, arguments))
            print(f"\n### {instance_set.name}\n\n{table}", flush=True)


if __name__ == "__main__":
    main()
