"""What KMedoids and KCenter share: their centers are rows, sites or nodes."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import Result
from ._clusterer import Clusterer, FitCall
from ._data.arrays import convert_rows
from ._data.element_types import select_float_type, widen_to_floats
from ._data.named_nodes import resolve_nodes
from ._parameters import RowCenterParameters

_Self = TypeVar("_Self", bound="RowCenterClusterer")


class RowCenterClusterer(RowCenterParameters, Clusterer):
    node_names_: NDArray[np.object_]

    def fit(
        self: _Self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        sites: ArrayLike | None = None,
    ) -> _Self:
        """Clusters the rows of X. The centers are rows of `sites` if it is given."""
        return self._run_fit(self._add_sites(self._prepare_fit(X, sample_weight), sites))

    def _prepare_fit(self, X: ArrayLike, weights: ArrayLike | None) -> FitCall:
        call = super()._prepare_fit(X, weights)
        names = call.data.node_names
        call.options.set_center_constraints(
            resolve_nodes(self.keep, names, "keep"),
            resolve_nodes(self.candidates, names, "candidates"),
        )
        return call

    def _add_sites(self, call: FitCall, sites: ArrayLike | None) -> FitCall:
        """Gives the sites the precision of X, which `cluster_centers_` has."""
        if sites is None:
            return call
        rows = widen_to_floats(convert_rows(self._align_columns(call, sites, "sites"), "sites"))
        rows = rows.astype(select_float_type(call.data.rows.dtype), copy=False)
        call.options.set_sites(rows)
        return call._replace(sites=rows)

    def _resolve_init(self, call: FitCall) -> Any:
        init = super()._resolve_init(call)
        return init if isinstance(init, str) else resolve_nodes(init, call.data.node_names, "init")

    def _finish_fit(self: _Self, call: FitCall, result: Result) -> _Self:
        super()._finish_fit(call, result)
        self.__dict__.pop("node_names_", None)
        if call.data.node_names:
            self.node_names_ = np.array(call.data.node_names, dtype=object)
        return self
