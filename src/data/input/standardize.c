#include "data/input/standardize.h"

#include "data/exec/exact_sum.h"
#include "data/input/convert.h"
#include "data/input/scan.h"
#include "data/input/validation.h"

/* Sums are exact, so the transform does not depend on how rows are divided among threads. 112
 * bits below a column's largest term are more than a double result can show. */
enum { MOMENT_LIMBS = 4 };

/* Deviations are divided by the column's max_deviations, so no term exceeds 4. */
static const limb_format moment_format = {8.0 / (1 << LIMB_BITS), MOMENT_LIMBS};

typedef struct moments {
  communicator *communicator;
  int64_t row_count; /* of all ranks */
  int64_t column_count;
  const double *shift;
  int power;
  double *max_deviations; /* [thread][column]: the maximum of |value - shift| */
  int64_t *limbs;         /* [thread][column][limb] */
} moments;

static void find_max_deviations(void *user, const row_batch *batch) {
  moments *moments = user;
  double *max_deviations = moments->max_deviations + batch->thread_index * moments->column_count;
  for (int64_t i = 0; i < batch->row_count; i++) {
    for (int64_t j = 0; j < moments->column_count; j++) {
      double deviation = fabs(batch->values[i * moments->column_count + j] - moments->shift[j]);
      if (deviation > max_deviations[j] || isnan(deviation)) max_deviations[j] = deviation;
    }
  }
}

static void accumulate_moments(void *user, const row_batch *batch) {
  moments *moments = user;
  int64_t *limbs = moments->limbs + batch->thread_index * moments->column_count * MOMENT_LIMBS;
  for (int64_t i = 0; i < batch->row_count; i++) {
    for (int64_t j = 0; j < moments->column_count; j++) {
      if (moments->max_deviations[j] == 0) continue;
      double term = (batch->values[i * moments->column_count + j] - moments->shift[j]) /
                    moments->max_deviations[j];
      limbs_add(moment_format, moments->power == 1 ? term : term * term, limbs + j * MOMENT_LIMBS,
                1);
    }
  }
}

/* Sets means[j] to the mean of ((value - shift[j]) / max_deviations[j])^power; power is 1 or
 * 2. */
static centrik_status compute_moments(job *job, scan scan, int power, double *means) {
  moments *moments = scan.user;
  int64_t limbs_per_thread = moments->column_count * MOMENT_LIMBS;
  moments->power = power;
  ALLOCATE(&job->arena, moments->limbs, job->thread_count * limbs_per_thread);
  scan.visit = accumulate_moments;
  TRY(scan_rows(job, &scan));
  for (int64_t i = limbs_per_thread; i < job->thread_count * limbs_per_thread; i++) {
    moments->limbs[i % limbs_per_thread] += moments->limbs[i];
  }
  TRY(comm_allreduce_sum(moments->communicator, moments->limbs, limbs_per_thread));
  for (int64_t j = 0; j < moments->column_count; j++) {
    means[j] = limbs_to_double(moment_format, moments->limbs + j * MOMENT_LIMBS, 1) /
               (double)moments->row_count;
  }
  return CENTRIK_OK;
}

static centrik_status allreduce_deviations(job *job, moments *moments) {
  communicator *communicator = moments->communicator;
  int64_t columns = moments->column_count;
  void *gathered = NULL;
  if (!communicator) return CENTRIK_OK;
  TRY(comm_allgather(communicator, &job->arena, moments->max_deviations,
                     (size_t)columns * sizeof(double), &gathered));
  for (int64_t i = 0; i < communicator->transport.size * columns; i++)
    moments->max_deviations[i % columns] =
        fmax(moments->max_deviations[i % columns], ((double *)gathered)[i]);
  return comm_allreduce_sum(communicator, &moments->row_count, 1);
}

static centrik_status fit_columns(job *job, communicator *communicator,
                                  const centrik_matrix *matrix, int64_t first_row,
                                  transform *transform) {
  int64_t columns = transform->column_count;
  moments moments = {.communicator = communicator,
                     .row_count = matrix->rows,
                     .column_count = columns,
                     .shift = transform->shift};
  double *means = NULL;
  ALLOCATE(&job->arena, means, columns);
  ALLOCATE(&job->arena, moments.max_deviations, job->thread_count * columns);
  scan scan = {matrix, 0, matrix->rows, true, find_max_deviations, .user = &moments};
  TRY(scan_rows(job, &scan));
  for (int64_t i = 0; i < job->thread_count * columns; i++) {
    if (!(moments.max_deviations[i] <= MAX_INPUT_MAGNITUDE))
      return report_invalid_value(job, matrix, transform, "row", first_row);
    moments.max_deviations[i % columns] =
        fmax(moments.max_deviations[i % columns], moments.max_deviations[i]);
  }
  TRY(allreduce_deviations(job, &moments));
  TRY(compute_moments(job, scan, 1, means));
  for (int64_t j = 0; j < columns; j++) transform->shift[j] += means[j] * moments.max_deviations[j];
  TRY(compute_moments(job, scan, 2, means));
  for (int64_t j = 0; j < columns; j++) {
    double deviation = sqrt(means[j]) * moments.max_deviations[j];
    transform->scale[j] = deviation > 0x1p-1000 ? 1 / deviation : 1;
  }
  transform->is_affine = true;
  return CENTRIK_OK;
}

centrik_status fit_standardization(job *job, communicator *communicator,
                                   const centrik_matrix *matrix, int64_t first_row,
                                   transform *transform) {
  TRY_SCOPED(&job->arena, fit_columns(job, communicator, matrix, first_row, transform));
  return CENTRIK_OK;
}
