"""The base class of the estimators: fit, predict, transform and score through the library."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from ctypes import c_void_p
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from ._abi import Objective
from ._calls import (
    ClusteringWarning,
    Result,
    call_library,
    compute_result,
    create_result,
    warn_caller,
)
from ._data.arrays import Rows, convert_rows
from ._data.column_matching import align_columns
from ._data.data_frames import (
    are_feature_names,
    find_non_numeric_columns,
    get_column_labels,
    is_data_frame,
)
from ._data.element_types import narrow_in_place, select_float_type
from ._data.encoding import Encoding, apply_encoding
from ._data.inputs import (
    Input,
    convert_encoded_input,
    convert_input,
    convert_mixed_input,
    get_input_shape,
    has_matched_columns,
    has_site_centers,
    is_gower,
    is_graph,
)
from ._data.interchange import import_arrow, import_table
from ._data.named_nodes import are_integer_names, find_nodes
from ._data.row_matching import align_series
from ._data.sparse import SparseRows
from ._model_file import FilePath, ModelSource, save_estimator
from ._options import Frame, Options, validate_integer
from ._parameters import Parameters

_Self = TypeVar("_Self", bound="Clusterer")

_NAME_VALIDATION = {"reset": False, "skip_check_array": True, "ensure_2d": False}


class FewerClustersWarning(ClusteringWarning, ConvergenceWarning):  # type: ignore[misc]
    """The fit found fewer than n_clusters clusters."""


class FitCall(NamedTuple):
    """The arguments of a fit's library call. A subclass may add options before it runs."""

    table: Any  # X as given
    data: Input
    row_count: int
    column_count: int
    options: Options
    restart_index: int = 0  # counts the calls of a callable `init`
    sites: Rows | None = None


