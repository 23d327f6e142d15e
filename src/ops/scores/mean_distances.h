/* Each row's mean distance to groups of points, computed without a distance matrix. */
#ifndef CENTRIK_OPS_SCORES_MEAN_DISTANCES_H
#define CENTRIK_OPS_SCORES_MEAN_DISTANCES_H

#include "data/exec/arrays.h"

/* Group g is points [offsets[g], offsets[g + 1]), and may be empty. */
typedef struct point_groups {
  int count;
  const int32_t *offsets;
  const int64_t *sites; /* the site of each point; NULL if the points are store->given_centers */
} point_groups;

/* For each row with labels[row] >= 0, sets intra_means[row] to its mean distance to group
 * labels[row], and inter_means[row] to the minimum of its mean distances to the other groups. The
 * caller owns both arrays. Distances are in transformed units, and identical on every device. */
centrik_status compute_mean_distances(const dataset *dataset, const int32_t *labels,
                                      point_groups groups, double *intra_means,
                                      double *inter_means);

#endif
