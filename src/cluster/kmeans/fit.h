/* k-means on all rows of a data set: initialization, restarts of Lloyd's algorithm, and the
 * search that options->effort selects. */
#ifndef CENTRIK_CLUSTER_KMEANS_FIT_H
#define CENTRIK_CLUSTER_KMEANS_FIT_H

#include "base/random.h"
#include "cluster/common/solution.h"

typedef centrik_status fit_points_fn(const dataset *dataset, const centrik_options *options,
                                     const double *initial_centers, solution *solution);

/* Fills `solution`, whose arrays the data set's arena owns. `initial_centers` is NULL, or k
 * transformed points that replace options->init. */
centrik_status fit_all_rows(const dataset *dataset, const centrik_options *options,
                            const double *initial_centers, solution *solution);

/* Creates a data set of `count` distinct rows of `parent`, sampled by weight, in the parent's
 * arena. */
centrik_status create_weighted_sample(const dataset *parent, int64_t count, random_stream *random,
                                      dataset **sample);

/* Runs `fit_points` on a weighted sample of options.sample rows, which it allocates in the parent's
 * arena. Fills the options.k centers of `result`, and its scalars; the objective is an estimate. If
 * the sample has fewer than k distinct rows, the centers from result->k on are duplicates. */
centrik_status fit_sample(const dataset *parent, centrik_options options, fit_points_fn *fit_points,
                          const double *initial_centers, random_stream *random, solution *result);

/* Computes the objective of a single cluster, divided by the total weight and the column count. */
centrik_status compute_mean_variance(const dataset *dataset, double *variance);

/* Sets the labels, distances and objective of `solution` from its centers. */
centrik_status assign_once(const dataset *dataset, solution *solution);

#endif
