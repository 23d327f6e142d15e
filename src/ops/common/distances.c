#include "ops/common/distances.h"

#include "base/numbers.h"
#include "data/exec/pass.h"
#include "data/input/matrix.h"
#include "data/metric/host_distance.h"
#include "ops/common/host_reduction.h"

centrik_status distances_measure(row_array *distances, const row_array *labels,
                                 const point_set *centers) {
  const dataset *dataset = distances->dataset;
  return run_pass(dataset,
                  &(pass){.kernel = KERNEL_MEASURE_DISTANCES,
                          .expands_compact_rows = true,
                          .operations_per_row = 16 * (double)(dataset->column_count + 4),
                          .arguments = {ROWS_ARGUMENT("labels", labels),
                                        REPLICATED_ARGUMENT("center_values", centers->values),
                                        ROWS_ARGUMENT("distances", distances)}});
}

static centrik_status sum_on_host(const row_array *distances, bool converts_to_distances,
                                  limb_format format, int64_t limbs[MAX_LIMBS]) {
  const dataset *dataset = distances->dataset;
  double *terms = NULL;
  TRY(read_values_or_ones(dataset, distances, &terms));
  for (int64_t row = 0; converts_to_distances && row < dataset->row_count; row++)
    terms[row] = reduced_to_distance(dataset, terms[row]);
  TRY(apply_row_weights(dataset, terms));
  for (int64_t row = 0; row < dataset->row_count; row++) limbs_add(format, terms[row], limbs, 1);
  return CENTRIK_OK;
}

static centrik_status sum_on_devices(const row_array *distances, bool converts_to_distances,
                                     limb_format format, int64_t limbs[MAX_LIMBS]) {
  const dataset *dataset = distances->dataset;
  accumulator *sum = NULL;
  TRY(accumulator_create(dataset, MAX_LIMBS, &sum));
  TRY(run_pass(dataset,
               &(pass){.kernel = KERNEL_SUM_WEIGHTED_VALUES,
                       .skips_row_values = true,
                       .needs_distances = converts_to_distances &&
                                          dataset->metric->distance_mapping != DISTANCE_IDENTITY,
                       .operations_per_row = 32,
                       .arguments = {ROWS_ARGUMENT("values", distances),
                                     ACCUMULATOR_ARGUMENTS("sum", sum), LIMB_ARGUMENTS(format)}}));
  return accumulator_read(sum, limbs, MAX_LIMBS);
}

/* MAX_LIMBS limbs do not span the range of a double. While truncation may have cost the total any
 * digits, the sum is repeated in a format for terms up to that total plus its error. */
static centrik_status sum_weighted(const row_array *distances, bool converts_to_distances,
                                   double *total) {
  const dataset *dataset = distances->dataset;
  double max_term = get_max_reduced_distance(dataset);
  if (converts_to_distances) max_term = reduced_to_distance(dataset, max_term);
  for (;;) {
    limb_format format = select_limb_format(max_term, 0, dataset->store->transform.precision);
    int64_t limbs[MAX_LIMBS] = {0};
    TRY(should_reduce_on_host(dataset)
            ? sum_on_host(distances, converts_to_distances, format, limbs)
            : sum_on_devices(distances, converts_to_distances, format, limbs));
    *total = limbs_to_double(format, limbs, 1);
    double max_error =
        ldexp(format.top_unit, (1 - format.limb_count) * LIMB_BITS) * (double)dataset->row_count;
    if (format.limb_count < MAX_LIMBS || max_error <= *total * 0x1p-53) return CENTRIK_OK;
    max_term = 2 * (*total + max_error);
  }
}

centrik_status distances_sum_reduced(const row_array *distances, double *total) {
  TRY_SCOPED(distances->dataset->arena, sum_weighted(distances, false, total));
  return CENTRIK_OK;
}

centrik_status distances_sum(const row_array *distances, double *total) {
  TRY_SCOPED(distances->dataset->arena, sum_weighted(distances, true, total));
  return CENTRIK_OK;
}

static double get_real(const dataset *dataset, const void *values, int64_t index) {
  bool is_single = dataset->store->transform.precision == CENTRIK_FLOAT32;
  return is_single ? ((const float *)values)[index] : ((const double *)values)[index];
}

typedef struct farthest_row {
  const dataset *dataset;
  const double *weights; /* rows of weight 0 are skipped; or NULL */
  int64_t row;
  double distance;
} farthest_row;

static void find_farthest_in_block(void *user, const block *block, void *values) {
  farthest_row *farthest = user;
  const double *weights = farthest->weights;
  for (int i = 0; i < block->row_count; i++) {
    double distance = get_real(farthest->dataset, values, i);
    if (distance > farthest->distance && (!weights || weights[block->first_row + i] > 0)) {
      farthest->row = block->first_row + i;
      farthest->distance = distance;
    }
  }
}