class Clusterer(
    Parameters,
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
    ABC,
):
    """A subclass inherits its parameters, names its library function and stores its own results.

    For another fit argument, it overrides `fit` and sets `call.options` between `_prepare_fit` and
    `_run_fit`. scikit-learn derives the metadata routing from that signature.
    """

    _function_name: ClassVar[str]
    _objective: ClassVar[Objective]

    labels_: NDArray[np.int32] | None
    n_iter_: int
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    silhouette_: float
    _fitted_metric: str

    # The defaults serve older pickles, and estimators whose centers were assigned.
    _column_keys: Sequence[str] = ()
    _is_input_reordered = False
    _is_standardized = False
    _is_directed = False
    _has_assigned_centers = False
    _frame: Frame | None = None
    _encoding: Encoding | None = None
    _model_source: ModelSource | None = None  # set by `load`

    @property
    def cluster_centers_(self) -> NDArray[Any]:
        try:
            centers: NDArray[Any] = self.__dict__["cluster_centers_"]
        except KeyError:
            raise AttributeError("cluster_centers_ is not set until fit is called") from None
        return centers

    @cluster_centers_.setter
    def cluster_centers_(self, centers: ArrayLike) -> None:
        """Discards what the fit derived from the previous centers."""
        state = self.__dict__
        state["cluster_centers_"] = centers
        state.setdefault("_fitted_metric", self.metric)
        self._has_assigned_centers = True
        if not self._is_standardized and not is_gower(self._fitted_metric):
            self._frame = None
        shape = np.shape(centers)
        has_features = len(shape) == 2 and not has_site_centers(self._fitted_metric)
        width = sum(self._encoding.list_widths()) if self._encoding else state.get("n_features_in_")
        if has_features and shape[1] != width:
            self._frame = None
            self._record_columns([], shape[1])

    @property
    def n_clusters_(self) -> int:
        return len(self.cluster_centers_)

    @property
    def categories_(self) -> list[list[str] | None]:
        return self._get_encoding().dictionaries

    @property
    def decoded_centers_(self) -> NDArray[np.object_]:
        return self._get_encoding().decode_rows(np.asarray(self.cluster_centers_))

    def _get_encoding(self) -> Encoding:
        return self._encoding or Encoding([None] * np.shape(self.cluster_centers_)[1], False)

    @property
    def _n_features_out(self) -> int:
        return self.n_clusters_

    def fit(
        self: _Self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> _Self:
        """Clusters the rows of X. `y` is ignored."""
        return self._run_fit(self._prepare_fit(X, sample_weight))

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None, **kwargs: Any
    ) -> NDArray[np.int32]:
        """Returns the labels of `fit`, which takes the same arguments."""
        X = import_arrow(X)  # a stream can be read only once
        labels = self.fit(X, y, sample_weight, **kwargs).labels_
        return self.predict(X) if labels is None else labels

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None, **kwargs: Any
    ) -> Any:
        """Returns `transform(X)` after `fit`, which takes the same arguments."""
        X = import_arrow(X)
        return self.fit(X, y, sample_weight, **kwargs).transform(X)

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """Returns the index of each row's nearest center. Ties go to the lowest index."""
        return self._assign_rows(X).view_labels()

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int
    ) -> tuple[NDArray[np.floating[Any]], NDArray[np.int32]]:
        """Returns (distances, indices) of each row's n_neighbors nearest centers, nearest first.

        Both arrays are rows x n_neighbors. Ties go to the lowest index.
        """
        matrices, _, options = self._prepare_prediction(X)
        options.neighbor_count = validate_integer(n_neighbors, "n_neighbors")
        if options.neighbor_count < 1:
            raise ValueError(f"n_neighbors must be >= 1, got {n_neighbors}")
        result = compute_result("centrik_predict", self.device, matrices, options)
        distances, indices = result.view_neighbors()
        return distances.astype(select_float_type(matrices[0].dtype), copy=False), indices

    def transform(self, X: ArrayLike) -> Any:
        """Returns the distance from each row to each center, in the precision of X."""
        matrices, row_count, options = self._prepare_prediction(X)
        distances: NDArray[Any] = np.empty((row_count, self.n_clusters_))
        output = c_void_p(distances.ctypes.data)
        call_library("centrik_transform", self.device, matrices, options, output)
        if select_float_type(matrices[0].dtype) is np.float32:
            distances = narrow_in_place(distances)
        if self._has_index_of_rows(X, row_count) or not self._has_pandas_output():
            return distances
        import pandas  # scikit-learn keeps the index of a data frame, and else applies that of X

        return pandas.DataFrame(distances, copy=False)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Returns the negated objective of the fitted centers on X, so that higher is better."""
        return -float(self._assign_rows(X, sample_weight).fields.objective)

    def save(self, path: FilePath) -> None:
        """Writes the command's model file, which `centrik.load` reads too."""
        self._check_fitted()
        save_estimator(self, path)

    def __sklearn_is_fitted__(self) -> bool:
        return "cluster_centers_" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = is_gower(self.metric)
        tags.input_tags.sparse = not (
            self.standardize or is_gower(self.metric) or has_matched_columns(self.metric)
        )
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _prepare_fit(self, X: ArrayLike, weights: ArrayLike | None) -> FitCall:
        data = convert_mixed_input(X, self.metric, self.categorical)
        row_count, column_count = get_input_shape(data.rows, self.metric)
        call = FitCall(X, data, row_count, column_count, self._build_options())
        call.options.set_encoding(data.encoding)
        call.options.node_names = data.node_names
        call.options.set_weights(self._align_rows(call, weights, "sample_weight"), row_count)
        return call

    def _align_rows(self, call: FitCall, values: Any, name: str) -> Any:
        """Returns the fit argument `name`, which has a value for each row, in the rows' order."""
        return align_series(
            values, call.table, self.metric, call.row_count, name, call.data.node_names
        )

    def _align_columns(self, call: FitCall, table: Any, name: str = "init") -> Any:
        """Returns `table`, with a data frame's columns in the order of X's if the names match."""
        table = import_table(table, name)
        has_names, is_sites = is_data_frame(table), name == "sites"
        table = align_columns(table, call.data.column_keys, self.metric, name)
        # A numeric array of initial centers is already encoded, as `cluster_centers_` is.
        if call.data.encoding and (has_names or is_sites or _is_mixed_array(table)):
            return apply_encoding(table, call.data.encoding, extends=is_sites)
        return table

    def _resolve_init(self, call: FitCall) -> Any:
        """Returns `init` as Options.set_init takes it."""
        return self._align_columns(call, self.init)

    def _solve(self, call: FitCall) -> Result:
        call.options.set_init(self._resolve_init(call))
        return create_result(self._function_name, self.device, [call.data.rows], call.options)

    def _run_fit(self: _Self, call: FitCall) -> _Self:
        return self._finish_fit(call, self._solve(call))

    def _finish_fit(self: _Self, call: FitCall, result: Result) -> _Self:
        """Issues the warnings first, so that one that raises leaves the estimator as it was."""
        _issue_fit_warnings(result, call.options.k)
        self._fitted_metric = self.metric
        self._store_fit(result, call.data.rows)
        self._is_standardized = call.options.standardize
        self._is_directed = call.options.directed
        self._record_columns(call.data.column_labels, call.column_count, call.data.encoding)
        self._is_input_reordered = call.data.is_reordered
        return self

    def _store_fit(self, result: Result, rows: Rows | SparseRows) -> None:
        fields = result.fields
        self.labels_ = result.view_labels() if fields.labels else None
        self.__dict__["cluster_centers_"] = result.view_centers().astype(
            np.int64 if has_site_centers(self._fitted_metric) else select_float_type(rows.dtype)
        )
        self._has_assigned_centers = False
        self.n_iter_ = fields.iterations
        self._frame = result.copy_frame()
        if fields.tried_count:
            self.silhouette_ = fields.scores.contents.silhouette
        else:
            self.__dict__.pop("silhouette_", None)
        self._store_result(result)

    @abstractmethod
    def _store_result(self, result: Result) -> None:
        """Sets the attributes that are specific to the subclass."""

    def _record_columns(
        self, labels: list[Any], column_count: int, encoding: Encoding | None = None
    ) -> None:
        self.n_features_in_ = len(encoding.dictionaries) if encoding else column_count
        self._encoding = encoding
        self._column_keys = [str(label) for label in labels]
        self._is_input_reordered = False
        self._model_source = None
        if are_feature_names(labels):
            self.feature_names_in_ = np.array(labels, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)

    def _assign_rows(self, X: ArrayLike, weights: ArrayLike | None = None) -> Result:
        matrices, _, options = self._prepare_prediction(X, weights)
        return compute_result("centrik_predict", self.device, matrices, options)

    def _prepare_prediction(
        self, X: ArrayLike, weights: ArrayLike | None = None
    ) -> tuple[list[Rows | SparseRows], int, Options]:
        """Returns [X, centers], X's row count, and options with the fit's metric and frame."""
        self._check_fitted()
        if self._model_source and not has_site_centers(self._fitted_metric):
            X = self._model_source.select_columns(import_table(X))
        has_objects = (
            is_gower(self._fitted_metric) and is_data_frame(X) and find_non_numeric_columns(X)
        )
        if self._encoding or has_objects:
            X = import_table(X)
            self._check_name_order(X, get_column_labels(X))  # the encoding goes by position
            data = convert_encoded_input(X, self._get_encoding())
        else:
            data = convert_input(
                X, self._fitted_metric, self._column_keys, self._has_numeric_node_names()
            )
        row_count, column_count = get_input_shape(data.rows, self._fitted_metric)
        self._check_feature_names(data)
        has_fitted_columns = not self._encoding and not data.node_names
        if has_fitted_columns and column_count != getattr(self, "n_features_in_", column_count):
            raise ValueError(
                f"X has {column_count} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        options = Options()
        options.set_choices(metric=self._fitted_metric)
        options.set_encoding(self._encoding)
        options.objective = self._objective
        options.directed = self._is_directed
        weights = align_series(
            weights, X, self._fitted_metric, row_count, "sample_weight", data.node_names
        )
        options.set_weights(weights, row_count)
        if self._frame and not has_site_centers(self._fitted_metric):
            options.set_frame(self._frame)
        centers = self.cluster_centers_
        if data.node_names:
            options.node_names = data.node_names
            centers = find_nodes(self._list_center_nodes(), data.node_names, "the model")[:, None]
        return [data.rows, convert_rows(centers, "cluster_centers_")], row_count, options

    def _list_center_nodes(self) -> list[str]:
        """Returns the name of each center of a graph, which is its number if it has no other."""
        if self._model_source and self._model_source.center_ids and not self._has_assigned_centers:
            return self._model_source.center_ids
        nodes = np.ravel(self.cluster_centers_).astype(np.int64)
        return [
            str(node)
            for node in (self.node_names_[nodes] if hasattr(self, "node_names_") else nodes)
        ]

    def _has_numeric_node_names(self) -> bool:
        """Whether the centers of a graph are named by integers other than their indices."""
        if not is_graph(self._fitted_metric):
            return False
        names = self._list_center_nodes()
        indices = np.ravel(self.cluster_centers_).tolist()
        return are_integer_names(names) and list(map(int, names)) != indices

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():  # check_is_fitted builds the tags, which is slow
            check_is_fitted(self)
        if self._frame is None and (self._is_standardized or self.standardize):
            raise ValueError(
                "standardize=True needs the column scales of a fit, which assigning "
                "cluster_centers_ does not provide"
            )

    def _check_name_order(self, frame: Any, labels: list[Any]) -> None:
        """Rejects other names than the fit's, or another order.

        scikit-learn's validation is slow, so it runs only to report a difference.
        """
        fitted_names = list(getattr(self, "feature_names_in_", ()))
        if fitted_names and labels != fitted_names and are_feature_names(labels):
            message = f"X has the columns {labels}, but feature_names_in_ is {fitted_names}"
            try:
                validate_data(self, frame, **_NAME_VALIDATION)
            except ValueError as error:
                message = f"{message}. {error}"
            raise ValueError(message)

    def _check_feature_names(self, data: Input) -> None:
        """Also warns if only one of the fit and `data` has names."""
        self._check_name_order(data.frame, data.column_labels)
        names = data.column_labels if are_feature_names(data.column_labels) else []
        has_fitted_names = hasattr(self, "feature_names_in_")
        if self._is_input_reordered and data.column_keys != self._column_keys:
            warn_caller(
                f"fit reordered its columns by name to {reprlib.repr(self._column_keys)}; X lacks "
                "those names, so its columns are assumed to be in that order"
            )
        elif bool(names) != has_fitted_names and not (
            self._model_source or has_matched_columns(self._fitted_metric)
        ):
            validate_data(self, data.frame if names else data.rows, **_NAME_VALIDATION)  # warns

    def _has_index_of_rows(self, X: Any, row_count: int) -> bool:
        """False for a pandas object whose index is of edges or of condensed costs."""
        return not hasattr(X, "iloc") or (
            not is_graph(self._fitted_metric) and X.ndim == 2 and len(X) == row_count
        )

    def _has_pandas_output(self) -> bool:
        config = getattr(self, "_sklearn_output_config", {})
        return bool(config.get("transform", get_config()["transform_output"]) == "pandas")


def _issue_fit_warnings(result: Result, requested_k: int) -> None:
    k = result.fields.k
    for message in result.list_warnings():
        if k < requested_k and message.startswith(f"only {k} clusters"):
            warn_caller(  # in scikit-learn's words, which programs filter by
                f"Number of distinct clusters ({k}) found smaller than n_clusters ({requested_k}). "
                f"Possibly due to duplicate points in X. ({message})",
                FewerClustersWarning,
            )
        else:
            warn_caller(message)


def _is_mixed_array(table: Any) -> bool:
    """Whether `table` has rows of objects or text, as `decoded_centers_` has."""
    values = np.asarray(table)
    return values.ndim == 2 and values.dtype.kind in "OUS"
