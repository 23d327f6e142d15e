"""k-means, k-medoids and k-center clustering on any OpenCL device."""

# Pickles name the classes' modules (_kmeans, _minibatch, _kmedoids, _kcenter, _options.Frame,
# _model_file.ModelSource, _data.encoding.Encoding) and the estimators' attributes, private ones
# included. Those names are a stored format: never rename them, and give each new attribute a
# class-level default.

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from ._abi import library as _library
from ._batch import KMeansBatchResult, kmeans_batch
from ._calls import ClusteringWarning
from ._devices import Device, devices
from ._model_file import load
from ._sampling import farthest_point_sampling
from ._scores import silhouette_score

__all__ = [
    "ClusteringWarning",
    "Device",
    "KCenter",
    "KMeans",
    "KMeansBatchResult",
    "KMedoids",
    "MiniBatchKMeans",
    "devices",
    "farthest_point_sampling",
    "kmeans_batch",
    "load",
    "silhouette_score",
]
__version__: str = _library.centrik_version().decode()

# These import scikit-learn, which takes about a second, so they are imported on first use.
_LAZY_MODULES = {
    "KCenter": "._kcenter",
    "KMeans": "._kmeans",
    "KMedoids": "._kmedoids",
    "MiniBatchKMeans": "._minibatch",
}

if TYPE_CHECKING:
    from ._kcenter import KCenter
    from ._kmeans import KMeans
    from ._kmedoids import KMedoids
    from ._minibatch import MiniBatchKMeans
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(_import_module(_LAZY_MODULES[name], __name__), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
