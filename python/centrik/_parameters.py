"""The parameters of each problem, and their conversion to options. No scikit-learn is imported.

A new parameter is a field here and a line in `_build_options`. The field's default also serves the
pickles that lack it. The estimators inherit these classes, and their docstrings describe them.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import ArrayLike

from ._options import Options, derive_seed, validate_integer, validate_non_negative

_DEFAULT_CLUSTER_COUNT = 8

# The `method` values of scikit-learn-extra and python-kmedoids, and the equivalent algorithms.
_ALGORITHM_BY_METHOD = {
    "alternate": "alternate",
    "fasterpam": "eager",
    "fastpam1": "pam",
    "pam": "pam",
}
_SILHOUETTE_METHODS = "dynmsc", "fastermsc", "fastmsc", "pammedsil", "pamsil"


@dataclass(eq=False, repr=False)
class Parameters:
    """Those of every estimator. The caller sets `init` in the options, as it may depend on X."""

    n_clusters: int | range | None = _DEFAULT_CLUSTER_COUNT
    _: KW_ONLY
    init: Any = "auto"
    n_init: int | str = "auto"
    max_iter: int = 300
    random_state: Any = 0
    metric: str = "euclidean"
    effort: str = "auto"
    standardize: bool = False
    categorical: Any = None  # the caller applies it to X
    verbose: int = 0
    device: str | int | None = None

    def _build_options(self) -> Options:
        options = Options()
        if self.n_clusters is not None:
            options.set_cluster_count(self.n_clusters)
        options.max_iterations = validate_integer(self.max_iter, "max_iter")
        options.seed = derive_seed(self.random_state)
        if self.n_init != "auto":
            options.restarts = validate_integer(self.n_init, "n_init")
        options.set_choices(metric=self.metric, effort=self.effort)
        options.standardize = bool(self.standardize)
        options.shows_progress = bool(self.verbose)
        return options


@dataclass(eq=False, repr=False, kw_only=True)
class MeansParameters(Parameters):
    """Those that KMeans and MiniBatchKMeans share."""

    tol: float | None = None
    compute_labels: bool = True

    def _build_options(self) -> Options:
        options = super()._build_options()
        if self.tol is not None:
            options.tolerance = validate_non_negative(self.tol, "tol")
        options.centers_only = not self.compute_labels
        return options


@dataclass(eq=False, repr=False, kw_only=True)
class SizeParameters(Parameters):
    """Those that KMeans and KMedoids share."""

    size_min: float | None = None
    size_max: float | None = None
    balanced: bool = False

    def _build_options(self) -> Options:
        options = super()._build_options()
        options.set_size_bounds(self.size_min, self.size_max)
        options.balanced = bool(self.balanced)
        return options


@dataclass(eq=False, repr=False, kw_only=True)
class KMeansParameters(SizeParameters, MeansParameters):
    algorithm: str = "auto"
    sample: int | None = None
    n_outliers: float | None = None
    copy_x: bool = True  # X is never modified, which satisfies either value

    def _build_options(self) -> Options:
        options = super()._build_options()
        # In scikit-learn, "elkan" changes only the speed. The library selects its own pruning.
        options.set_choices(algorithm="auto" if self.algorithm == "elkan" else self.algorithm)
        options.set_sample_size(self.sample)
        options.set_outlier_count(self.n_outliers)
        return options


@dataclass(eq=False, repr=False, kw_only=True)
class MiniBatchParameters(MeansParameters):
    max_iter: int = 100
    batch_size: int | None = None
    init_size: int | None = None
    max_no_improvement: int | None = None
    reassignment_ratio: float | None = None

    def _build_options(self) -> Options:
        options = super()._build_options()
        options.set_choices(algorithm="minibatch")
        return options


@dataclass(eq=False, repr=False, kw_only=True)
class RowCenterParameters(Parameters):
    """Those that KMedoids and KCenter share. The caller sets `keep` and `candidates`."""

    algorithm: str = "auto"
    keep: ArrayLike | None = None
    candidates: ArrayLike | None = None
    n_outliers: float | None = None
    directed: bool = False

    def _build_options(self) -> Options:
        options = super()._build_options()
        options.set_choices(algorithm=self.algorithm)
        options.set_outlier_count(self.n_outliers)
        options.directed = bool(self.directed)
        return options


@dataclass(eq=False, repr=False, kw_only=True)
class KMedoidsParameters(SizeParameters, RowCenterParameters):
    method: str | None = None
    sample: int | None = None

    def _build_options(self) -> Options:
        options = super()._build_options()
        if self.method is not None:
            options.set_choices(algorithm=_convert_method(self.method, self.algorithm))
        options.set_sample_size(self.sample)
        return options


@dataclass(eq=False, repr=False)
class KCenterParameters(RowCenterParameters):
    n_clusters: int | range | None = None
    _: KW_ONLY
    radius: float | None = None

    def _build_options(self) -> Options:
        options = super()._build_options()
        if self.radius is not None:
            options.radius = validate_non_negative(self.radius, "radius")
        elif self.n_clusters is None:
            options.k = _DEFAULT_CLUSTER_COUNT
        return options


def _convert_method(method: str, algorithm: str) -> str:
    """Returns the algorithm that `method` names. `algorithm` must be the same one, or "auto"."""
    if method not in _ALGORITHM_BY_METHOD:
        message = f"method must be one of {list(_ALGORITHM_BY_METHOD)}, got {method!r}"
        if method in _SILHOUETTE_METHODS:
            message += (
                ", which maximizes a silhouette. KMedoids minimizes the sum of distances; "
                "n_clusters=range(2, 9) selects k by the silhouette"
            )
        raise ValueError(message)
    if algorithm not in ("auto", _ALGORITHM_BY_METHOD[method]):
        raise ValueError(f"method={method!r} conflicts with algorithm={algorithm!r}")
    return _ALGORITHM_BY_METHOD[method]
