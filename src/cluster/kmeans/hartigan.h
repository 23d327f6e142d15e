/* Hartigan's method on the host: J. Hartigan and M. Wong, "A k-means clustering algorithm", Applied
 * Statistics 28, 1979. One row at a time moves to another cluster if that lowers the objective,
 * counting the shift of both means. It escapes many of the optima at which Lloyd's algorithm ends.
 *
 * A pass skips a row while its own and its second cluster have shifted less than the row's margin.
 * That test ignores the other clusters, so the labels need not be the nearest centers. */
#ifndef CENTRIK_CLUSTER_KMEANS_HARTIGAN_H
#define CENTRIK_CLUSTER_KMEANS_HARTIGAN_H

#include "base/arena.h"

enum {
  HARTIGAN_COLUMN_MULTIPLE = 4,
  HARTIGAN_MAX_CLUSTERS = 512 /* a power of two */
};

typedef struct host_rows {
  int count;
  int column_count;
  int stride; /* column_count rounded up to HARTIGAN_COLUMN_MULTIPLE; the padding is 0 */
  float *values;
  float *weights; /* positive */
} host_rows;

typedef struct host_cluster {
  double weight;
  double error;       /* the weighted squared distances from its rows to its mean */
  double utility;     /* their increase at the rows' second cluster, as of hartigan_measure */
  double path_length; /* the sum of its mean's shifts */
  int row_count;
  bool is_changed; /* since hartigan_measure */
} host_cluster;

typedef struct row_state {
  double expiry;  /* the row is visited once the path lengths of its two clusters add up to this */
  float distance; /* squared, as of hartigan_measure */
  float second_distance;
  int16_t label;
  int16_t second_label;
} row_state;

typedef struct host_partition {
  const host_rows *rows;
  int k;
  int capacity;
  double objective;
  double operations; /* spent so far; a count that depends on no hardware */
  host_cluster *clusters;
  row_state *row_states;
  double *means;       /* capacity x rows->stride */
  float *centers;      /* the means by groups of lanes: [group][column][lane] */
  float *pass_centers; /* `centers` at the end of the last pass */
  float *center_weights;
  int *active_rows; /* scratch */
} host_partition;

/* Returns the operations that a pass counts for a row that it does not skip. */
double estimate_visit_operations(int64_t column_count, int k);

/* Allocates a partition of up to `capacity` <= HARTIGAN_MAX_CLUSTERS clusters. */
centrik_status hartigan_create(arena *arena, const host_rows *rows, int capacity,
                               host_partition *created);

/* Puts each row in the cluster of the nearest of k row-major `centers`. */
void hartigan_start(host_partition *partition, const double *centers, int k);

/* Copies all but `operations`. The two must have the same rows and capacity. */
void hartigan_copy(const host_partition *source, host_partition *destination);

/* Visits the rows once, and returns the decrease of the objective. */
double hartigan_run_pass(host_partition *partition);

/* Moves `row` to a new last cluster. Returns false, and does nothing, if the row has nearly all the
 * weight of its cluster. */
bool hartigan_add_cluster(host_partition *partition, int row);

/* Moves the rows of `cluster` to their best other ones. The last cluster then takes its label. */
void hartigan_remove_cluster(host_partition *partition, int cluster);

/* Updates the rows' distances and the clusters' utilities. */
void hartigan_measure(host_partition *partition);

/* Recomputes the changed means and the objective from the labels, which discards the rounding
 * errors of the moves, and then calls hartigan_measure. */
void hartigan_recompute(host_partition *partition);

#endif
