/* float16, bfloat16, uint8 and int8 rows give the bits of the same values as float32. */
#include "support.h"

#include "data/input/matrix.h"

#include <string.h>

enum { ROW_COUNT = 301, K = 19, STRIDE_PADDING = 3 };

static const centrik_type compact_types[] = {CENTRIK_FLOAT16, CENTRIK_BFLOAT16, CENTRIK_UINT8,
                                             CENTRIK_INT8};

/* Decodes by the definition of each type, independently of the library. */
static double decode_reference(centrik_type type, unsigned bits) {
  if (type == CENTRIK_UINT8) return bits & 255;
  if (type == CENTRIK_INT8) return (double)(bits & 127) - (double)(bits & 128);
  int fraction_bits = type == CENTRIK_FLOAT16 ? 10 : 7;
  int max_exponent = (1 << (15 - fraction_bits)) - 1;
  int exponent = (int)(bits & 0x7FFF) >> fraction_bits;
  double fraction = ldexp(bits & ((1U << fraction_bits) - 1), -fraction_bits);
  double magnitude = ldexp(fraction + (exponent > 0), (exponent ? exponent : 1) - max_exponent / 2);
  if (exponent == max_exponent) magnitude = fraction > 0 ? NAN : INFINITY;
  return bits & 0x8000 ? -magnitude : magnitude;
}

static void store_bits(centrik_type type, void *values, int64_t index, unsigned bits) {
  if (get_type_size(type) == 1) {
    ((uint8_t *)values)[index] = (uint8_t)bits;
  } else {
    ((uint16_t *)values)[index] = (uint16_t)bits;
  }
}

typedef struct row_pair {
  centrik_matrix compact;
  centrik_matrix floats;
} row_pair;

/* Rows of random bits under `mask`. Columns 0 are not 0, and every tenth value is. */
static row_pair generate_row_pair(centrik_type type, int64_t columns, int64_t stride,
                                  unsigned mask) {
  void *compact = allocate_test_memory(ROW_COUNT * stride, get_type_size(type));
  float *floats = allocate_test_memory(ROW_COUNT * columns, sizeof *floats);
  random_stream random = random_branch(type, (uint64_t)columns);
  for (int64_t i = 0; i < ROW_COUNT * columns; i++) {
    unsigned bits = i % 10 == 0 ? 0 : (unsigned)random_next(&random) & mask;
    if (i % columns == 0) bits |= 1;
    if (type == CENTRIK_BFLOAT16 && mask == 0x83FF) bits |= 0x3C00;
    store_bits(type, compact, i / columns * stride + i % columns, bits);
    floats[i] = (float)decode_reference(type, bits);
  }
  return (row_pair){{type, ROW_COUNT, columns, .values = compact, .stride = stride},
                    wrap_floats(floats, ROW_COUNT, columns)};
}

/* float16 values span subnormals to 2, and bfloat16 values 2^-7 to 2. */
static row_pair generate_typical_pair(centrik_type type, int64_t columns, int64_t stride) {
  return generate_row_pair(type, columns, stride, type == CENTRIK_BFLOAT16 ? 0x83FF : 0xBFFF);
}

/* The context keeps compact rows of any size, and uses no other optimization but `others`. */
static centrik_context *get_compact_context(const char *settings, unsigned others) {
  centrik_context *context = get_context(settings);
  unsigned forced = OPTIMIZATION_COMPACT_ROWS | others;
  context->optimizations = (optimization_policy){.never = ~forced, .always = forced};
  return context;
}

static void assert_same_distances(centrik_context *context, row_pair rows,
                                  centrik_options options) {
  enum { CENTER_COUNT = 3 };
  double distances[2][ROW_COUNT * CENTER_COUNT];
  for (int i = 0; i < 2; i++) {
    centrik_matrix matrix = i ? rows.floats : rows.compact;
    centrik_matrix centers = matrix;
    centers.rows = CENTER_COUNT;
    if (centrik_transform(context, &matrix, &centers, &options, distances[i]) != CENTRIK_OK)
      fail_msg("%s", centrik_context_error(context));
  }
  assert_memory_equal(distances[0], distances[1], sizeof distances[0]);
}

static void assert_same_fit(centrik_context *context, fit_function *fit, row_pair rows,
                            centrik_options options) {
  options.want_distances = true;
  const centrik_result *actual = run_fit(context, fit, rows.compact, options);
  const centrik_result *expected = run_fit(context, fit, rows.floats, options);
  assert_same_result(actual, expected);
  assert_memory_equal(actual->distances, expected->distances, ROW_COUNT * sizeof(double));
  assert_int_equal(actual->frame.precision, expected->frame.precision);
}

static centrik_options make_short_options(void) {
  centrik_options options = make_options(K);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.max_iterations = 4;
  return options;
}

