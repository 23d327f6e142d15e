/* centrik_selftest: the table of checks, which together run every kernel. */
#include "base/elements/element_type.h"
#include "base/numbers.h"
#include "base/random.h"
#include "diagnostics/each_device.h"
#include "diagnostics/minibatch_check.h"
#include "diagnostics/reference_checks.h"

/* No size is a multiple of a tile dimension. Bounding boxes need low-dimensional rows. */
enum {
  ROW_COUNT = 301,
  SMALL_ROW_COUNT = 41,
  HIGH_DIMENSION = 17,
  LOW_DIMENSION = 3,
  K = 19,
  SMALL_K = 4,
  SEED = 1
};

enum {
  WITH_DOT_PREFILTER = OPTIMIZATION_DOT_PREFILTER | OPTIMIZATION_ROW_BOUNDS,
  WITH_QUANTIZATION = OPTIMIZATION_QUANTIZATION | OPTIMIZATION_ROW_BOUNDS,
  WITH_TENSOR_CORES = OPTIMIZATION_TENSOR_CORES | OPTIMIZATION_ROW_BOUNDS,
  WITH_ROW_GROUPS = WITH_QUANTIZATION | OPTIMIZATION_ROW_GROUPS
};

/* A wrong kernel can keep a search from converging, and the self-test must still end. */
enum { MAX_LAUNCHES_PER_CHECK = 20000 };

typedef struct check {
  const char *name;
  check_fn *run;
  int row_count, column_count, k;
  unsigned optimizations; /* forced; all others are disabled */
  centrik_metric metric;
  centrik_type precision;
  centrik_type row_type;
  bool is_sparse;
} check;

static const check checks[] = {
    {"euclidean distances", check_distances, ROW_COUNT, HIGH_DIMENSION, K, .optimizations = 0},
    {"manhattan distances", check_distances, ROW_COUNT, HIGH_DIMENSION, K,
     .metric = CENTRIK_METRIC_MANHATTAN},
    {"chebyshev distances", check_distances, ROW_COUNT, HIGH_DIMENSION, K,
     .metric = CENTRIK_METRIC_CHEBYSHEV},
    {"hamming distances", check_distances, ROW_COUNT, HIGH_DIMENSION, K,
     .metric = CENTRIK_METRIC_HAMMING},
    {"jaccard distances", check_distances, ROW_COUNT, HIGH_DIMENSION, K,
     .metric = CENTRIK_METRIC_JACCARD},
    {"gower labels", check_labels, ROW_COUNT, HIGH_DIMENSION, K, .metric = CENTRIK_METRIC_GOWER},
    {"labels", check_labels, ROW_COUNT, HIGH_DIMENSION, K, .optimizations = 0},
    {"labels during the upload", check_labels, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_UPLOAD_OVERLAP},
    {"labels in double precision", check_labels, ROW_COUNT, HIGH_DIMENSION, K,
     .precision = CENTRIK_FLOAT64},
    {"distances of float16 rows", check_distances, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_COMPACT_ROWS, .row_type = CENTRIK_FLOAT16},
    {"labels of uint8 rows", check_labels, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_COMPACT_ROWS, .row_type = CENTRIK_UINT8},
    {"nearest centers", check_neighbors, ROW_COUNT, HIGH_DIMENSION, K, .optimizations = 0},
    {"nearest centers by a pruned search", check_neighbors, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_PRUNED_SEARCH | OPTIMIZATION_PROJECTION},
    {"k-means", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K, .optimizations = 0},
    {"k-means of float64 rows", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K,
     .row_type = CENTRIK_FLOAT64},
    {"k-means in one launch", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_SINGLE_LAUNCH | OPTIMIZATION_ROW_BOUNDS},
    {"k-means by dot products", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = WITH_DOT_PREFILTER},
    {"k-means by quantized rows", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = WITH_QUANTIZATION},
    {"k-means by tensor cores", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = WITH_TENSOR_CORES},
    {"k-means by row groups", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_ROW_GROUPS},
    {"k-means by quantized row groups", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = WITH_ROW_GROUPS},
    {"k-means by boxes", check_lloyd, ROW_COUNT, LOW_DIMENSION, SMALL_K,
     .optimizations = OPTIMIZATION_BOXES},
    {"k-means by a tree of boxes", check_lloyd, ROW_COUNT, LOW_DIMENSION, K,
     .optimizations = OPTIMIZATION_BOXES},
    {"k-means++ by dot products", check_seeding, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_CANDIDATE_MASKS},
    {"k-means++ by quantized rows", check_seeding, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_CANDIDATE_MASKS | WITH_QUANTIZATION},
    {"k-means++ by boxes", check_seeding, ROW_COUNT, LOW_DIMENSION, K,
     .optimizations = OPTIMIZATION_BOXES},
    {"cluster costs", check_cluster_costs, ROW_COUNT, HIGH_DIMENSION, K, .optimizations = 0},
    {"cluster costs in one launch", check_cluster_costs, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = OPTIMIZATION_SINGLE_LAUNCH},
    {"cheapest centers", check_cheapest_centers, ROW_COUNT, HIGH_DIMENSION, K, .optimizations = 0},
    {"mini-batches", check_minibatch, SMALL_ROW_COUNT, HIGH_DIMENSION, K, .optimizations = 0},
    {"k-medoids", check_swaps, SMALL_ROW_COUNT, HIGH_DIMENSION, SMALL_K,
     .optimizations = OPTIMIZATION_BOXES},
    {"k-medoids by quantized rows", check_swaps, SMALL_ROW_COUNT, HIGH_DIMENSION, SMALL_K,
     .optimizations = OPTIMIZATION_QUANTIZATION},
    {"k-medoids by a distance cache", check_swaps, SMALL_ROW_COUNT, HIGH_DIMENSION, SMALL_K,
     .optimizations = OPTIMIZATION_DISTANCE_CACHE},
    {"k-center", check_farthest_first, ROW_COUNT, HIGH_DIMENSION, K, .optimizations = 0},
    {"k-center by dot products", check_farthest_first, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = WITH_DOT_PREFILTER},
    {"k-center by tensor cores", check_farthest_first, ROW_COUNT, HIGH_DIMENSION, K,
     .optimizations = WITH_TENSOR_CORES},
    {"k-center by boxes", check_farthest_first, ROW_COUNT, LOW_DIMENSION, K,
     .optimizations = OPTIMIZATION_BOXES},
    {"farthest points of a batch", check_batched_sampling, ROW_COUNT, LOW_DIMENSION, K,
     .optimizations = OPTIMIZATION_BOXES},
    {"k-means of sparse rows", check_lloyd, ROW_COUNT, HIGH_DIMENSION, K, .is_sparse = true},
    {"k-center of sparse rows", check_farthest_first, ROW_COUNT, HIGH_DIMENSION, K,
     .is_sparse = true},
    {"silhouette", check_silhouette, SMALL_ROW_COUNT, HIGH_DIMENSION, SMALL_K, .optimizations = 0},
};

