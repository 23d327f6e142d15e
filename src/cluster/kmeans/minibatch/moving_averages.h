/* The statistics of each cluster in mini-batch k-means, as exponential moving averages over the
 * batches. Positions and costs are in grid steps (ops/minibatch/grid.h). */
#ifndef CENTRIK_CLUSTER_KMEANS_MINIBATCH_MOVING_AVERAGES_H
#define CENTRIK_CLUSTER_KMEANS_MINIBATCH_MOVING_AVERAGES_H

#include "ops/minibatch/batch.h"

typedef struct moving_averages {
  int k;
  int64_t column_count;
  float *means;
  double *weights;
  double *removal_losses;
  /* Each batch is one step of the power iteration, so an axis approaches the cluster's first
   * principal direction, times its variance along that and its weight. */
  float *axes;
  /* The plain means of the rows of the last epoch, which weights every row alike. */
  float *final_means;
  double *final_weights;
  double decay;        /* the factor of the old statistics in the next batch */
  bool is_final_epoch; /* the next batch counts in final_means */
} moving_averages;

/* Starts from k transformed centers with no weight and random axes. The data set's arena owns the
 * arrays. */
centrik_status moving_averages_create(const integer_grid *grid, const double *centers, int k,
                                      uint64_t random_key, moving_averages *averages);

/* A cluster_visitor whose `user` is a moving_averages. */
void moving_averages_update(void *user, int cluster, const cluster_totals *totals);

/* Replaces each mean by its final mean, if that has any rows. */
void moving_averages_finish(moving_averages *averages);

#endif