static void test_every_value_converts_exactly(void **state) {
  (void)state;
  for (int i = 0; i < COUNT_OF(compact_types); i++) {
    centrik_type type = compact_types[i];
    int64_t count = 1 << 8 * get_type_size(type);
    double *values = allocate_test_memory(count, sizeof *values);
    double *round_trip = allocate_test_memory(count, sizeof *round_trip);
    for (int64_t bits = 0; bits < count; bits++) store_bits(type, values, bits, (unsigned)bits);
    widen_in_place(type, CENTRIK_FLOAT64, values, count);
    narrow_values(type, values, count, round_trip);
    widen_in_place(type, CENTRIK_FLOAT64, round_trip, count);
    for (int64_t bits = 0; bits < count; bits++) {
      double expected = decode_reference(type, (unsigned)bits);
      if (isnan(expected)) {
        assert_true(isnan(values[bits]) && isnan(round_trip[bits]));
        continue;
      }
      assert_memory_equal(&values[bits], &expected, sizeof expected);
      assert_memory_equal(&round_trip[bits], &expected, sizeof expected);
    }
  }
}

static void test_distances_for_every_type_width_and_transform(void **state) {
  (void)state;
  static const int64_t widths[] = {1, 3, 13, 32, 150};
  static const centrik_metric metrics[] = {CENTRIK_METRIC_EUCLIDEAN, CENTRIK_METRIC_COSINE,
                                           CENTRIK_METRIC_JACCARD, CENTRIK_METRIC_HAMMING};
  centrik_frame frame = {CENTRIK_FLOAT32, generate_weights(150, 1),
                         generate_rows(BLOBS, 1, 150, 2).values};
  for (int i = 0; i < 150; i++) ((double *)frame.scale)[i] = fabs(frame.scale[i]);
  for (int i = 0; i < 2 * COUNT_OF(compact_types) * COUNT_OF(widths); i++) {
    int64_t columns = widths[i / 2 % COUNT_OF(widths)];
    centrik_context *context =
        get_compact_context(i % 2 ? "kernels=gpu block_rows=200" : "block_rows=200", 0);
    row_pair rows = generate_typical_pair(compact_types[i / 2 / COUNT_OF(widths)], columns,
                                          columns + (i % 3 == 0 ? STRIDE_PADDING : 0));
    for (int j = 0; j < 2 * COUNT_OF(metrics) - 2; j++) {
      centrik_options options = make_options(0);
      options.metric = metrics[j % COUNT_OF(metrics)];
      options.frame = j < COUNT_OF(metrics) ? NULL : &frame;
      assert_same_distances(context, rows, options);
    }
  }
}

/* The masks give subnormals only, and exponents from subnormals to 2^64. */
static void test_bfloat16_that_needs_scaling_rounding_or_doubles(void **state) {
  (void)state;
  static const unsigned masks[] = {0x807F, 0xDFFF, 0xBFFF};
  static const centrik_metric metrics[] = {CENTRIK_METRIC_EUCLIDEAN, CENTRIK_METRIC_COSINE,
                                           CENTRIK_METRIC_MANHATTAN, CENTRIK_METRIC_JACCARD};
  for (int i = 0; i < COUNT_OF(masks) * COUNT_OF(metrics); i++) {
    centrik_options options = make_options(0);
    options.metric = metrics[i % COUNT_OF(metrics)];
    row_pair rows = generate_row_pair(CENTRIK_BFLOAT16, 17, 17, masks[i / COUNT_OF(metrics)]);
    assert_same_distances(get_compact_context("", 0), rows, options);
  }
}

static void test_kmeans_methods(void **state) {
  (void)state;
  static const unsigned methods[] = {
      0, OPTIMIZATION_QUANTIZATION | OPTIMIZATION_CANDIDATE_MASKS | OPTIMIZATION_ROW_GROUPS,
      OPTIMIZATION_BOXES};
  for (int i = 0; i < COUNT_OF(methods); i++) {
    int64_t columns = methods[i] == OPTIMIZATION_BOXES ? 3 : 17;
    assert_same_fit(get_compact_context("block_rows=200", methods[i] | OPTIMIZATION_ROW_BOUNDS),
                    centrik_kmeans, generate_typical_pair(compact_types[i], columns, columns),
                    make_short_options());
  }
}

static void test_standardized_spherical_kmeans_on_a_sample(void **state) {
  (void)state;
  centrik_options options = make_short_options();
  options.init = CENTRIK_INIT_RANDOM;
  options.metric = CENTRIK_METRIC_COSINE;
  options.standardize = true;
  options.sample = 150;
  options.weights = generate_weights(ROW_COUNT, 3);
  assert_same_fit(get_compact_context("device=all block_rows=100", 0), centrik_kmeans,
                  generate_typical_pair(CENTRIK_FLOAT16, 17, 20), options);
}