/* Ranks hold ascending row ranges, so the first rank in a tie has the lowest row. */
static centrik_status allreduce_farthest(const dataset *dataset, farthest_row *best) {
  void *gathered = NULL;
  TRY(comm_allgather(dataset->execution->communicator, dataset->arena, best, sizeof *best,
                     &gathered));
  const farthest_row *rank_results = gathered;
  best->distance = -1;
  for (int rank = 0; rank < dataset->execution->communicator->transport.size; rank++) {
    if (rank_results[rank].distance > best->distance) *best = rank_results[rank];
  }
  return CENTRIK_OK;
}

static centrik_status find_farthest(row_array *distances, const double *weights, int64_t *row,
                                    double *distance) {
  farthest_row farthest = {.dataset = distances->dataset, .weights = weights, .distance = -1};
  TRY(row_array_visit(distances, ACCESS_READ, find_farthest_in_block, &farthest));
  const dataset *dataset = distances->dataset;
  if (dataset->execution->communicator)
    TRY_SCOPED(dataset->arena, allreduce_farthest(dataset, &farthest));
  *row = farthest.row;
  *distance = farthest.distance;
  return CENTRIK_OK;
}

centrik_status distances_find_farthest(row_array *distances, int64_t *row, double *distance) {
  return find_farthest(distances, distances->dataset->weights.given, row, distance);
}

centrik_status distances_find_max(row_array *distances, double *distance) {
  int64_t row = 0;
  return find_farthest(distances, NULL, &row, distance);
}

enum { BATCH_POINTS = 32 };

typedef struct batch_visitor {
  distance_batch batch;
  distance_batch_fn *visit;
  void *user;
} batch_visitor;

static void visit_block_distances(void *user, const block *block, void *values) {
  batch_visitor *visitor = user;
  visitor->batch.first_row = block->first_row;
  visitor->batch.row_count = block->row_count;
  visitor->batch.values = values;
  visitor->visit(visitor->user, &visitor->batch);
}

static centrik_status compute_in_batches(const dataset *dataset, const double *points, int count,
                                         batch_visitor visitor) {
  int capacity = (int)min_int64(count, BATCH_POINTS);
  point_set *batch_points = NULL;
  row_array *distances = NULL;
  TRY(point_set_create(dataset, capacity, false, &batch_points));
  TRY(row_reals_create(dataset, capacity, &distances));
  for (int first = 0; first < count; first += capacity) {
    TRY(point_set_write(batch_points, points + first * dataset->column_count,
                        (int)min_int64(capacity, count - first)));
    TRY(run_pass(dataset,
                 &(pass){.kernel = KERNEL_COMPUTE_PAIRWISE_DISTANCES,
                         .operations_per_row = (double)(dataset->column_count + 4) * BATCH_POINTS,
                         .arguments = {REPLICATED_ARGUMENT("point_values", batch_points->values),
                                       INT_ARGUMENT("point_count", batch_points->count),
                                       ROWS_ARGUMENT("distances", distances)}}));
    visitor.batch = (distance_batch){.first_point = first,
                                     .point_count = batch_points->count,
                                     .precision = dataset->store->transform.precision};
    TRY(row_array_visit(distances, ACCESS_READ, visit_block_distances, &visitor));
    TRY(job_poll(dataset->execution->job));
  }
  return CENTRIK_OK;
}

centrik_status visit_pairwise_distances(const dataset *dataset, const double *points, int count,
                                        distance_batch_fn *visit, void *user) {
  TRY_SCOPED(dataset->arena, compute_in_batches(dataset, points, count,
                                                (batch_visitor){.visit = visit, .user = user}));
  return CENTRIK_OK;
}

typedef struct distance_matrix {
  double *values;
  int64_t stride;
} distance_matrix;

static void copy_batch_distances(void *user, const distance_batch *batch) {
  const distance_matrix *matrix = user;
  for (int64_t i = 0; i < batch->row_count; i++) {
    double *destination =
        matrix->values + (batch->first_row + i) * matrix->stride + batch->first_point;
    for (int point = 0; point < batch->point_count; point++)
      destination[point] = get_batch_distance(batch, point, i);
  }
}

centrik_status compute_pairwise_distances(const dataset *dataset, const double *points, int count,
                                          double *distances) {
  distance_matrix matrix = {distances, count};
  TRY(visit_pairwise_distances(dataset, points, count, copy_batch_distances, &matrix));
  return dataset_allgather_rows(dataset, distances, (size_t)count * sizeof *distances);
}
