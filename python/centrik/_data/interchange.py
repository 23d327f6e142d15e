"""Input from any library, through the Arrow and DLPack protocols."""

from typing import Any

import numpy as np

from .data_frames import drop_stored_index, is_data_frame
from .element_types import convert_to_array
from .list_columns import convert_list_column, is_list_column


def import_table(table: Any, name: str = "X") -> Any:
    """Returns a tensor or a column of lists as an array, and Arrow data as a pyarrow Table.

    A data frame loses a stored pandas index. Anything else is returned unchanged, as is a second
    call's argument. It consumes a stream.
    """
    if isinstance(table, (np.ndarray, list, str)):
        return table
    table = import_arrow(table, name)
    if is_data_frame(table):
        return drop_stored_index(table)
    if is_list_column(table):
        return convert_list_column(table, name)
    return convert_to_array(table, name) if hasattr(type(table), "__dlpack__") else table


def import_arrow(source: Any, name: str = "X") -> Any:
    """Returns Arrow data as a pyarrow Table or ChunkedArray, and anything else unchanged."""
    if not _needs_arrow_import(source):
        return source
    try:
        import pyarrow
    except ImportError as error:
        raise ImportError(f"{name} is Arrow data, and reading it needs pyarrow") from error
    is_stream = hasattr(source, "__arrow_c_stream__")
    chunks = pyarrow.chunked_array(source if is_stream else [pyarrow.array(source)])
    if not pyarrow.types.is_struct(chunks.type):
        return chunks
    return pyarrow.table(chunks.flatten(), names=[field.name for field in chunks.type])


def _needs_arrow_import(table: Any) -> bool:
    """pandas and Polars are read directly, which needs no pyarrow."""
    if hasattr(type(table), "iloc") or type(table).__module__.startswith("polars."):
        return False
    if type(table).__module__.startswith("pyarrow.") and type(table).__name__ == "Table":
        return False
    return hasattr(table, "__arrow_c_stream__") or hasattr(table, "__arrow_c_array__")
