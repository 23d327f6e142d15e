/* Spherical k-means under the haversine metric. */
#include "support.h"

#include <math.h>

#define EARTH_RADIUS_KM 6371.0088

enum { ROW_COUNT = 90, K = 3 };

static centrik_options make_haversine_options(int64_t k) {
  centrik_options options = make_options(k);
  options.metric = CENTRIK_METRIC_HAVERSINE;
  options.effort = CENTRIK_EFFORT_QUICK;
  options.tolerance = 0;
  return options;
}

static void convert_to_vector(centrik_matrix locations, int64_t row, double vector[3]) {
  double latitude = get_value(locations, row, 0) * M_PI / 180;
  double longitude = get_value(locations, row, 1) * M_PI / 180;
  vector[0] = cos(latitude) * cos(longitude);
  vector[1] = cos(latitude) * sin(longitude);
  vector[2] = sin(latitude);
}

static double compute_squared_chord(const double a[3], const double b[3]) {
  return pow(a[0] - b[0], 2) + pow(a[1] - b[1], 2) + pow(a[2] - b[2], 2);
}

/* Groups across the date line, around the north pole, and in the south. */
static centrik_matrix generate_locations(uint64_t seed) {
  random_stream random = random_branch(seed, 0);
  double *values = allocate_test_memory(ROW_COUNT, 2 * sizeof *values);
  for (int64_t row = 0; row < ROW_COUNT; row++) {
    double u = random_uniform(&random), v = random_uniform(&random);
    const double groups[K][2] = {{40 * u - 20, remainder(160 + 40 * v, 360)},
                                 {70 + 20 * u, 360 * v - 180},
                                 {-60 + 40 * u, -50 * v}};
    values[2 * row] = groups[row % K][0];
    values[2 * row + 1] = groups[row % K][1];
  }
  return wrap_doubles(values, ROW_COUNT, 2);
}

/* Each center must be the normalized weighted sum of its rows' unit vectors. */
static void assert_matches_reference(centrik_matrix rows, const double *weights,
                                     const centrik_result *result) {
  centrik_matrix centers = wrap_doubles(result->centers, K, 2);
  double sums[K][3] = {{0}}, objective = 0, center[3], vector[3];
  for (int64_t row = 0; row < rows.rows; row++) {
    convert_to_vector(rows, row, vector);
    convert_to_vector(centers, result->labels[row], center);
    double squared_chord = compute_squared_chord(vector, center);
    objective += weights[row] * squared_chord * EARTH_RADIUS_KM * EARTH_RADIUS_KM;
    for (int j = 0; j < 3; j++) sums[result->labels[row]][j] += weights[row] * vector[j];
    for (int other = 0; other < K; other++) {
      convert_to_vector(centers, other, center);
      assert_true(squared_chord <= compute_squared_chord(vector, center) + 1e-6);
    }
  }
  assert_close(result->objective, objective, 1e-5);
  for (int cluster = 0; cluster < K; cluster++) {
    double norm = sqrt(compute_squared_chord(sums[cluster], (double[3]){0}));
    for (int j = 0; j < 3; j++) sums[cluster][j] /= norm;
    convert_to_vector(centers, cluster, center);
    assert_true(sqrt(compute_squared_chord(sums[cluster], center)) < 1e-6);
  }
}

static void test_centers_are_spherical_means_and_give_the_same_labels(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 8; seed++) {
    centrik_matrix rows = generate_locations(seed);
    if (seed % 2) rows = convert_to_floats(rows);
    centrik_options options = make_haversine_options(K);
    options.weights = generate_weights(ROW_COUNT, seed);
    options.seed = seed;
    const centrik_result *result = run_kmeans(rows, options);
    assert_int_equal(result->columns, 2);
    assert_matches_reference(rows, options.weights, result);
    if (seed == 0) {
      assert_same_result(result,
                         run_fit(get_context("kernels=gpu"), centrik_kmeans, rows, options));
    }

    centrik_matrix centers = wrap_doubles(result->centers, K, 2);
    options.frame = &result->frame;
    const centrik_result *predicted =
        run_predict(rows, seed % 2 ? convert_to_floats(centers) : centers, options);
    assert_memory_equal(predicted->labels, result->labels, ROW_COUNT * sizeof *result->labels);
    assert_true(predicted->objective == result->objective);
  }
}

static void test_center_of_equal_rows_is_that_row(void **state) {
  (void)state;
  const double values[] = {51.5074, -0.1278, -33.9, 200.1, 51.5074, -0.1278, -33.9, 200.1};
  const centrik_result *result = run_kmeans(wrap_doubles(values, 4, 2), make_haversine_options(3));
  assert_int_equal(result->k, 2);
  assert_true(result->objective == 0);
  for (int64_t row = 0; row < 4; row++) {
    assert_memory_equal(result->centers + 2 * (int64_t)result->labels[row], values + 2 * row,
                        2 * sizeof *values);
  }
}

static void test_antipodes_have_a_center_on_the_sphere(void **state) {
  (void)state;
  const double values[] = {0, 0, 0, 180};
  const centrik_result *result = run_kmeans(wrap_doubles(values, 2, 2), make_haversine_options(1));
  assert_close(result->objective, 4 * EARTH_RADIUS_KM * EARTH_RADIUS_KM, 1e-6);
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_centers_are_spherical_means_and_give_the_same_labels),
      cmocka_unit_test(test_center_of_equal_rows_is_that_row),
      cmocka_unit_test(test_antipodes_have_a_center_on_the_sphere),
  };
  return run_library_tests(tests);
}
