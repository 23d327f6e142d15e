"""Mini-batch k-means."""

from ctypes import c_void_p

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import compute_result, create_result
from ._clusterer import FitCall
from ._data.arrays import convert_weights
from ._data.row_matching import align_series
from ._kmeans import MeansClusterer
from ._options import validate_integer
from ._parameters import MiniBatchParameters

_UPDATE_FUNCTION = "centrik_kmeans_update"


class MiniBatchKMeans(MiniBatchParameters, MeansClusterer):
    """`KMeans(algorithm="minibatch")`, with `partial_fit` for rows that come a batch at a time.

    Parameters
    ----------
    n_clusters, init, n_init, tol, random_state, metric, effort, compute_labels, standardize,
    categorical, verbose, device : as in `KMeans`. `partial_fit` takes the "euclidean" and "cosine"
        metrics, one n_clusters, and neither `standardize` nor `categorical`.
    max_iter : the maximum number of epochs of `fit`.
    batch_size, init_size, max_no_improvement, reassignment_ratio : accepted, so that code for
        scikit-learn runs, and ignored: they tune scikit-learn's method, and this one derives its
        schedule from the sizes.

    Attributes
    ----------
    Those of `KMeans`. After `partial_fit`, `labels_` and `inertia_` are those of its batch.
    """

    _center_weights: NDArray[np.float64] = np.zeros(0)  # the weight of the rows behind each center

    def fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> "MiniBatchKMeans":
        """Clusters the rows of X, and discards any earlier fit. `y` is ignored."""
        call = self._prepare_fit(X, sample_weight)
        self._run_fit(call)
        weights = convert_weights(1 if sample_weight is None else sample_weight, call.row_count)
        self._center_weights = np.full(self.n_clusters_, weights.sum() / self.n_clusters_)
        return self

    def partial_fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> "MiniBatchKMeans":
        """Updates the centers with one batch. The first needs `n_clusters` rows, unless `init` is a
        table of centers. `y` is ignored."""
        if self.standardize or self._is_standardized:
            raise ValueError(
                "partial_fit does not support standardize=True, which needs all rows; scale the "
                "batches with scikit-learn's StandardScaler"
            )
        if self.categorical is not None:
            raise ValueError(
                "partial_fit does not support categorical, whose categories depend on all rows; "
                "encode the batches with scikit-learn's OneHotEncoder"
            )
        if not self.__sklearn_is_fitted__():
            return self._fit_first_batch(self._prepare_fit(X, sample_weight))
        (rows, centers), row_count, _ = self._prepare_prediction(X)
        options = self._build_options()
        options.k, options.last_k = len(centers), 0
        options.set_choices(metric=self._fitted_metric)
        options.set_init(np.asarray(centers))
        weights = align_series(sample_weight, X, self._fitted_metric, row_count, "sample_weight")
        options.set_weights(weights, row_count)
        has_weights = len(self._center_weights) == len(centers)  # not if centers were assigned
        center_weights = self._center_weights.copy() if has_weights else np.zeros(len(centers))
        pointer = c_void_p(center_weights.ctypes.data)
        self._store_fit(
            compute_result(_UPDATE_FUNCTION, self.device, [rows], options, pointer), rows
        )
        self._center_weights = center_weights
        return self

    def _fit_first_batch(self, call: FitCall) -> "MiniBatchKMeans":
        center_weights = np.zeros(validate_integer(self.n_clusters, "n_clusters", bits=25))
        pointer = c_void_p(center_weights.ctypes.data)
        call.options.set_init(self._resolve_init(call))
        rows = call.data.rows
        self._finish_fit(
            call, create_result(_UPDATE_FUNCTION, self.device, [rows], call.options, pointer)
        )
        self._center_weights = center_weights
        return self
