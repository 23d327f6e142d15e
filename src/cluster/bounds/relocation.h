/* Moving centers between distant clusters, which alternation.h cannot do. The prices estimate where
 * a center is worth least, and where another would be worth most. */
#ifndef CENTRIK_CLUSTER_BOUNDS_RELOCATION_H
#define CENTRIK_CLUSTER_BOUNDS_RELOCATION_H

#include "cluster/bounds/alternation.h"

typedef struct scored_cluster {
  double score;
  int cluster;
} scored_cluster;

typedef struct center_values {
  scored_cluster *removal_losses;
  scored_cluster *split_losses; /* the negated gain of a second center in the cluster */
} center_values;

/* Allocates values of 0, by cluster, in the data set's arena. */
centrik_status center_values_create(const alternation *search, center_values *created);

/* Counts some rows of a cluster: their supply, their cost, and the sum of the gaps from their keys
 * to their next lowest ones. */
void add_center_value(const alternation *search, center_values values, int cluster, double supply,
                      double cost, double gap_sum);

/* Sorts both arrays in ascending order. */
void sort_center_values(const alternation *search, center_values values);

/* Relocates `count` centers of the sorted `values`, each drawn from about the first `window`. It
 * reads search->assignment.labels. */
centrik_status relocate_centers(alternation *search, center_values values, int count,
                                int64_t window);

/* From search->centers: repeatedly relocates a few, iterates, and keeps the outcome if it is
 * cheaper. It stops after about max_iterations in all. */
centrik_status run_priced_relocations(alternation *search, int64_t max_iterations,
                                      bool *has_improved);

#endif
