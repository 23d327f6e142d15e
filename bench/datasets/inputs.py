"""Benchmark inputs, generated on first use and cached on disk for all worker processes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .generators import GENERATORS, SHAPES, Rows

MIN_ROW_COUNT = 100


@dataclass(frozen=True)
class Input:
    """The first `row_count` rows of a generated table of `generated_row_count` rows."""

    directory: Path
    generator_name: str
    row_count: int
    column_count: int
    generated_row_count: int

    def load(self) -> Rows:
        return np.asarray(np.load(self.get_npy_path()))

    def get_npy_path(self) -> Path:
        return self.ensure_file("npy", lambda path: np.save(path, self._generate_rows()))

    def get_csv_path(self) -> Path:
        header = ",".join(f"x{column}" for column in range(self.column_count))
        return self.ensure_file(
            "csv", lambda path: np.savetxt(path, self.load(), "%.8g", ",", "\n", header, "", "")
        )

    def clamp_cluster_count(self, k: int) -> int:
        """Limits k to half the row count, which a small --scale may require."""
        return min(k, self.row_count // 2)

    def sample_initial_centers(self, k: int) -> Rows:
        """Returns k random rows, the same for every tool."""
        return self.load()[np.random.default_rng(0).choice(self.row_count, k, replace=False)]

    def _generate_rows(self) -> Rows:
        generate = GENERATORS[self.generator_name]
        return generate(self.generated_row_count, self.column_count)[: self.row_count]

    def ensure_file(self, extension: str, write: Callable[[Path], None]) -> Path:
        """Returns the cache file's path. If it is missing, `write` creates it atomically."""
        shape = f"{self.row_count}of{self.generated_row_count}x{self.column_count}"
        path = self.directory / f"{self.generator_name}-{shape}.{extension}"
        if not path.exists():
            self.directory.mkdir(parents=True, exist_ok=True)
            temporary_path = path.with_name(f"temporary-{path.name}")
            write(temporary_path)
            temporary_path.rename(path)
        return path


@dataclass(frozen=True)
class InputFactory:
    """Creates inputs that are cached in `directory`, with row counts multiplied by `scale`."""

    directory: Path
    scale: float

    def get_named(self, name: str, row_count: int | None = None) -> Input:
        """Returns a workload of SHAPES, or its first `row_count` rows."""
        full_count, column_count = SHAPES[name]
        generated_count = full_count if name == "fashion" else self._scale_row_count(full_count)
        used_count = min(generated_count, self._scale_row_count(row_count or full_count))
        return Input(self.directory, name, used_count, column_count, generated_count)

    def get_generated(self, generator_name: str, row_count: int, column_count: int) -> Input:
        """Returns a table of any shape from one of GENERATORS."""
        scaled_count = self._scale_row_count(row_count)
        return Input(self.directory, generator_name, scaled_count, column_count, scaled_count)

    def _scale_row_count(self, row_count: int) -> int:
        return max(MIN_ROW_COUNT, round(row_count * self.scale))
