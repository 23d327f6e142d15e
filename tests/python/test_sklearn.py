"""The estimators work wherever scikit-learn's do."""

import numpy as np
import pandas
import pytest
from numpy.testing import assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from centrik import KCenter, KMeans, KMedoids, MiniBatchKMeans

EXPECTED_FAILURES = {
    f"check_sample_weight_equivalence_on_{layout}_data": "initial centers are sampled by row "
    "index, so repeating a row differs from weighting it; scikit-learn's KMeans fails it too"
    for layout in ("dense", "sparse")
}

pytestmark = [
    pytest.mark.parametrize("estimator_class", [KMeans, KMedoids, KCenter, MiniBatchKMeans]),
    pytest.mark.filterwarnings("ignore::centrik.ClusteringWarning"),
]


def test_check_estimator(estimator_class):
    results = estimator_checks.check_estimator(
        estimator_class(2), expected_failed_checks=EXPECTED_FAILURES, on_fail=None, on_skip=None
    )
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(r["status"] == "passed" for r in results) > 40


def test_cross_validation_splits_precomputed_rows_and_columns(estimator_class, blobs):
    if estimator_class in (KMeans, MiniBatchKMeans):
        with pytest.raises(ValueError, match="precomputed"):
            estimator_class(metric="precomputed").fit(pairwise_distances(blobs))
        return
    grid = {"n_clusters": [1, 3]}
    by_rows = GridSearchCV(estimator_class(effort="quick"), grid, cv=2).fit(blobs)
    by_costs = GridSearchCV(estimator_class(effort="quick", metric="precomputed"), grid, cv=2)
    by_costs.fit(pairwise_distances(blobs))
    assert by_costs.best_score_ == pytest.approx(by_rows.best_score_, 1e-4)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_data_frame_checks(estimator_class, check):
    """check_estimator does not run these."""
    check(estimator_class.__name__, estimator_class(2))


def test_pipeline(estimator_class, blobs):
    frame = pandas.DataFrame(blobs, range(300, 600), list("abcd"))
    pipeline = clone(
        make_pipeline(StandardScaler(), estimator_class(3)).set_output(transform="pandas")
    )
    labels = pipeline.fit_predict(frame)
    assert_array_equal(
        labels, estimator_class(3).fit_predict(StandardScaler().fit_transform(frame))
    )
    assert_array_equal(pipeline.predict(frame), labels)
    distances = pipeline.transform(frame)
    assert list(distances.columns) == list(pipeline.get_feature_names_out())
    assert distances.index.equals(frame.index)
    assert f"{estimator_class.__name__}(n_clusters=3)" in repr(pipeline)
    assert estimator_class.__name__ in pipeline._repr_html_()


def test_grid_search_in_two_processes(estimator_class, blobs):
    search = GridSearchCV(
        estimator_class(), {"n_clusters": [1, 3]}, cv=2, n_jobs=2, error_score="raise"
    )
    scores = search.fit(blobs).cv_results_["split0_test_score"]
    assert search.best_params_ == {"n_clusters": 3}
    assert scores[1] == estimator_class(3).fit(blobs[150:]).score(blobs[:150])


def test_pipeline_score_with_metadata_routing(estimator_class, blobs):
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), estimator_class(3)).fit(blobs)
        assert pipeline.score(blobs) == pipeline[-1].score(pipeline[0].transform(blobs))


def test_sample_weight_is_routed_only_if_requested(estimator_class, blobs):
    weights = np.arange(len(blobs)) % 3
    expected = estimator_class(3).fit(blobs, sample_weight=weights)
    with config_context(enable_metadata_routing=True):
        with pytest.raises(UnsetMetadataPassedError):
            make_pipeline(estimator_class(3)).fit(blobs, sample_weight=weights)
        model = estimator_class(3).set_fit_request(sample_weight="fit_weight")
        pipeline = clone(make_pipeline(model.set_score_request(sample_weight=True)))
        score = pipeline.fit(blobs, fit_weight=weights).score(blobs, sample_weight=weights)
    assert_array_equal(pipeline[-1].cluster_centers_, expected.cluster_centers_)
    assert score == expected.score(blobs, sample_weight=weights)
