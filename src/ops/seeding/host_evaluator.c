#include "ops/seeding/host_evaluator.h"

#include "base/numbers.h"
#include "base/vectorize.h"
#include "data/input/matrix.h"
#include "ops/common/host_reduction.h"

#include <float.h>
#include <string.h>

/* A step costs about (column_count + 8) operations for each row and candidate. */
enum { MAX_CANDIDATE_OPERATIONS = 50000, STRIP_ROWS = 32 };

struct host_evaluator {
  row_array *distance_array;
  int operator_id;
  int64_t column_count;
  int64_t padded_row_count; /* the padding has weight 0 */
  float *rows;              /* [strip][column][STRIP_ROWS] */
  float *weights;
  float *distances; /* a copy of distance_array */
  float *candidates;
  float *candidate_distances; /* scratch, by row */
};

static bool should_evaluate_on_host(const dataset *dataset) {
  int operator_id = dataset->metric->operator_id;
  return should_reduce_on_host(dataset) && dataset->store->transform.precision == CENTRIK_FLOAT32 &&
         (operator_id == OPERATOR_SQUARED_L2 || operator_id == OPERATOR_L1 ||
          operator_id == OPERATOR_LINF) &&
         dataset->row_count * (dataset->column_count + 8) <= MAX_CANDIDATE_OPERATIONS;
}

static centrik_status copy_rows(const dataset *dataset, host_evaluator *evaluator) {
  int64_t column_count = dataset->column_count;
  int64_t *indices = NULL;
  double *points = NULL;
  double *weights = NULL;
  ALLOCATE(dataset->arena, indices, dataset->row_count);
  ALLOCATE(dataset->arena, points, dataset->row_count * column_count);
  for (int64_t row = 0; row < dataset->row_count; row++) indices[row] = row;
  TRY(dataset_fetch_points(dataset, indices, dataset->row_count, points));
  TRY(read_values_or_ones(dataset, dataset->weights.values, &weights));
  for (int64_t row = 0; row < dataset->row_count; row++) {
    float *values = evaluator->rows + (row - row % STRIP_ROWS) * column_count + row % STRIP_ROWS;
    for (int64_t j = 0; j < column_count; j++)
      values[j * STRIP_ROWS] = (float)points[row * column_count + j];
    evaluator->weights[row] = (float)weights[row];
    evaluator->distances[row] = INFINITY;
  }
  return CENTRIK_OK;
}

centrik_status host_evaluator_create(row_array *distances, int capacity, host_evaluator **created) {
  const dataset *dataset = distances->dataset;
  host_evaluator *evaluator = *created = NULL;
  if (!should_evaluate_on_host(dataset)) return CENTRIK_OK;
  int64_t row_count = round_up(dataset->row_count, STRIP_ROWS);
  ALLOCATE(dataset->arena, evaluator, 1);
  *evaluator = (host_evaluator){.distance_array = distances,
                                .operator_id = dataset->metric->operator_id,
                                .column_count = dataset->column_count,
                                .padded_row_count = row_count};
  ALLOCATE(dataset->arena, evaluator->rows, row_count * dataset->column_count);
  ALLOCATE(dataset->arena, evaluator->candidates, capacity * dataset->column_count);
  ALLOCATE(dataset->arena, evaluator->weights, row_count);
  ALLOCATE(dataset->arena, evaluator->distances, row_count);
  ALLOCATE(dataset->arena, evaluator->candidate_distances, row_count);
  TRY_SCOPED(dataset->arena, copy_rows(dataset, evaluator));
  *created = evaluator;
  return CENTRIK_OK;
}

void host_evaluator_load(host_evaluator *evaluator, const double *candidates, int count) {
  narrow_values(CENTRIK_FLOAT32, candidates, count * evaluator->column_count,
                evaluator->candidates);
}

/* `operator_id` must be a constant, so that the loop over the rows is vectorized. */
static inline __attribute__((always_inline)) void
measure_strip(int operator_id, const float *values, const float *candidate, int64_t column_count,
              float *distances) {
  float sums[STRIP_ROWS] = {0};
  for (int64_t j = 0; j < column_count; j++, values += STRIP_ROWS) {
    for (int i = 0; i < STRIP_ROWS; i++) {
      float difference = values[i] - candidate[j];
      float magnitude = fabsf(difference);
      sums[i] = operator_id == OPERATOR_SQUARED_L2 ? fmaf(difference, difference, sums[i])
                : operator_id == OPERATOR_L1       ? sums[i] + magnitude
                : magnitude > sums[i]              ? magnitude
                                                   : sums[i];
    }
  }
  memcpy(distances, sums, sizeof sums);
}

/* Sets candidate_distances to what `distances` would be with the candidate at `index`. */
VECTORIZED_WITH_FMA static void measure_candidate(const host_evaluator *evaluator, int index) {
  int64_t column_count = evaluator->column_count;
  const float *candidate = evaluator->candidates + index * column_count;
  const float *restrict old_distances = evaluator->distances;
  float *restrict distances = evaluator->candidate_distances;
  for (int64_t first = 0; first < evaluator->padded_row_count; first += STRIP_ROWS) {
    const float *values = evaluator->rows + first * column_count;
    if (evaluator->operator_id == OPERATOR_SQUARED_L2) {
      measure_strip(OPERATOR_SQUARED_L2, values, candidate, column_count, distances + first);
    } else if (evaluator->operator_id == OPERATOR_L1) {
      measure_strip(OPERATOR_L1, values, candidate, column_count, distances + first);
    } else {
      measure_strip(OPERATOR_LINF, values, candidate, column_count, distances + first);
    }
  }
  for (int64_t row = 0; row < evaluator->padded_row_count; row++)
    distances[row] = distances[row] < old_distances[row] ? distances[row] : old_distances[row];
}

static void write_distances(void *user, const block *block, void *values) {
  memcpy(values, user, (size_t)block->row_count * sizeof(float));
}

centrik_status host_evaluator_apply(host_evaluator *evaluator, int index) {
  measure_candidate(evaluator, index);
  float *free_distances = evaluator->distances;
  evaluator->distances = evaluator->candidate_distances;
  evaluator->candidate_distances = free_distances;
  return row_array_visit(evaluator->distance_array, ACCESS_WRITE, write_distances,
                         evaluator->distances);
}

int64_t host_evaluator_compute_gain(host_evaluator *evaluator, int index, double scale_root) {
  float *terms = evaluator->candidate_distances;
  int64_t row_count = evaluator->padded_row_count;
  int64_t gain = 0;
  measure_candidate(evaluator, index);
  for (int64_t row = 0; row < row_count; row++) {
    float decrease = (evaluator->distances[row] - terms[row]) * evaluator->weights[row];
    terms[row] = decrease > FLT_MIN ? decrease : 0;
  }
  for (int64_t row = 0; row < row_count; row++)
    gain += (int64_t)(terms[row] * (float)scale_root * (float)scale_root);
  return gain;
}
