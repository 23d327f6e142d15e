"""pandas, Polars and Arrow data frames are validated alike, and their columns matched by name."""

import datetime
import decimal
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from centrik import (
    ClusteringWarning,
    KCenter,
    KMeans,
    KMedoids,
    farthest_point_sampling,
    silhouette_score,
)

pandas = pytest.importorskip("pandas")

# London, Paris, New York and Boston.
LATITUDES = [51.5074, 48.8566, 40.7128, 42.3601]
LONGITUDES = [-0.1278, 2.3522, -74.0060, -71.0589]
COORDINATES = np.column_stack([LATITUDES, LONGITUDES])
LONDON_TO_PARIS_KM = 343.56

# Five items on a line. The best single medoid is item 2, with a total of 12.
POSITIONS = np.array([0.0, 1, 2, 3, 10])
COSTS = np.abs(POSITIONS[:, None] - POSITIONS)
PERMUTATION = [3, 0, 4, 1, 2]


@pytest.fixture(
    params=["pandas.DataFrame", "polars.DataFrame", "pyarrow.table", "pyarrow.record_batch"]
)
def create_frame(request):
    """A function from a dictionary of columns to a data frame."""
    module_name, function_name = request.param.split(".")
    return getattr(pytest.importorskip(module_name), function_name)


def test_frame_gives_the_labels_of_its_array(create_frame, blobs):
    model = KMeans(3).fit(create_frame(dict(zip("abcd", blobs.T, strict=True))))
    assert list(model.feature_names_in_) == list("abcd")
    assert_array_equal(model.labels_, KMeans(3).fit(blobs).labels_)


def test_mixed_column_types_are_not_rounded(create_frame):
    columns = {"x": 2**40 + np.array([0, 1, 10, 11]), "y": np.zeros(4, np.float32), "z": [True] * 4}
    assert KMeans(2).fit(create_frame(columns)).inertia_ == 1


def test_predict_rejects_reordered_columns(create_frame):
    x, y = [0.0, 1, 10, 11], [5.0, 5, 0, 0]
    model = KMeans(2).fit(create_frame({"x": x, "y": y}))
    for method in model.predict, model.transform, model.score:
        with pytest.raises(ValueError, match=r"\['y', 'x'\].*\['x', 'y'\]"):
            method(create_frame({"y": y, "x": x}))


@pytest.mark.parametrize(
    "value",
    [
        datetime.date(2024, 1, 2),
        datetime.datetime(2024, 1, 2, 3),
        datetime.time(3),
        datetime.timedelta(days=1),
        "12",
        {"y": 1.0},
    ],
    ids=lambda value: type(value).__name__,
)
def test_non_numeric_column_is_rejected_by_name(create_frame, value):
    with pytest.raises(ValueError, match=r"not numeric: \['other'\]"):
        KMeans(1).fit(create_frame({"x": [1.0, 2.0], "other": [value, value]}))


def test_arrow_categories_are_rejected_and_decimals_are_read():
    pyarrow = pytest.importorskip("pyarrow")
    with pytest.raises(ValueError, match=r"not numeric: \['code'\]"):
        KMeans(1).fit(pyarrow.table({"code": pyarrow.array([7, 9]).dictionary_encode()}))
    prices = pyarrow.table({"price": [decimal.Decimal("1.5"), decimal.Decimal("2.5")]})
    assert KMeans(1).fit(prices).cluster_centers_.tolist() == [[2]]


def test_stored_pandas_index_is_not_a_feature():
    pyarrow, polars = pytest.importorskip("pyarrow"), pytest.importorskip("polars")
    table = pyarrow.Table.from_pandas(pandas.DataFrame({"x": [1.0, 2, 6]}, index=[70, 3, 9]))
    for frame in table, table.to_reader(), polars.from_arrow(table):
        assert KMeans(1).fit(frame).cluster_centers_.tolist() == [[3]]


def test_number_objects_are_read():
    frame = pandas.DataFrame({"price": map(decimal.Decimal, "123"), "paid": [True, None, False]})
    assert KMeans(1).fit(frame.dropna()).cluster_centers_.tolist() == [[2, 0.5]]
    with pytest.raises(ValueError, match=r"row 1\b.*column 1\b"):
        KMeans(1).fit(frame)


def test_null_error_names_row_and_column(create_frame):
    with pytest.raises(ValueError, match=r"row 2\b.*column 1\b"):
        KMeans(1).fit(create_frame({"x": [1, 2, 3], "y": [1, 2, None]}))


