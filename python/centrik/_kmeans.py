"""k-means."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._abi import Objective
from ._calls import Result, warn_caller
from ._clusterer import Clusterer, FitCall
from ._data.arrays import convert_rows
from ._data.data_frames import is_data_frame
from ._data.element_types import widen_to_floats
from ._data.sparse import SparseRows
from ._parameters import KMeansParameters, MeansParameters


class MeansClusterer(MeansParameters, Clusterer):
    """What KMeans and MiniBatchKMeans share: scikit-learn's conventions for `init` and `n_init`."""

    _function_name = "centrik_kmeans"
    _objective = Objective.SQUARES

    inertia_: float | None

    def _solve(self, call: FitCall) -> Result:
        options = call.options
        if options.k > call.row_count > 0:
            raise ValueError(f"n_samples={call.row_count} should be >= n_clusters={options.k}")
        restart_count = options.restarts
        if isinstance(self.init, str) or restart_count <= 1:
            return super()._solve(call)
        if not callable(self.init):
            warn_caller(
                "Explicit initial center position passed: performing only one init in "
                f"{type(self).__name__} instead of n_init={restart_count}",
                RuntimeWarning,
            )
            return super()._solve(call)
        if options.centers_only:
            raise ValueError(
                "a callable init with n_init > 1 compares objectives, which compute_labels=False "
                "skips"
            )
        solve = super()._solve
        results = (solve(call._replace(restart_index=index)) for index in range(restart_count))
        return min(results, key=lambda result: result.fields.objective)

    def _resolve_init(self, call: FitCall) -> Any:
        if isinstance(self.init, str):
            return self.init
        k = call.options.k
        init = self._align_columns(
            call, self._call_init(call) if callable(self.init) else self.init
        )
        if np.ndim(init) <= 1 and not is_data_frame(init):
            return init
        centers = convert_rows(init, "init")
        if centers.shape != (k, call.column_count):
            expected = (
                f"clusters {k}"
                if len(centers) != k
                else f"features of the data {call.column_count}"
            )
            raise ValueError(
                f"The shape of the initial centers {centers.shape} does not match the number of "
                f"{expected}"
            )
        return centers

    def _call_init(self, call: FitCall) -> Any:
        """Returns what a callable `init` returns for this restart."""
        seed = np.random.SeedSequence([call.options.seed, call.restart_index])
        generator = np.random.RandomState(np.random.MT19937(seed))
        rows = call.data.rows
        table = call.table.tocsr() if isinstance(rows, SparseRows) else widen_to_floats(rows)
        return self.init(table, call.options.k, random_state=generator)

    def _store_result(self, result: Result) -> None:
        self.inertia_ = result.fields.objective if result.fields.labels else None


class KMeans(KMeansParameters, MeansClusterer):
    """Finds centers that minimize the sum of squared distances.

    Parameters
    ----------
    n_clusters : the number of centers; fewer are found if X has fewer distinct rows. A range,
        such as range(2, 9), selects the number with the best silhouette.
    init : "k-means++", "parallel", "random", "round-robin", "farthest", a table of centers, row
        indices, or a function (X, n_clusters, random_state) that returns centers.
        "auto" is k-means++, or mini-batch training at a large k.
    n_init : the number of initializations.
    max_iter : the maximum number of center updates in one local search, or of mini-batch epochs.
    tol : scikit-learn's tolerance; 0 runs until no label changes. None also stops when an
        iteration lowers the objective by less than 1e-5 of its value.
    random_state : a seed, a NumPy generator, or None for NumPy's global one.
    metric : "euclidean"; "cosine" for spherical k-means; or "haversine" for the same on latitudes
        and longitudes, with centers in degrees and `inertia_` in km² of squared chords.
    algorithm : "lloyd" or "minibatch". "auto" uses mini-batches at a large k; "elkan" is "auto".
    effort : "quick", "normal" or "thorough". "auto" is quick if initial centers, an algorithm or
        a sample are given, and normal otherwise.
    sample : search on this many sampled rows, then label all.
    size_min, size_max : hard bounds on each cluster's row count. `labels_` then need not be the
        nearest centers, which `predict` still returns.
    balanced : the row counts differ by at most one.
    n_outliers : this many rows, or under 1 this fraction of them, cost nothing and get label -1.
        `predict` and `score` trim no rows.
    compute_labels : False skips the last labelling, and leaves `labels_` and `inertia_` None.
    standardize : measure distances on columns of mean 0 and deviation 1. The centers stay in the
        units of X.
    categorical : the columns that are categories: labels, indices or a mask. Each is one-hot
        encoded, and so has several columns in `cluster_centers_`.
    verbose : non-zero shows the progress of a fit on stderr.
    copy_x : has no effect, as X is never modified.
    device : "auto", "gpu", "cpu", an index or part of a name. None uses CENTRIK_DEVICE.

    Attributes
    ----------
    labels_, cluster_centers_, inertia_, n_iter_, n_features_in_, feature_names_in_
    n_clusters_ : the number of centers.
    categories_ : for each column, the names of its categories, or None if it is numeric.
    decoded_centers_ : the centers in the columns of X, with each category by name.
    silhouette_ : that of the selected number, if n_clusters is a range.
    """

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None, **kwargs: Any
    ) -> NDArray[np.int32]:
        """Returns the labels of `fit`, which it computes even with compute_labels=False."""
        if self.compute_labels:
            return super().fit_predict(X, y, sample_weight, **kwargs)
        call = self._prepare_fit(X, sample_weight, **kwargs)
        call.options.centers_only = False
        return np.asarray(self._run_fit(call).labels_)

    def _store_result(self, result: Result) -> None:
        super()._store_result(result)
        # scikit-learn also counts the iteration that detects convergence.
        if result.fields.converged and self.algorithm != "minibatch" and not self._is_init_final():
            self.n_iter_ = min(self.n_iter_ + 1, self.max_iter)

    def _is_init_final(self) -> bool:
        """Whether the first iteration moved none of the given centers, which is convergence too."""
        if self.n_iter_ != 1 or not isinstance(self.init, (np.ndarray, list)):
            return False
        init = np.asarray(self.init)
        if init.dtype.kind not in "biuf":
            return False
        init = init.astype(self.cluster_centers_.dtype)
        initial_centers = {row.tobytes() for row in init} if init.ndim == 2 else set()
        return all(row.tobytes() in initial_centers for row in self.cluster_centers_)
