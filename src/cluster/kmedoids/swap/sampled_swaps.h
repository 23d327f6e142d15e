/* k-medoids for inputs that are too large to evaluate every swap on every row.
 *
 * CLARA (Kaufman and Rousseeuw, "Finding Groups in Data", chapter 3) searches only a sample.
 * Evaluating every candidate on a sample is from A. de Mathelin et al., "OneBatchPAM", AAAI 2025.
 * Here those estimates only select the top candidates, whose swaps are evaluated on all rows. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_SWAP_SAMPLED_SWAPS_H
#define CENTRIK_CLUSTER_KMEDOIDS_SWAP_SAMPLED_SWAPS_H

#include "base/random.h"
#include "cluster/kmedoids/swap/swap_search.h"

/* Returns the number of rows on which to estimate swap deltas, or 0 if a full pass is within
 * budget. It depends only on the input's dimensions. */
int64_t get_estimation_sample_size(const dataset *dataset, int64_t candidate_count, int k);

/* Creates, in the data set's arena, a search on sample_size distinct rows of `full`, drawn by
 * weight. Its candidates are those rows if all are candidates of `full`, and otherwise at most
 * sample_size evenly spaced candidates of `full`. The caller sets its medoids. */
centrik_status create_sampled_search(const swap_search *full, int64_t sample_size,
                                     random_stream random, swap_search *sampled);

/* Improves the medoids of `full` with the candidates whose deltas are lowest on `sampled`. Both
 * searches must have the same medoids. It allocates scratch space in the data set's arena. */
centrik_status apply_estimated_swaps(swap_search *full, swap_search *sampled);

#endif
