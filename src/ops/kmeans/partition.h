/* A partition of the rows by nearest center. Labels, cluster sums and centers stay on the devices,
 * and the host queues several of Lloyd's iterations before it reads their outcome.
 *
 * Every function that takes a partition with LABELS_AND_MEANS is collective. Centers are
 * transformed points, row-major. */
#ifndef CENTRIK_OPS_KMEANS_PARTITION_H
#define CENTRIK_OPS_KMEANS_PARTITION_H

#include "kmeans/iteration_state.h"
#include "ops/common/point_set.h"
#include "ops/kmeans/cost_format.h"

/* The status for labels that cannot be the nearest centers, which only a faulty device gives. */
#define WRONG_ASSIGNMENT_ERROR CENTRIK_ERROR_DEVICE

typedef struct partition {
  const dataset *dataset;
  int capacity;       /* the largest k */
  row_array *labels;  /* up to date after partition_measure or partition_export_labels */
  point_set *centers; /* those of the last assignment */
  double *weights;    /* of each cluster, as of partition_read_centers */
  /* As of the last partition_iterate. The caller may change it; the next one continues from it. */
  iteration_state_t state;
  cost_format cost_format; /* see cluster_costs_request */
  /* If not NULL, the launch of the last assignment has measured its distances and costs. */
  const struct small_iterations *measuring_launch;
  struct partition_internals *internals;
} partition;

/* LABELS_ONLY allows partition_assign, once, then partition_export_labels or partition_measure. */
typedef enum partition_use { LABELS_ONLY, LABELS_AND_MEANS } partition_use;

/* Creates a partition of unlabelled rows, owned by the data set's arena. */
centrik_status partition_create(const dataset *dataset, int capacity, partition_use use,
                                partition **created);

/* Labels each row with the nearest of k centers; the lowest label wins a tie. */
centrik_status partition_assign(partition *partition, const double *centers, int k);

/* Sets the k centers of the first assignment of the next partition_iterate, replacing the means. */
centrik_status partition_set_centers(partition *partition, const double *centers, int k);

/* Sets iteration_count to -1, and disables min_shift and min_gain: the iterations then converge
 * only when no label changes. */
void partition_reset_state(partition *partition);

/* Runs at least one assignment, and a few more while the state's status is ITERATION_RUNNING and
 * its iteration_count is below max_iterations. How many depends on the device; results do not. */
centrik_status partition_iterate(partition *partition, int64_t max_iterations);

/* Copies the centers of the last assignment to `centers`, and updates partition->weights. */
centrik_status partition_read_centers(partition *partition, double *centers);

/* Copies the mean of each cluster as of the last assignment; an empty cluster has its center. */
centrik_status partition_read_means(const partition *partition, double *means);

/* Records that the next centers are unrelated to the last, so bounds would prune nothing. */
void partition_restart(partition *partition);

/* Puts row i in cluster i mod k, before any other assignment, and replaces each of the k centers by
 * its cluster's mean, if that has one. */
centrik_status partition_assign_round_robin(partition *partition, double *centers, int k);

/* Like partition_assign_round_robin, with the given labels in [0, k). It may be repeated. */
centrik_status partition_assign_labels(partition *partition, const row_array *labels,
                                       double *centers, int k);

/* Queues what brings partition->labels up to date. Not collective. */
centrik_status partition_export_labels(const partition *partition);

/* Writes each row's reduced distance to its center, and sets *total to their weighted sum. */
centrik_status partition_measure(const partition *partition, row_array *distances, double *total);

/* Releases the memory of the assignment methods. Afterwards only `labels` may be used. */
void partition_close(partition *partition);

#endif
