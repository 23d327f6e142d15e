"""Writers of rows in each file format, by the file's extension."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from .generators import Rows


def write_safetensors(path: Path, rows: Rows) -> None:
    from safetensors.numpy import save_file

    save_file({"rows": rows}, path)


def write_parquet_list(path: Path, rows: Rows) -> None:
    import pyarrow
    import pyarrow.parquet

    lists = pyarrow.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
    pyarrow.parquet.write_table(pyarrow.table({"embedding": lists}), path)


def write_parquet_columns(path: Path, rows: Rows) -> None:
    import pandas

    pandas.DataFrame(rows).add_prefix("x").to_parquet(path)


def write_ply(path: Path, rows: Rows, is_text: bool) -> None:
    from plyfile import PlyData, PlyElement

    fields = [(name, "f4") for name in "xyz"] + [(name, "u1") for name in ("red", "green", "blue")]
    vertices = np.zeros(len(rows), fields)
    for column, name in enumerate("xyz"):
        vertices[name] = rows[:, column]
    PlyData([PlyElement.describe(vertices, "vertex")], text=is_text).write(path)


def write_arff(path: Path, rows: Rows) -> None:
    attributes = "".join(f"@attribute x{column} numeric\n" for column in range(rows.shape[1]))
    np.savetxt(path, rows, "%.8g", ",", header=f"@relation rows\n{attributes}@data", comments="")


def write_named_rows(path: Path, rows: Rows, name_format: str, header: str) -> None:
    numbered = np.column_stack([np.arange(1, len(rows) + 1), rows])
    np.savetxt(path, numbered, name_format + " %.8g" * rows.shape[1], header=header, comments="")


WRITERS: dict[str, Callable[[Path, Rows], None]] = {
    "npz": lambda path, rows: np.savez(path, rows=rows),
    "deflated.npz": lambda path, rows: np.savez_compressed(path, rows=rows),
    "safetensors": write_safetensors,
    "list.parquet": write_parquet_list,
    "columns.parquet": write_parquet_columns,
    "colored.ply": lambda path, rows: write_ply(path, rows, is_text=False),
    "ascii.ply": lambda path, rows: write_ply(path, rows, is_text=True),
    "arff": write_arff,
    "tsp": lambda path, rows: write_named_rows(
        path, rows, "%d", f"DIMENSION : {len(rows)}\nNODE_COORD_SECTION"
    ),
    "vec": lambda path, rows: write_named_rows(path, rows, "word%d", "{} {}".format(*rows.shape)),
}
