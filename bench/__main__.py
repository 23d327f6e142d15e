"""Runs the selected benchmarks and prints a Markdown table for each suite."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path
from types import ModuleType

from . import suites
from .datasets.inputs import InputFactory
from .harness.report import format_header, format_table
from .harness.runner import Benchmark, Runner
from .harness.selection import select_names


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="SUITE, SUITE/ROW or a pattern such as '*/census*' (default all)")
    add("--list", action="store_true", help="print the names, and measure nothing")
    add("--repeats", type=int, default=3, help="timed runs of each implementation (default 3)")
    add("--only-centrik", action="store_true", help="skip the peers")
    add("--no-compile", action="store_true", help="do not time compilation; use the default caches")
    add("--scale", type=float, default=1.0, help="the factor for each input's row count")
    add("--data", type=Path, required=True, help="the cache directory for generated inputs")
    arguments = parser.parse_args()
    if arguments.repeats < 1 or not 0 < arguments.scale < float("inf"):
        parser.error("--repeats and --scale must be positive")
    return arguments


def discover_benchmarks(inputs: InputFactory) -> dict[str, tuple[ModuleType, Benchmark]]:
    """Maps each name SUITE/ROW to the suite's module and the benchmark."""
    benchmarks = {}
    for module in pkgutil.iter_modules(suites.__path__):
        suite = importlib.import_module(f"{suites.__name__}.{module.name}")
        for benchmark in suite.create_benchmarks(inputs):
            benchmarks[f"{module.name}/{benchmark.name}"] = suite, benchmark
    return benchmarks


def main() -> None:
    arguments = parse_arguments()
    benchmarks = discover_benchmarks(InputFactory(arguments.data, arguments.scale))
    names = select_names(list(benchmarks), arguments.names)
    if arguments.list:
        print(*names, sep="\n")
        return
    runner = Runner(arguments.repeats, not arguments.only_centrik, not arguments.no_compile)
    print(format_header(runner, arguments.scale), flush=True)
    for suite in dict.fromkeys(benchmarks[name][0] for name in names):
        suite_names = (name for name in names if benchmarks[name][0] is suite)
        table = [runner.run_benchmark(name, benchmarks[name][1]) for name in suite_names]
        title, _, notes = str(suite.__doc__).strip().partition("\n\n")
        paragraphs = f"\n### {title.rstrip('.')}", notes, format_table(table)
        print(*filter(None, paragraphs), sep="\n\n", flush=True)
    runner.close_workers()
    if runner.failed_names:
        sys.exit(f"failed: {', '.join(runner.failed_names)}")


if __name__ == "__main__":
    main()
