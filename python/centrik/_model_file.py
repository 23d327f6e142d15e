"""The command's model file, read and written by libcentrik_model."""

import os
from ctypes import CDLL, POINTER, byref, c_char_p, c_size_t, create_string_buffer, sizeof
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import Status, Type
from ._calls import copy_frame, view_memory
from ._contexts import create_exception
from ._data.arrays import convert_rows
from ._data.column_matching import find_named_columns
from ._data.data_frames import are_feature_names, get_column_labels, is_data_frame, select_columns
from ._data.element_types import select_float_type, widen_to_floats
from ._data.encoding import Encoding
from ._data.inputs import has_site_centers, is_gower, is_graph
from ._data.sparse import is_sparse
from ._options import Options

if TYPE_CHECKING:
    from ._clusterer import Clusterer

FilePath = str | os.PathLike[str]

# For each problem: its estimator, and the attribute with the rows of its centers.
_ESTIMATORS = {
    "kmeans": ("KMeans", ""),
    "kmedoids": ("KMedoids", "medoid_indices_"),
    "kcenter": ("KCenter", "center_indices_"),
}
_MESSAGE_SIZE = 1024
_EDGE_COLUMN_COUNT = 3


class ModelSource(NamedTuple):
    """What a model file records about the input of its fit. A loaded estimator keeps it."""

    column_names: list[str]  # without a header, the columns' indices
    has_header: bool
    file_column_count: int
    center_ids: list[str] | None = None
    delimiter: bytes = b"\0"
    decimal_separator: bytes = b"\0"

    def select_columns(self, table: Any) -> Any:
        """Returns the model's columns of `table`, as the command's predict finds them."""
        names = self.column_names
        if isinstance(table, list | tuple) and not self.has_header:
            table = np.array(table, object)
        if self.has_header:
            indices = find_named_columns(table, names) if is_data_frame(table) else None
            if indices is None and are_feature_names(get_column_labels(table)):
                name = next(name for name in names if not find_named_columns(table, [name]))
                raise ValueError(f"the model's column {name!r} is absent from X, or repeated")
        elif getattr(table, "shape", ())[1:] == (self.file_column_count,):
            is_valid = all(name.isdecimal() and int(name) < table.shape[1] for name in names)
            indices = [int(name) for name in names] if is_valid else None
        else:
            indices = None
        if indices is None or indices == list(range(table.shape[1])):
            return table
        if is_data_frame(table):
            return select_columns(table, indices)
        return (table.tocsr() if is_sparse(table) else table)[:, indices]


def load(path: FilePath) -> "Clusterer":
    """Returns the estimator of a model file from `save`, or from the command's --model.

    The file has the centers and no labels, so `labels_` and the objective are not set.
    """
    os.stat(path)  # for FileNotFoundError
    model = POINTER(_abi.Model)()
    _call_model_library("centrik_model_load", path, byref(model))
    try:
        return _create_estimator(model.contents, path)
    finally:
        _open_model_library().centrik_model_free(model)


def save_estimator(estimator: "Clusterer", path: FilePath) -> None:
    options = Options()  # resolves the metric's aliases, and owns the frame
    options.set_choices(metric=estimator._fitted_metric)
    metric = _abi.library.centrik_choice_name(_abi.Choice.METRIC, options.metric)
    problem = estimator._function_name.removeprefix("centrik_")
    centers = widen_to_floats(convert_rows(estimator.cluster_centers_, "cluster_centers_"))
    source = estimator._model_source or _describe_input(estimator)
    model = _abi.Model(
        size=sizeof(_abi.Model),
        problem=problem.encode(),
        metric=metric,
        k=len(centers),
        column_count=len(source.column_names),
        column_names=_encode_names(source.column_names),
        file_column_count=source.file_column_count,
        has_header=source.has_header,
        is_standardized=estimator._is_standardized,
        is_directed=estimator._is_directed,
        type=Type.FLOAT32 if select_float_type(centers.dtype) is np.float32 else Type.FLOAT64,
        delimiter=source.delimiter,
        decimal_separator=source.decimal_separator,
    )
    center_rows, center_ids = getattr(estimator, _ESTIMATORS[problem][1], None), source.center_ids
    if estimator._has_assigned_centers:
        center_rows = center_ids = None
    if has_site_centers(estimator._fitted_metric):
        center_rows = centers[:, 0].astype(np.int64)
        if center_ids is None and is_graph(estimator._fitted_metric):
            center_ids = estimator._list_center_nodes()
    else:
        centers = np.ascontiguousarray(centers, np.float64)
        model.centers = centers.ctypes.data
        if estimator._encoding:
            _set_encoding(model, estimator._encoding)
        if estimator._frame:
            options.set_frame(estimator._frame)
            model.frame = options.frame.contents
    if center_rows is not None and len(center_rows) == model.k:
        center_rows = np.ascontiguousarray(center_rows, np.int64)
        model.center_rows = center_rows.ctypes.data
    if center_ids is not None:
        model.center_ids = _encode_names(center_ids)
    _call_model_library("centrik_model_save", path, byref(model))


