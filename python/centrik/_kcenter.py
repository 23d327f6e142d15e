"""k-center."""

from math import isnan

import numpy as np
from numpy.typing import NDArray

from ._abi import Objective
from ._calls import Result
from ._parameters import KCenterParameters
from ._row_centers import RowCenterClusterer


class KCenter(KCenterParameters, RowCenterClusterer):
    """Selects rows as centers to minimize the maximum distance from a row to its center.

    Parameters
    ----------
    n_clusters : the number of centers; 8 if neither it nor `radius` is given.
    radius : instead of n_clusters, add centers until every row is within this distance of one.
    init : "auto" or "farthest" (from row 0), "random", or the row indices of a selection to extend.
    algorithm : "greedy", "extreme" or "stream".
    metric, categorical, keep, candidates, n_outliers, directed : as for KMedoids.
    n_init, max_iter, random_state, effort, standardize, verbose, device : as for KMeans.

    Attributes
    ----------
    center_indices_, labels_, cluster_centers_, n_iter_, n_features_in_, feature_names_in_
    n_clusters_, silhouette_, categories_, decoded_centers_ : as for KMeans.
    node_names_ : as for KMedoids.
    radius_ : the largest distance from a row of positive weight to its center.
    lower_bound_ : no allowed centers have a smaller radius; None where nothing is proven.
    """

    _function_name = "centrik_kcenter"
    _objective = Objective.LARGEST

    center_indices_: NDArray[np.int64]
    radius_: float
    lower_bound_: float | None

    def _store_result(self, result: Result) -> None:
        bound = result.fields.lower_bound
        self.center_indices_ = result.copy_center_rows()
        self.n_iter_ = 1 + result.fields.iterations  # the initial selection is iteration 1
        self.radius_ = result.fields.objective
        self.lower_bound_ = None if isnan(bound) else bound
