#include "support.h"

#include "data/input/matrix.h"

#include <stdio.h>
#include <string.h>

enum { MAX_CONTEXTS = 32 };

static error_state test_error_state;
static arena test_arena = {.error_state = &test_error_state};
static struct {
  const char *settings;
  centrik_context *context;
} contexts[MAX_CONTEXTS];

int release_test_memory(void **state) {
  (void)state;
  arena_rewind(&test_arena, NULL);
  memset(contexts, 0, sizeof contexts);
  return 0;
}

void *allocate_test_memory(int64_t count, size_t size) {
  void *memory = arena_allocate(&test_arena, (size_t)count, size);
  assert_non_null(memory);
  return memory;
}

static void destroy_context(void *context) {
  centrik_context_destroy(context);
}

centrik_context *get_context(const char *settings) {
  int index = 0;
  for (; contexts[index].settings; index++) {
    if (strcmp(contexts[index].settings, settings) == 0) return contexts[index].context;
  }
  assert_true(index < MAX_CONTEXTS - 1);
  centrik_context *context = NULL;
  assert_int_equal(centrik_context_create(&context), CENTRIK_OK);
  assert_int_equal(arena_defer(&test_arena, destroy_context, context), CENTRIK_OK);
  context->validates_arguments = true;
  char name[32];
  char value[256];
  int used = 0;
  for (const char *rest = settings; sscanf(rest, " %31[^=]=%255s%n", name, value, &used) == 2;
       rest += used) {
    assert_int_equal(centrik_context_set(context, name, value), CENTRIK_OK);
  }
  contexts[index].settings = arena_format(&test_arena, "%s", settings);
  contexts[index].context = context;
  return context;
}

device *open_first_device(centrik_context *context) {
  assert_int_equal(context_open(context), CENTRIK_OK);
  return context->devices[0];
}

device *simulate_dedicated_memory(centrik_context *context) {
  ((device_descriptor *)open_first_device(context)->descriptor)->has_dedicated_memory = true;
  context->devices[0]->shares_host_memory = false;
  return context->devices[0];
}

centrik_options make_options(int64_t k) {
  centrik_options options;
  centrik_options_init(&options);
  options.k = k;
  return options;
}

centrik_matrix wrap_doubles(const double *values, int64_t rows, int64_t columns) {
  return (centrik_matrix){
      .type = CENTRIK_FLOAT64, .rows = rows, .columns = columns, .values = values};
}

centrik_matrix wrap_floats(const float *values, int64_t rows, int64_t columns) {
  return (centrik_matrix){
      .type = CENTRIK_FLOAT32, .rows = rows, .columns = columns, .values = values};
}

centrik_matrix convert_to_type(centrik_matrix matrix, centrik_type type) {
  void *values = allocate_test_memory(matrix.rows * matrix.columns, get_type_size(type));
  narrow_values(type, matrix.values, matrix.rows * matrix.columns, values);
  return (centrik_matrix){type, matrix.rows, matrix.columns, .values = values};
}

centrik_matrix convert_to_floats(centrik_matrix matrix) {
  return convert_to_type(matrix, CENTRIK_FLOAT32);
}

centrik_matrix convert_to_sparse(centrik_matrix matrix, centrik_type type) {
  int64_t *offsets = allocate_test_memory(matrix.rows + 1, sizeof *offsets);
  int32_t *columns = allocate_test_memory(matrix.rows * matrix.columns, sizeof *columns);
  double *values = allocate_test_memory(matrix.rows * matrix.columns, sizeof *values);
  for (int64_t i = 0, count = 0; i < matrix.rows * matrix.columns; i++) {
    columns[count] = (int32_t)(i % matrix.columns);
    values[count] = get_value(matrix, i / matrix.columns, columns[count]);
    count += values[count] != 0;
    offsets[i / matrix.columns + 1] = count;
  }
  centrik_matrix sparse = convert_to_type(wrap_doubles(values, matrix.rows, matrix.columns), type);
  sparse.size = sizeof sparse;
  sparse.row_offsets = offsets;
  sparse.column_indices = columns;
  return sparse;
}

