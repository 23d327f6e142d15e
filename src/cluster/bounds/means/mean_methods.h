/* The center_methods of k-means. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEANS_MEAN_METHODS_H
#define CENTRIK_CLUSTER_BOUNDS_MEANS_MEAN_METHODS_H

#include "cluster/bounds/alternation.h"

/* Sets the methods of `search`, and its stopping rule from options->tolerance. */
centrik_status use_mean_methods(alternation *search);

/* If converting `points`, the means of `labels`, to input units loses digits: sets *input_centers
 * to the centers in those units, and `points` to their points. Otherwise sets it to NULL. */
centrik_status convert_means(const alternation *search, const int32_t *labels, double *points,
                             const double **input_centers);

#endif