def test_initial_centers_are_matched_by_name(create_frame):
    init = create_frame({"y": [5.0, 0], "x": [0.0, 10]})
    model = KMeans(2, init=init, max_iter=0).fit(create_frame({"x": [0.0, 10], "y": [5.0, 0]}))
    assert model.cluster_centers_.tolist() == [[0, 5], [10, 0]]


@pytest.mark.parametrize(
    ("longitude", "latitude"),
    [("lon", "lat"), ("Longitude", "LATITUDE"), ("pickup_lng", "pickupLat"), ("long deg", "lat1")],
)
def test_haversine_matches_coordinates_by_name(create_frame, longitude, latitude):
    frame = create_frame({longitude: LONGITUDES, latitude: LATITUDES})
    model = KCenter(2, metric="haversine").fit(frame)
    assert model.radius_ == pytest.approx(LONDON_TO_PARIS_KM, abs=0.01)
    assert list(model.feature_names_in_) == [latitude, longitude]
    assert_allclose(model.cluster_centers_, COORDINATES[model.center_indices_])
    for table in frame, create_frame({latitude: LATITUDES, longitude: LONGITUDES}):
        assert_array_equal(model.predict(table), model.labels_)
        assert model.score(table) == pytest.approx(-LONDON_TO_PARIS_KM, abs=0.01)


def test_haversine_ignores_other_columns(create_frame):
    columns = {"name": list("abcd"), "lon": LONGITUDES, "flat": [1, 2, 3, 4], "lat": LATITUDES}
    frame, labels = create_frame(columns | {"long_name": list("abcd")}), [0, 0, 1, 1]
    expected = silhouette_score(COORDINATES, labels, metric="haversine")
    assert silhouette_score(frame, labels, metric="haversine") == expected
    model = KMedoids(2, metric="haversine").fit(COORDINATES)
    assert_array_equal(model.transform(frame), model.transform(COORDINATES))


def test_haversine_without_coordinate_names_reads_latitude_first(create_frame):
    model = KCenter(2, metric="haversine").fit(create_frame({"a": LATITUDES, "b": LONGITUDES}))
    assert model.radius_ == pytest.approx(LONDON_TO_PARIS_KM, abs=0.01)


def test_array_after_a_reordered_fit_warns():
    frame = pandas.DataFrame({"lon": LONGITUDES, "lat": LATITUDES})
    model = pickle.loads(pickle.dumps(KCenter(2, metric="haversine").fit(frame)))
    with pytest.warns(ClusteringWarning, match=r"\['lat', 'lon'\]"):
        assert_array_equal(model.predict(COORDINATES), model.labels_)


def test_kmeans_under_haversine_is_spherical():
    frame = pandas.DataFrame({"lon": [179.9, -179.9, 0, 0.2], "lat": [0.0] * 4})
    model = KMeans(2, metric="haversine", init=frame.iloc[[0, 2]]).fit(frame)
    assert_allclose(np.abs(model.cluster_centers_), [[0, 180], [0, 0.1]], atol=1e-5)
    assert model.inertia_ == pytest.approx(4 * 11.119508**2, 1e-4)
    assert model.predict(frame).tolist() == model.labels_.tolist() == [0, 0, 1, 1]
    assert model.score(frame) == -model.inertia_


@pytest.mark.parametrize(
    "names", [("km", "from", "to"), ("length", "source", "target"), ("weight", "u", "v")]
)
def test_edge_columns_are_matched_by_name(create_frame, names):
    frame = create_frame(dict(zip(names, ([7, 9, 5], [0, 1, 2], [1, 2, 3]), strict=True)))
    model = KMedoids(1, metric="graph").fit(frame)
    assert (len(model.labels_), model.inertia_) == (4, 30)


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (list("abcde"), list("abcde")),
        ([10, 20, 30, 40, 50], [10, 20, 30, 40, 50]),
        ([10, 20, 30, 40, 50], ["10", "20", "30", "40", "50"]),
        (range(5), range(5)),
    ],
)
def test_precomputed_columns_are_matched_to_the_index(index, columns):
    ordered = pandas.DataFrame(COSTS, index, columns)
    frame = ordered.iloc[:, PERMUTATION]
    model = KMedoids(1, metric="precomputed").fit(frame)
    assert (model.medoid_indices_.tolist(), model.inertia_) == ([2], 12)
    for table in frame, ordered, frame.iloc[:2, ::-1]:
        assert_allclose(model.transform(table)[:, 0], COSTS[: len(table), 2])
    assert farthest_point_sampling(frame, 3, metric="precomputed").tolist() == [0, 4, 3]
    labels = [0, 0, 1, 1, 1]
    expected = silhouette_score(COSTS, labels, metric="precomputed")
    assert silhouette_score(frame, labels, metric="precomputed") == expected


