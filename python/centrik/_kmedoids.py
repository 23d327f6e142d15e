"""k-medoids."""

from ctypes import c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._abi import Objective
from ._calls import Result, call_library, compute_result
from ._clusterer import FitCall
from ._data.arrays import convert_rows
from ._data.inputs import has_site_centers
from ._data.named_nodes import resolve_nodes
from ._data.sparse import SparseRows
from ._options import Frame, Options
from ._parameters import KMedoidsParameters
from ._row_centers import RowCenterClusterer

# scikit-learn-extra's names. Its heuristic ranks the rows by the first step of BUILD.
_INIT_ALIASES = {"k-medoids++": "k-means++", "heuristic": "build"}


class KMedoids(KMedoidsParameters, RowCenterClusterer):
    """Selects rows as centers to minimize the sum of distances, without an n x n matrix.

    Parameters
    ----------
    n_clusters : the number of medoids; fewer are found if X has fewer distinct rows.
    init : "auto", "build", "k-means++", "farthest", "random", "first", row indices, or a table
        whose rows select the nearest rows of X. "k-medoids++" is "k-means++", and
        "heuristic" is "build".
    metric : "euclidean", "cosine", "sqeuclidean", "manhattan", "chebyshev", "hamming", "jaccard",
        "haversine" (degrees; km), "precomputed" (X is square, condensed, or rows x sites),
        "graph" (X is edges: from, to, length, with nodes named by text or numbered from 0) or
        "gower" (X may have text, categories, booleans and missing values). A cost of inf means
        that the site cannot serve the row.
    directed : the edges of a graph are one-way, and a cost is the path from the center to the row.
    categorical : as for KMeans. Under "gower" it adds to the text and category columns, and
        `cluster_centers_` has their indices in `categories_`.
    algorithm : "eager", "pam" or "alternate".
    method : `algorithm` as scikit-learn-extra and python-kmedoids name it: "fasterpam" (eager),
        "pam", "fastpam1" (pam) or "alternate".
    keep : row indices of fixed medoids; they count towards n_clusters.
    candidates : the only other rows that may become medoids.
    sample : search on this many sampled rows, then label all (CLARA).
    size_min, size_max, balanced : as for KMeans. With the `demand` of `fit`, a cluster's size is
        the sum of its rows' demands, so size_max is a capacity.
    n_outliers : as for KMeans.
    n_init, max_iter, random_state, effort, standardize, verbose, device : as for KMeans.

    Attributes
    ----------
    medoid_indices_, labels_, cluster_centers_, inertia_, n_iter_, n_features_in_, feature_names_in_
    loads_ : each cluster's total demand, or without demands its row count.
    n_clusters_, silhouette_, categories_, decoded_centers_ : as for KMeans.
    node_names_ : of a graph with named nodes, in the order that labels and indices follow.
    """

    _function_name = "centrik_kmedoids"
    _objective = Objective.SUM

    medoid_indices_: NDArray[np.int64]
    inertia_: float
    loads_: NDArray[np.float64]

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        demand: ArrayLike | None = None,
        sites: ArrayLike | None = None,
    ) -> "KMedoids":
        """Clusters the rows of X. `demand` is what each row adds to its cluster's size.

        The medoids are rows of `sites` if it is given.
        """
        call = self._add_sites(self._prepare_fit(X, sample_weight), sites)
        call.options.set_demands(self._align_rows(call, demand, "demand"), call.row_count)
        return self._run_fit(call)

    def _resolve_init(self, call: FitCall) -> Any:
        init = super()._resolve_init(call)
        if isinstance(init, str):
            return self._list_first_rows(call) if init == "first" else _INIT_ALIASES.get(init, init)
        if np.ndim(init) <= 1 or has_site_centers(self.metric):
            return init
        options = Options()
        options.set_choices(metric=self.metric)
        options.set_encoding(call.data.encoding)
        if call.options.standardize and (frame := self._compute_frame(call)):
            options.set_frame(frame)
        rows = call.data.rows if call.sites is None else call.sites
        points = convert_rows(init, "init")
        if not isinstance(rows, SparseRows):
            result = compute_result("centrik_predict", self.device, [points, rows], options)
            return result.view_labels()
        distances = np.empty((len(rows), len(points)))  # as centers, the rows would become dense
        output = c_void_p(distances.ctypes.data)
        call_library("centrik_transform", self.device, [rows, points], options, output)
        return distances.argmin(axis=0)

    def _compute_frame(self, call: FitCall) -> Frame | None:
        """Returns the column scales that the fit will use, from a fit of one fixed medoid."""
        options = Options()
        options.k, options.max_iterations, options.standardize = 1, 0, True
        options.weights = call.options.weights
        options.set_choices(metric=self.metric)
        options.set_init([0])
        return compute_result(
            self._function_name, self.device, [call.data.rows], options
        ).copy_frame()

    def _list_first_rows(self, call: FitCall) -> NDArray[np.int64]:
        """Returns the first rows that are not in `keep`, as many as complete it to n_clusters."""
        kept_rows = np.atleast_1d(
            resolve_nodes([] if self.keep is None else self.keep, call.data.node_names, "keep")
        )
        rows = np.arange(min(call.options.k, max(call.row_count, call.column_count)))
        return np.setdiff1d(rows, kept_rows)[: call.options.k - len(kept_rows)]

    def _store_result(self, result: Result) -> None:
        self.medoid_indices_ = result.copy_center_rows()
        self.inertia_ = result.fields.objective
        self.loads_ = result.copy_loads()
