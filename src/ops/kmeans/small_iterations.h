/* Complete runs of Lloyd's algorithm in one launch, for small data sets:
 * cl/kernels/kmeans/run_small_iterations.cl. */
#ifndef CENTRIK_OPS_KMEANS_SMALL_ITERATIONS_H
#define CENTRIK_OPS_KMEANS_SMALL_ITERATIONS_H

#include "ops/kmeans/center_updater.h"
#include "ops/kmeans/cost_format.h"

typedef struct small_iterations small_iterations;

/* The data set's arena owns the result. Sets *created to NULL unless the rows are in one resident
 * block, and so few that one work-group is faster than two launches an iteration. */
centrik_status small_iterations_create(center_updater *updater, small_iterations **created);

/* Queues first_phases of the updater, and then assignments, each followed by an update, until the
 * status changes, max_assignment_count have run, or the launch would take too long. The launch also
 * measures the distances and the cluster costs of its last assignment. */
centrik_status small_iterations_queue(small_iterations *iterations, unsigned first_phases,
                                      int64_t max_assignment_count, cost_format format);

/* Copies each row's reduced distance to its center, as of the last launch, to `distances`. */
centrik_status small_iterations_copy_distances(const small_iterations *iterations,
                                               row_array *distances);

/* Copies the k errors and then the k utilities of the last launch to `sums`. */
centrik_status small_iterations_read_costs(const small_iterations *iterations, int64_t *sums);

#endif
