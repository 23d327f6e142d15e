/* The host side of cl/kmeans/row_bounds.cl. */
#ifndef CENTRIK_OPS_KMEANS_METHODS_ROW_BOUNDS_H
#define CENTRIK_OPS_KMEANS_METHODS_ROW_BOUNDS_H

#include "ops/kmeans/method.h"

typedef struct row_bounds {
  row_array *gaps; /* one real for each row; NULL if the method keeps none */
  bool are_valid;  /* the previous assignment wrote them */
} row_bounds;

/* Creates the gaps in the data set's arena, unless reading and writing them would cost more than
 * the distances to `capacity` centers. */
static inline centrik_status row_bounds_init(row_bounds *bounds, const dataset *dataset,
                                             int capacity) {
  enum { MIN_OPERATIONS = 128 };
  bool is_profitable = dataset->column_count * (capacity + 8) >= MIN_OPERATIONS;
  *bounds = (row_bounds){0};
  if (!should_use_optimization(dataset, OPTIMIZATION_ROW_BOUNDS, is_profitable)) return CENTRIK_OK;
  return row_reals_create(dataset, 1, &bounds->gaps);
}

/* Returns the decrements for a pass that writes the gaps, or NULL if it must not read them. */
static inline const replicated_array *row_bounds_begin_pass(row_bounds *bounds,
                                                            const assignment *assignment) {
  bool is_usable = bounds->are_valid && assignment->is_continuation &&
                   should_use_optimization(assignment->dataset, OPTIMIZATION_ROW_BOUNDS, true);
  bounds->are_valid = bounds->gaps != NULL;
  return is_usable ? assignment->arrays->decrements : NULL;
}

#endif
