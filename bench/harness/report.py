"""Markdown formatting of the report."""

import os
import statistics
from contextlib import suppress
from importlib import metadata

import centrik

from .runner import ReportRow, Runner

RATIO_COLUMN = "Ratio"
PACKAGES = "numpy scikit-learn scikit-learn-intelex faiss-cpu superkmeans kmedoids fpsample pandas \
k-means-constrained onebatch wordllama tensorflow-cpu torch flash-kmeans"
LEGEND = """\
Ratio is the fastest peer's time divided by centrik's. Objective is centrik's, recomputed in
float64; the percentage after a peer's time is its objective relative to that. Compile is the extra
time of a process's first call, with device initialization, with empty and with filled caches.
Utilization is the time that the textbook algorithm needs at the rates above, divided by the
measured time, so pruning can exceed 100%."""


def format_duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def format_header(runner: Runner, scale: float) -> str:
    versions = [f"centrik {centrik.__version__}"]
    for package in PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    devices = runner.get_worker("centrik").call(centrik.devices)
    flops, bandwidth = runner.limits
    lines = [
        f"- Devices: {'; '.join(device.name for device in devices if not device.unusable)}",
        f"- {os.cpu_count()} CPU threads: sgemm {flops / 1e9:.0f} GFLOP/s, "
        f"memory {bandwidth / 1e9:.1f} GB/s",
        f"- {', '.join(versions)}",
        f"- Medians of {runner.repeat_count} runs; inputs at {scale:g} times their rows",
    ]
    return "\n".join([*lines, "", LEGEND])


def format_table(table: list[ReportRow]) -> str:
    """Returns a Markdown table with a column for each key, in the order of the widest row."""
    headers = list(
        dict.fromkeys(key for row in sorted(table, key=len, reverse=True) for key in row)
    )
    rows = [
        headers,
        ["---"] * len(headers),
        *([row.get(header, "") for header in headers] for row in table),
    ]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    ratios = [float(row[RATIO_COLUMN].rstrip("x")) for row in table if RATIO_COLUMN in row]
    if len(ratios) > 1 and min(ratios) > 0:
        mean = statistics.geometric_mean(ratios)
        lines += ["", f"Geometric mean of the ratios: {mean:.2f}x. Minimum: {min(ratios):.2f}x."]
    return "\n".join(lines)