typedef struct selftest {
  unsigned build_optimization; /* OPTIMIZATION_OPTIMIZED_BUILD, or 0 for a quick test */
  centrik_check_fn *report;
  void *user;
  int failure_count;
  error_state first_failure;
} selftest;

/* Row i is cluster (i mod k)'s origin plus noise, in small integers. The clusters overlap. */
static void generate_test_rows(const check *check, char *values) {
  random_stream noise = random_branch(SEED, 0);
  for (int i = 0; i < check->row_count * check->column_count; i++) {
    uint64_t origin =
        generate_random_bits(SEED + 1, (uint64_t)(i % (check->k * check->column_count)));
    double value = (double)(origin % 5 + random_next(&noise) % 9);
    if (check->metric == CENTRIK_METRIC_GOWER) value = value == 6 ? NAN : value / 8;
    narrow_values(check->row_type, &value, 1, values + i * get_type_size(check->row_type));
  }
}

/* Replaces dense float32 rows, in place, by sparse ones with only their larger values. */
static centrik_status sparsify_rows(arena *arena, float *values, centrik_matrix *rows) {
  enum { MIN_KEPT_VALUE = 7 };
  int64_t *offsets = NULL;
  int32_t *columns = NULL;
  ALLOCATE(arena, offsets, rows->rows + 1);
  ALLOCATE(arena, columns, rows->rows * rows->columns);
  for (int64_t i = 0, count = 0; i < rows->rows * rows->columns; i++) {
    columns[count] = (int32_t)(i % rows->columns);
    values[count] = values[i];
    count += values[i] >= MIN_KEPT_VALUE;
    offsets[i / rows->columns + 1] = count;
  }
  rows->size = sizeof *rows;
  rows->row_offsets = offsets;
  rows->column_indices = columns;
  return CENTRIK_OK;
}

static centrik_status run_check(centrik_context *context, job *job, const check *check) {
  char *values = NULL;
  ALLOCATE(&job->arena, values,
           get_type_size(check->row_type) * check->row_count * check->column_count);
  generate_test_rows(check, values);
  test_case test_case = {
      context, job,
      .rows = {check->row_type, check->row_count, check->column_count, .values = values},
      .precision = check->precision};
  if (check->is_sparse) TRY(sparsify_rows(&job->arena, (void *)values, &test_case.rows));
  centrik_options_init(&test_case.options);
  test_case.options.k = check->k;
  test_case.options.metric = check->metric;
  test_case.options.effort = CENTRIK_EFFORT_QUICK;
  test_case.options.tolerance = 0;
  return check->run(&test_case);
}

static centrik_status test_device(centrik_context *context, job *job, void *user) {
  selftest *test = user;
  device *device = context->devices[0];
  const centrik_device_info *info = &device->descriptor->info;
  for (const check *check = checks; check < checks + COUNT_OF(checks); check++) {
    if (check->precision == CENTRIK_FLOAT64 && !info->has_double) continue;
    context->optimizations =
        force_only_optimizations(check->optimizations | test->build_optimization);
    device->launch_limit = device->launch_count + MAX_LAUNCHES_PER_CHECK;
    centrik_status status = run_check(context, job, check);
    device->launch_limit = 0;
    arena_rewind(&job->arena, NULL);
    centrik_check outcome = {check->name, info->name, status ? context->error_state.message : NULL};
    if (outcome.failure && test->failure_count++ == 0) {
      error_set_message(&test->first_failure, "%s failed the check '%s': %s", outcome.device,
                        outcome.name, outcome.failure);
    }
    if (test->report && test->report(test->user, &outcome)) {
      return FAIL(&context->error_state, CENTRIK_CANCELLED, "the self-test was cancelled");
    }
  }
  return CENTRIK_OK;
}

centrik_status centrik_selftest(centrik_context *context, bool is_quick, centrik_check_fn *report,
                                void *user) {
  selftest test = {.build_optimization = is_quick ? 0 : OPTIMIZATION_OPTIMIZED_BUILD,
                   .report = report,
                   .user = user};
  TRY(for_each_device(context, test_device, &test));
  if (test.failure_count == 0) return CENTRIK_OK;
  context->error_state = test.first_failure;
  return CENTRIK_ERROR_DEVICE;
}