static void test_row_centers_and_cost_matrices(void **state) {
  (void)state;
  centrik_context *context = get_compact_context("block_rows=200", 0);
  centrik_options options = make_short_options();
  options.init = CENTRIK_INIT_RANDOM;
  assert_same_fit(context, centrik_kmedoids, generate_typical_pair(CENTRIK_INT8, 17, 17), options);
  options = make_short_options();
  assert_same_fit(context, centrik_kcenter, generate_typical_pair(CENTRIK_BFLOAT16, 17, 17),
                  options);
  options.metric = CENTRIK_METRIC_PRECOMPUTED;
  assert_same_fit(context, centrik_kcenter, generate_typical_pair(CENTRIK_UINT8, 40, 43), options);
}

typedef struct counted_reader {
  centrik_matrix matrix;
  int64_t row_count; /* read so far */
} counted_reader;

static int read_counted_rows(void *user, int64_t first, int64_t count, void *values) {
  counted_reader *reader = user;
  reader->row_count += count;
  return (int)matrix_read_rows(&reader->matrix, first, count, values, NULL);
}

/* Returns how often a fit read each row, with `limit` bytes more than a context needs at least. */
static double count_passes(centrik_matrix matrix, int64_t limit, const centrik_result **result) {
  centrik_context *context = get_context("");
  context->optimizations = (optimization_policy){.never = ~(unsigned)OPTIMIZATION_COMPACT_ROWS};
  assert_int_equal(context_open(context), CENTRIK_OK);
  device *device = context->devices[0];
  int64_t default_limit = device->default_memory_limit;
  device->memory_limit = device->default_memory_limit = limit + device->work_group_count * 150000L;
  counted_reader reader = {.matrix = matrix};
  centrik_options options = make_short_options();
  options.init = CENTRIK_INIT_RANDOM;
  options.k = 2;
  *result = run_fit(context, centrik_kmeans,
                    (centrik_matrix){matrix.type, matrix.rows, matrix.columns,
                                     .read = read_counted_rows, .user = &reader},
                    options);
  device->memory_limit = device->default_memory_limit = default_limit;
  return (double)reader.row_count / (double)matrix.rows;
}

/* Resident rows are read once for their upload, and once for their range. */
static void test_compact_rows_fit_a_limit_that_floats_exceed(void **state) {
  (void)state;
  int64_t row_count = 8000 + 200L * get_context("")->devices[0]->work_group_count;
  centrik_matrix doubles = generate_rows(LATTICE, row_count, 128, 4);
  centrik_matrix compact = convert_to_type(doubles, CENTRIK_INT8);
  const centrik_result *expected = NULL;
  const centrik_result *actual = NULL;
  assert_true(count_passes(convert_to_floats(doubles), row_count * 256, &expected) > 3);
  assert_true(count_passes(compact, row_count * 256, &actual) < 2.1);
  assert_same_result(actual, expected);
  assert_true(count_passes(compact, row_count * 64, &actual) > 3);
  assert_same_result(actual, expected);
}

static void test_invalid_values_and_types_are_rejected(void **state) {
  (void)state;
  get_compact_context("", 0);
  row_pair rows = generate_typical_pair(CENTRIK_FLOAT16, 17, 17);
  store_bits(CENTRIK_FLOAT16, (void *)rows.compact.values, 200 * 17 + 5, 0x7E00);
  assert_rejected(centrik_kmeans, rows.compact, make_options(2), CENTRIK_ERROR_DATA,
                  "row 200, column 5 is NaN");
  rows = generate_typical_pair(CENTRIK_BFLOAT16, 17, 17);
  store_bits(CENTRIK_BFLOAT16, (void *)rows.compact.values, 16, 0xFF80);
  assert_rejected(centrik_kmeans, rows.compact, make_options(2), CENTRIK_ERROR_DATA,
                  "row 0, column 16 is infinite");
  rows.compact.type = (centrik_type)(CENTRIK_INT8 + 1);
  assert_rejected(centrik_kmeans, rows.compact, make_options(2), CENTRIK_ERROR_ARGUMENT,
                  "unknown element type");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_every_value_converts_exactly),
      cmocka_unit_test(test_distances_for_every_type_width_and_transform),
      cmocka_unit_test(test_bfloat16_that_needs_scaling_rounding_or_doubles),
      cmocka_unit_test(test_kmeans_methods),
      cmocka_unit_test(test_standardized_spherical_kmeans_on_a_sample),
      cmocka_unit_test(test_row_centers_and_cost_matrices),
      cmocka_unit_test(test_compact_rows_fit_a_limit_that_floats_exceed),
      cmocka_unit_test(test_invalid_values_and_types_are_rejected),
  };
  return run_library_tests(tests);
}
