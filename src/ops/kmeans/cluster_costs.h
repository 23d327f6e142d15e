/* The cost of each k-means cluster, and the cost of removing it. */
#ifndef CENTRIK_OPS_KMEANS_CLUSTER_COSTS_H
#define CENTRIK_OPS_KMEANS_CLUSTER_COSTS_H

#include "ops/kmeans/partition.h"

typedef struct cluster_costs {
  double *errors;    /* the weighted reduced distances from a cluster's rows to its center */
  double *utilities; /* how much those would grow at the rows' second nearest center */
  accumulator *accumulator;
  int64_t *sums;
} cluster_costs;

/* Creates the arrays, for the partition's capacity, in its data set's arena. */
centrik_status cluster_costs_create(const partition *partition, cluster_costs *costs);

/* Sets the fixed-point format for later assignments. `objective` > 0 approximates theirs, and a row
 * adds at most that to a cost. */
void cluster_costs_request(partition *partition, double objective);

/* Collective. Fills errors and utilities for the centers of the last assignment, of which there are
 * at least two. That assignment must follow the last cluster_costs_request. */
centrik_status cluster_costs_measure(cluster_costs *costs, const partition *partition);

#endif
