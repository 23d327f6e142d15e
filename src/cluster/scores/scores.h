/* Internal validity scores of any labelling. */
#ifndef CENTRIK_CLUSTER_SCORES_SCORES_H
#define CENTRIK_CLUSTER_SCORES_SCORES_H

#include "cluster/scores/labelled_rows.h"

typedef struct silhouette_request {
  int64_t max_rows; /* larger inputs are sampled; 0 for CENTRIK_SILHOUETTE_ROWS, with a warning */
  uint64_t seed;    /* of the sample */
  int given_center_count; /* if not 0, this many store->given_centers replace the medoids */
} silhouette_request;

/* Sets three fields of *scores: silhouette (P. Rousseeuw, "Silhouettes: a graphical aid to the
 * interpretation and validation of cluster analysis", 1987); medoid_silhouette, in which each
 * cluster's medoid replaces its rows; and silhouette_rows. Sets *min_resolved_distance to the
 * smallest distance that the precision must resolve, in transformed units: the mean distance within
 * clusters, or the denominator of some row's width if that is less. A precomputed matrix must be
 * square. */
centrik_status compute_silhouettes(const dataset *dataset, const labelled_rows *labelled,
                                   silhouette_request request, centrik_scores *scores,
                                   double *min_resolved_distance);

/* Sets scores->davies_bouldin (D. Davies and D. Bouldin, "A cluster separation measure", 1979) and
 * scores->calinski_harabasz (T. Calinski and J. Harabasz, "A dendrite method for cluster analysis",
 * 1974). Both use Euclidean distances to cluster means, so they are NaN for geographic and
 * precomputed input. */
centrik_status compute_mean_scores(const dataset *dataset, const labelled_rows *labelled,
                                   centrik_scores *scores);

#endif