double get_value(centrik_matrix matrix, int64_t row, int64_t column) {
  return matrix_get_entry(&matrix, row, column);
}

int64_t random_between(random_stream *random, int64_t low, int64_t high) {
  return low + (int64_t)(random_next(random) % (uint64_t)(high - low + 1));
}

static double random_normal(random_stream *random) {
  double radius = sqrt(-2 * log1p(-random_uniform(random)));
  return radius * cos(2 * M_PI * random_uniform(random));
}

centrik_matrix generate_rows(distribution distribution, int64_t rows, int64_t columns,
                             uint64_t seed) {
  enum { GROUPS = 12 };
  double *values = allocate_test_memory(rows * columns, sizeof *values);
  random_stream random = random_branch(seed, 0);
  for (int64_t row = 0; row < rows; row++) {
    int64_t group = random_between(&random, 1, GROUPS);
    random_stream means = random_branch(seed, (uint64_t)group);
    for (int64_t j = 0; j < columns; j++) {
      double value = 2 * random_normal(&means) + random_normal(&random);
      if (distribution == LATTICE) value = round(value / 3) + 0.0;
      if (distribution == OFFSET) value += 20000 + 500 * (double)(group % 2);
      values[row * columns + j] = value;
    }
  }
  return wrap_doubles(values, rows, columns);
}

double *generate_weights(int64_t rows, uint64_t seed) {
  double *weights = allocate_test_memory(rows, sizeof *weights);
  random_stream random = random_branch(seed, UINT64_MAX);
  for (int64_t row = 0; row < rows; row++) {
    weights[row] = row % 7 == 3 ? 0 : exp(random_normal(&random));
  }
  return weights;
}

static void free_result(void *result) {
  centrik_result_free(result);
}

static const centrik_result *defer_result_free(centrik_context *context, centrik_status status,
                                               centrik_result *result) {
  if (status != CENTRIK_OK) fail_msg("%s", centrik_context_error(context));
  assert_int_equal(arena_defer(&test_arena, free_result, result), CENTRIK_OK);
  return result;
}

const centrik_result *run_fit(centrik_context *context, fit_function *fit, centrik_matrix rows,
                              centrik_options options) {
  centrik_result *result = NULL;
  centrik_status status = fit(context, &rows, &options, &result);
  return defer_result_free(context, status, result);
}

const centrik_result *run_kmeans(centrik_matrix rows, centrik_options options) {
  return run_fit(get_context(""), centrik_kmeans, rows, options);
}

const centrik_result *run_predict_on(centrik_context *context, centrik_matrix rows,
                                     centrik_matrix centers, centrik_options options) {
  centrik_result *result = NULL;
  centrik_status status = centrik_predict(context, &rows, &centers, &options, &result);
  return defer_result_free(context, status, result);
}

const centrik_result *run_predict(centrik_matrix rows, centrik_matrix centers,
                                  centrik_options options) {
  return run_predict_on(get_context(""), rows, centers, options);
}

void assert_rejected(fit_function *fit, centrik_matrix rows, centrik_options options,
                     centrik_status status, const char *text) {
  centrik_context *context = get_context("");
  centrik_result *result = NULL;
  assert_int_equal(fit(context, &rows, &options, &result), status);
  assert_null(result);
  const char *message = centrik_context_error(context);
  if (!strstr(message, text)) fail_msg("'%s' does not mention '%s'", message, text);
}

void assert_close(double actual, double expected, double relative_error) {
  if (fabs(actual - expected) <= relative_error * fabs(expected)) return;
  fail_msg("%.17g is not within %g of %.17g", actual, relative_error, expected);
}

void assert_same_result(const centrik_result *a, const centrik_result *b) {
  assert_int_equal(a->k, b->k);
  assert_int_equal(a->iterations, b->iterations);
  assert_memory_equal(a->labels, b->labels, (size_t)a->rows * sizeof *a->labels);
  assert_memory_equal(a->centers, b->centers, (size_t)(a->k * a->columns) * sizeof *a->centers);
  assert_close(a->objective, b->objective, 0);
}
