/* Alternating k-medoids, the analogue of Lloyd's algorithm: assign the rows, then make each
 * cluster's best member its medoid. F. Maranzana, "On the location of supply points to minimize
 * transport costs", Operational Research Quarterly 15, 1964. It is fast, but often ends well above
 * the cost of a swap optimum. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_SWAP_ALTERNATE_H
#define CENTRIK_CLUSTER_KMEDOIDS_SWAP_ALTERNATE_H

#include "cluster/kmedoids/swap/swap_search.h"

/* A local_search_fn. It converges when no medoid changes and no empty cluster can be relocated to
 * lower the cost. If sites are not rows, every candidate counts as a member of every cluster. */
centrik_status run_alternating_search(swap_search *search);

#endif