def test_precomputed_text_column_names_the_rows(create_frame):
    columns = {"abcde"[site]: COSTS[:, site] for site in PERMUTATION}
    frame = create_frame({"name": list("abcde")} | columns)
    model = KMedoids(1, metric="precomputed").fit(frame)
    assert (model.medoid_indices_.tolist(), model.inertia_) == ([2], 12)
    assert model.score(frame) == model.score(create_frame(columns)) == -12


@pytest.mark.parametrize(
    ("index", "columns"),
    [(None, PERMUTATION), (list("aabcd"), list("aabcd")), (list("abcde"), list("edcbz"))],
    ids=["default index", "identical with duplicates", "different items"],
)
def test_precomputed_columns_keep_their_order_without_a_permutation(index, columns):
    model = KMedoids(1, metric="precomputed").fit(pandas.DataFrame(COSTS, index, columns))
    assert (model.medoid_indices_.tolist(), model.inertia_) == ([2], 12)


def test_precomputed_rejects_numeric_keys_as_costs(create_frame):
    model = KMedoids(1, metric="precomputed")
    with pytest.raises(ValueError, match="'zone' of X seems to name the rows"):
        model.fit(create_frame({"zone": [1, 2, 3], "north": [10, 12, 45], "south": [40, 38, 11]}))
    pairs = {"origin": [1, 1, 2, 2], "destination": [1, 2, 1, 2], "cost": [0, 1, 1, 0]}
    with pytest.raises(ValueError, match="long table of costs"):
        model.fit(create_frame(pairs))


def test_precomputed_rejects_reordered_duplicate_names():
    with pytest.raises(ValueError, match="'a' is repeated"):
        KMedoids(1, metric="precomputed").fit(pandas.DataFrame(COSTS, list("aabcd"), list("abacd")))


def test_series_are_matched_to_rows_by_index():
    frame = pandas.DataFrame({"x": [0.0, 1, 10, 11]}, list("ABCD"))
    weights = pandas.Series([1000, 1, 1, 1], list("DCBA"))
    model = KMedoids(1).fit(frame, sample_weight=weights)
    assert (model.medoid_indices_.tolist(), model.score(frame, sample_weight=weights)) == ([3], -22)
    labels = pandas.Series([0, 1, 0, 1], list("ACBD"))
    assert silhouette_score(frame, labels) == silhouette_score(frame, [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("row_index", "weight_index", "expected_medoid"),
    [
        (list("AABB"), list("AABB"), 0),
        (list("ABCD"), None, 0),
        ([0, 2, 5, 7], None, 0),
        ([3, 2, 1, 0], None, 3),
        (None, [3.0, 2.0, 1.0, 0.0], 3),
    ],
)
def test_weights_match_by_position_only_without_a_permutation(
    row_index, weight_index, expected_medoid
):
    frame = pandas.DataFrame({"x": [0.0, 1, 10, 11]}, row_index)
    model = KMedoids(1).fit(frame, sample_weight=pandas.Series([1000, 1, 1, 1], weight_index))
    assert model.medoid_indices_.tolist() == [expected_medoid]


@pytest.mark.parametrize(
    ("keys", "expected_message"),
    [
        ("BAZ", "no value for the row 'C'"),
        ("CBAZ", "unknown row 'Z'"),
        ("CBAA", "repeated key 'A'"),
    ],
)
def test_weights_with_other_keys_are_rejected(keys, expected_message):
    frame = pandas.DataFrame({"x": [0.0, 1, 10]}, list("ABC"))
    with pytest.raises(ValueError, match=expected_message):
        KMedoids(1).fit(frame, sample_weight=pandas.Series(1.0, list(keys)))


def test_weights_are_matched_to_nodes_and_to_named_rows(create_frame):
    weights = pandas.Series([1000, 1, 1], [2, 1, 0])
    model = KMedoids(1, metric="graph").fit([[0, 1, 1], [1, 2, 1]], sample_weight=weights)
    assert model.medoid_indices_.tolist() == [2]
    frame = create_frame({"name": list("abc")} | dict(zip("abc", COSTS[:3, :3], strict=True)))
    model = KMedoids(1, metric="precomputed").fit(
        frame, sample_weight=weights.set_axis(list("cba"))
    )
    assert model.medoid_indices_.tolist() == [2]
