/* Greedy k-means++: D. Arthur and S. Vassilvitskii, "k-means++: the advantages of careful
 * seeding", SODA 2007. The first center is a row sampled by weight. For each later one, 2 + ln k
 * candidate rows are sampled by weight times reduced distance, and the one that lowers the total
 * most is selected.
 *
 * The candidates of many steps are sampled in advance from one set of distances. Rejection
 * sampling then accepts each with probability (current distance) / (distance when sampled). That
 * gives exactly the same distribution, and one pass over the rows serves all of those steps. */
#ifndef CENTRIK_CLUSTER_SEEDING_KMEANS_PP_H
#define CENTRIK_CLUSTER_SEEDING_KMEANS_PP_H

#include "base/random.h"
#include "data/exec/arrays.h"

/* Fills the caller's `sites` with k distinct sites, or fewer if every row's distance reaches 0,
 * and stores their number in `selected_count`. It supports every metric. `distances` is scratch
 * space. */
centrik_status seed_kmeans_pp(row_array *distances, int k, random_stream *random, int64_t *sites,
                              int *selected_count);

#endif
