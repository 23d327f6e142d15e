"""A centrik operation, run through the command or through Python."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..datasets.inputs import Input
from ..harness.commands import run_command
from ..harness.worker import Task

ESTIMATOR_NAMES = {"kmeans": "KMeans", "kmedoids": "KMedoids", "kcenter": "KCenter"}


@dataclass(frozen=True)
class Job:
    command: str
    metric: str
    k: int
    settings: dict[str, Any] = field(default_factory=dict)  # keyword arguments of the estimator

    def count_labelled_rows(self, data: Input) -> int:
        return data.row_count // 2 if self.metric == "graph" else data.row_count

    def generate_labels(self, data: Input) -> NDArray[np.int32]:
        """Returns the input labels of `score`."""
        return np.arange(self.count_labelled_rows(data), dtype=np.int32) % self.k

    def get_fit_job(self) -> "Job":
        """Returns the fit that precedes `predict`, with the first k rows as centers."""
        return Job("kmedoids", self.metric, self.k, {"init": range(self.k), "max_iter": 0})


def build_command_line(job: Job, data: Input, directory: Path) -> list[str]:
    """Also writes the model or label file that the command reads to `directory`."""
    table, model, labels = (
        str(data.get_npy_path()),
        str(directory / "model.json"),
        str(directory / "labels.npy"),
    )
    if job.command == "predict":
        run_command([*build_command_line(job.get_fit_job(), data, directory), "--model", model])
        return ["centrik", "predict", model, table]
    arguments = ["centrik", job.command, table, "--metric", job.metric]
    if job.command == "score":
        np.save(labels, job.generate_labels(data))
        return [*arguments, "--from-labels", labels]
    for name, value in ({"clusters": job.k, "effort": "quick"} | job.settings).items():
        if isinstance(value, range):
            arguments += [f"--{name}-rows", ",".join(map(str, value))]
        else:
            arguments += [f"--{name.replace('_', '-')}", str(value)]
    return arguments


def prepare_python_job(job: Job, data: Input) -> Task:
    import centrik

    values = data.load()

    def fit(job: Job) -> Any:
        estimator = getattr(centrik, ESTIMATOR_NAMES[job.command])
        return estimator(job.k, metric=job.metric, effort="quick", **job.settings).fit(values)

    if job.command == "predict":
        model = fit(job.get_fit_job())
        return Task(lambda: model.predict(values))
    if job.command == "score":
        labels = job.generate_labels(data)
        return Task(lambda: centrik.silhouette_score(values, labels, metric=job.metric))
    return Task(lambda: fit(job))