def _set_encoding(model: _abi.Model, encoding: Encoding) -> None:
    """`encoding` must outlive `model`."""
    if any(names is not None for names in encoding.dictionaries):
        model.dictionaries = (_abi.Dictionary * model.column_count)(
            *((None, 0) if n is None else (_encode_names(n), len(n)) for n in encoding.dictionaries)
        )
    if encoding.means is not None:
        model.means = encoding.means.ctypes.data


def _copy_encoding(model: _abi.Model, metric: str) -> Encoding | None:
    if not model.dictionaries and not model.means:
        return None
    dictionaries: list[list[str] | None] = [None] * model.column_count
    if model.dictionaries:
        dictionaries = [
            _decode_names(entry.names, entry.count) if entry.names else None
            for entry in model.dictionaries[: model.column_count]
        ]
    means = _copy_array(model.means, np.float64, model.center_width) if model.means else None
    return Encoding(dictionaries, not is_gower(metric), means)


def _describe_input(estimator: "Clusterer") -> ModelSource:
    if is_graph(estimator._fitted_metric):
        column_count = _EDGE_COLUMN_COUNT
    elif not has_site_centers(estimator._fitted_metric):
        column_count = len(estimator.categories_)
    elif hasattr(estimator, "n_features_in_"):
        column_count = estimator.n_features_in_
    else:
        raise ValueError("a model of precomputed costs needs n_features_in_, the number of sites")
    indices = [str(index) for index in range(column_count)]
    # An older pickle has the feature names alone.
    names = list(estimator._column_keys or getattr(estimator, "feature_names_in_", indices))
    return ModelSource(names, names != indices, column_count)


def _create_estimator(model: _abi.Model, path: FilePath) -> "Clusterer":
    problem, metric = model.problem.decode(), model.metric.decode()
    if problem not in _ESTIMATORS:
        raise ValueError(f"{path}: unknown problem {problem!r}")
    Options().set_choices(metric=metric)  # rejects an unknown one
    if not (model.center_rows if has_site_centers(metric) else model.centers):
        raise ValueError(f"the model {path} is corrupt: it has no centers")
    class_name, rows_attribute = _ESTIMATORS[problem]
    estimator: Clusterer = getattr(import_module(__package__), class_name)(
        model.k, metric=metric, standardize=model.is_standardized
    )
    if model.center_rows and rows_attribute:
        setattr(estimator, rows_attribute, _copy_array(model.center_rows, np.int64, model.k))
    estimator.cluster_centers_ = _copy_centers(model, metric)
    estimator._has_assigned_centers = False
    estimator._is_standardized = model.is_standardized
    if model.is_directed and rows_attribute:
        estimator.set_params(directed=True)._is_directed = True
    if model.frame.shift:
        estimator._frame = copy_frame(model.frame, model.center_width)
    names = _decode_names(model.column_names, model.column_count)
    if not is_graph(metric):  # whose features are its nodes, which the file does not count
        encoding = _copy_encoding(model, metric)
        estimator._record_columns(names if model.has_header else [], model.column_count, encoding)
        if encoding and model.dictionaries:
            estimator.categorical = [
                names[index] if model.has_header else index
                for index, categories in enumerate(encoding.dictionaries)
                if categories is not None
            ]
    estimator._model_source = ModelSource(
        names,
        model.has_header,
        model.file_column_count,
        _decode_names(model.center_ids, model.k) if model.center_ids else None,
        model.delimiter,
        model.decimal_separator,
    )
    return estimator


def _copy_centers(model: _abi.Model, metric: str) -> NDArray[Any]:
    if has_site_centers(metric):
        return _copy_array(model.center_rows, np.int64, model.k, 1)
    centers = _copy_array(model.centers, np.float64, model.k, model.center_width)
    with np.errstate(over="ignore"):
        is_float32 = model.type == Type.FLOAT32 and (centers.astype(np.float32) == centers).all()
    return centers.astype(np.float32) if is_float32 else centers


def _copy_array(address: int, dtype: type[np.generic], *shape: int) -> NDArray[Any]:
    return view_memory(address, dtype, shape, None).copy()


def _encode_names(names: list[str]) -> Any:
    return (c_char_p * len(names))(*(name.encode() for name in names))


def _decode_names(names: Any, count: int) -> list[str]:
    return [name.decode() for name in names[:count]]


def _call_model_library(function_name: str, path: FilePath, model: Any) -> None:
    encoded_path = os.fsencode(path)
    if b"\0" in encoded_path:
        raise ValueError(f"path contains a null byte: {path!r}")
    message = create_string_buffer(_MESSAGE_SIZE)
    function = getattr(_open_model_library(), function_name)
    status = function(encoded_path, model, message, c_size_t(_MESSAGE_SIZE))
    if status != Status.OK:
        raise create_exception(status, message.value)


@cache
def _open_model_library() -> CDLL:
    path = os.path.join(os.path.dirname(__file__), "libcentrik_model.so")
    if not os.path.exists(path):
        raise RuntimeError(
            "centrik was built without model files: install pkg-config, libjansson-dev, "
            "libinih-dev, zlib1g-dev, libminizip-dev and libzstd-dev, and install centrik again"
        )
    return CDLL(path)
