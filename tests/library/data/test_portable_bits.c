/* Results that must not depend on the device's handling of subnormals, or on the host's libm. */
#include "support.h"

#include "checkpoint/digest.h"
#include "data/metric/host_distance.h"

#include <float.h>

enum { ROWS = 120, COLUMNS = 4, K = 6 };

/* Like a saturated softmax: one value of 1 in each row, and the rest near `magnitude`. */
static centrik_matrix generate_softmax_rows(double magnitude) {
  double *values = allocate_test_memory((int64_t)ROWS * COLUMNS, sizeof *values);
  random_stream random = random_branch(1, 2);
  for (int i = 0; i < ROWS * COLUMNS; i++)
    values[i] = i % COLUMNS == i / COLUMNS % COLUMNS ? 1 : magnitude * random_uniform(&random);
  return wrap_doubles(values, ROWS, COLUMNS);
}

/* A frame fixes the precision, which would otherwise be raised for these rows. */
static const centrik_result *predict_in_precision(centrik_matrix rows, centrik_metric metric,
                                                  centrik_type precision) {
  static const double shift[COLUMNS] = {0};
  static const double scale[COLUMNS] = {1, 1, 1, 1};
  centrik_frame frame = {precision, shift, scale};
  centrik_matrix centers = rows;
  centers.rows = K;
  centrik_options options = make_options(K);
  options.metric = metric;
  options.frame = &frame;
  options.want_distances = true;
  return run_predict(rows, centers, options);
}

static void test_tiny_differences_keep_full_precision(void **state) {
  (void)state;
  const struct {
    centrik_metric metric;
    centrik_type precision;
    double magnitude;
  } cases[] = {{CENTRIK_METRIC_EUCLIDEAN, CENTRIK_FLOAT32, 1e-20},
               {CENTRIK_METRIC_EUCLIDEAN, CENTRIK_FLOAT64, 1e-157},
               {CENTRIK_METRIC_MANHATTAN, CENTRIK_FLOAT32, 1e-39}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    centrik_matrix rows = generate_softmax_rows(cases[i].magnitude);
    if (cases[i].precision == CENTRIK_FLOAT32) rows = convert_to_floats(rows);
    const centrik_result *result = predict_in_precision(rows, cases[i].metric, cases[i].precision);
    double *scaled = allocate_test_memory((int64_t)ROWS * COLUMNS, sizeof *scaled);
    for (int j = 0; j < ROWS * COLUMNS; j++)
      scaled[j] = get_value(rows, j / COLUMNS, j % COLUMNS) * 0x1p100;
    for (int row = 0; row < ROWS; row++) {
      double expected = INFINITY;
      for (int center = 0; center < K; center++)
        expected =
            fmin(expected, compute_reference_distance(
                               cases[i].metric, wrap_doubles(scaled, ROWS, COLUMNS), row, center));
      assert_close(result->distances[row] * 0x1p100, expected, 3e-7);
    }
  }
}

/* Differences this small have no normal square under any scaling, and unit vectors are not scaled.
 * So the host must supply them, on any device. */
static void test_single_precision_keeps_subnormal_distances(void **state) {
  (void)state;
  for (int is_cosine = 0; is_cosine < 2; is_cosine++) {
    centrik_matrix rows = convert_to_floats(generate_softmax_rows(is_cosine ? 1e-19 : 1e-34));
    const centrik_result *result = predict_in_precision(
        rows, is_cosine ? CENTRIK_METRIC_COSINE : CENTRIK_METRIC_SQEUCLIDEAN, CENTRIK_FLOAT32);
    for (int row = 0; row < ROWS; row++) {
      double expected = INFINITY;
      for (int center = 0; center < K; center++)
        expected = fmin(expected,
                        compute_reference_distance(CENTRIK_METRIC_SQEUCLIDEAN, rows, row, center));
      assert_close(result->distances[row], is_cosine ? expected / 2 : expected, 1e-6);
    }
  }
}

static void test_single_precision_fits_have_known_bits(void **state) {
  (void)state;
  fit_function *const fits[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  centrik_matrix rows = convert_to_floats(generate_softmax_rows(1e-20));
  centrik_options options = make_options(3);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.want_distances = true;
  uint64_t digest = 0;
  for (int i = 0; i < COUNT_OF(fits); i++) {
    const centrik_result *result = run_fit(get_context(""), fits[i], rows, options);
    assert_int_equal(result->frame.precision, CENTRIK_FLOAT32);
    digest = digest_append(digest, result->labels, ROWS * sizeof *result->labels);
    digest = digest_append(digest, result->distances, ROWS * sizeof *result->distances);
  }
  assert_int_equal(digest, UINT64_C(0xda5cc6052ca964f9));
}

static void test_subnormal_weighted_squares_raise_the_precision(void **state) {
  (void)state;
  centrik_matrix rows = wrap_floats((float[]){0, 0x1p-50F, 0x1p-48F, 1}, 4, 1);
  centrik_options options = make_options(3);
  assert_int_equal(run_kmeans(rows, options)->frame.precision, CENTRIK_FLOAT32);
  options.weights = (double[]){0x1p-50, 0x1p-50, 0x1p-50, 1};
  const centrik_result *result = run_kmeans(rows, options);
  assert_int_equal(result->frame.precision, CENTRIK_FLOAT64);
  assert_close(result->objective, 0x1p-151, 0);
}

static void test_haversine_is_accurate_and_has_known_bits(void **state) {
  (void)state;
  const long double radians_per_degree = 3.14159265358979323846264338327950288L / 180;
  random_stream random = random_branch(3, 4);
  uint64_t digest = 0;
  for (int i = 0; i < 100000; i++) {
    double latitude = 180 * random_uniform(&random) - 90;
    double longitude = 800 * random_uniform(&random) - 400;
    double point[3];
    convert_to_unit_sphere(0, longitude, point);
    assert_true(fabsl(point[0] - cosl(longitude * radians_per_degree)) <= DBL_EPSILON);
    assert_true(fabsl(point[1] - sinl(longitude * radians_per_degree)) <= DBL_EPSILON);
    convert_to_unit_sphere(latitude, longitude, point);
    double squared_chord = 3 * random_uniform(&random);
    double arc = compute_arc(CENTRIK_FLOAT64, squared_chord);
    assert_close(arc, 2 * asin(sqrt(squared_chord) / 2), 2e-15);
    digest = digest_append(digest_append(digest, point, sizeof point), &arc, sizeof arc);
  }
  assert_int_equal(digest, UINT64_C(0xfe81025919044db9));
}

static void test_poles_and_antimeridian_have_one_point(void **state) {
  (void)state;
  double a[3];
  double b[3];
  convert_to_unit_sphere(90, -100, a);
  assert_memory_equal(a, ((double[]){0, 0, 1}), sizeof a);
  convert_to_unit_sphere(10, 180, a);
  convert_to_unit_sphere(10, -180, b);
  assert_memory_equal(a, b, sizeof a);
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_tiny_differences_keep_full_precision),
      cmocka_unit_test(test_single_precision_keeps_subnormal_distances),
      cmocka_unit_test(test_single_precision_fits_have_known_bits),
      cmocka_unit_test(test_subnormal_weighted_squares_raise_the_precision),
      cmocka_unit_test(test_haversine_is_accurate_and_has_known_bits),
      cmocka_unit_test(test_poles_and_antimeridian_have_one_point),
  };
  return run_library_tests(tests);
}
