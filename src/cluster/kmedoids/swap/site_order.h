/* The order in which candidates are evaluated. If the candidates in one vector are near each other,
 * most rows are far from all of them, and the evaluation skips those rows. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_SWAP_SITE_ORDER_H
#define CENTRIK_CLUSTER_KMEDOIDS_SWAP_SITE_ORDER_H

#include "ops/kmedoids/medoids.h"

/* Replaces *sites with a permutation in the data set's arena that consists of short runs of nearby
 * sites. Consecutive runs are far apart, so a batch has swaps for many clusters. *sites is
 * unchanged if that cannot help. The order affects the search, and depends only on the input. */
centrik_status order_sites_for_evaluation(const medoids *medoids, centrik_row_list *sites);

#endif
