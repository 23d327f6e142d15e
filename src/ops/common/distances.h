/* Operations on a row array that holds one reduced distance for each row. */
#ifndef CENTRIK_OPS_COMMON_DISTANCES_H
#define CENTRIK_OPS_COMMON_DISTANCES_H

#include "ops/common/point_set.h"

/* Fills `distances` with the reduced distance from each row to the center with index
 * labels[row]. */
centrik_status distances_measure(row_array *distances, const row_array *labels,
                                 const point_set *centers);

/* Stores the exact sum of weight * reduced distance in `total`. */
centrik_status distances_sum_reduced(const row_array *distances, double *total);

/* Stores the exact sum of weight * reduced_to_distance(reduced distance) in `total`. */
centrik_status distances_sum(const row_array *distances, double *total);

/* Finds the row of positive weight with the maximum reduced distance. The lowest row wins a tie. */
centrik_status distances_find_farthest(row_array *distances, int64_t *row, double *distance);

/* Finds the maximum reduced distance of all rows, whatever their weights. */
centrik_status distances_find_max(row_array *distances, double *distance);

/* Fills the caller's row-major `distances`, of row_count x count values, with the reduced
 * distance from every row to each of the transformed `points`. */
centrik_status compute_pairwise_distances(const dataset *dataset, const double *points, int count,
                                          double *distances);

/* The reduced distances from consecutive rows to consecutive points. */
typedef struct distance_batch {
  int64_t first_row;
  int64_t row_count;
  int first_point;
  int point_count;
  centrik_type precision;
  const void *values; /* point_count x row_count, in that precision */
} distance_batch;

/* Both indices count from the start of the batch. */
static inline double get_batch_distance(const distance_batch *batch, int point, int64_t row) {
  int64_t index = point * batch->row_count + row;
  return batch->precision == CENTRIK_FLOAT32 ? ((const float *)batch->values)[index]
                                             : ((const double *)batch->values)[index];
}

typedef void distance_batch_fn(void *user, const distance_batch *batch);

/* Calls `visit` with the distances from the local rows to the transformed `points`, in batches.
 * Each row meets the points in ascending order. */
centrik_status visit_pairwise_distances(const dataset *dataset, const double *points, int count,
                                        distance_batch_fn *visit, void *user);

#endif
