/* The transportation problem on center lists: successive shortest paths (R. Ahuja, T. Magnanti and
 * J. Orlin, "Network Flows", 1993, section 9.7) on a graph with one node for each cluster, as in
 * T. Tokuyama and J. Nakano, "Efficient algorithms for the Hitchcock transportation problem", SIAM
 * Journal on Computing 24, 1995.
 *
 * The arc from one cluster to another is a heap of the rows that can move along it. One more node,
 * the sink, takes between min_loads[i] and max_loads[i] from cluster i. The dual variables are
 * prices: a flow is optimal if every row is at its lowest key, clusters above the sink's price are
 * at max_loads, and those below it are at min_loads. */
#ifndef CENTRIK_CLUSTER_BOUNDS_TRANSPORT_H
#define CENTRIK_CLUSTER_BOUNDS_TRANSPORT_H

#include "ops/bounds/center_lists.h"

typedef struct transport {
  center_lists *lists;
  int cluster_count; /* k, plus 1 with outliers; it is also the index of the sink */
  /* The caller fills these three. The total supply must be between the sums of the bounds. */
  int32_t *supplies; /* for each row */
  int64_t *min_loads;
  int64_t *max_loads;
  double *prices; /* for each cluster, then the sink. Any values are a valid start */
  struct transport_graph *graph;
} transport;

/* Allocates the arrays of *transport in the arena of the lists' data set. */
centrik_status transport_init(transport *transport, center_lists *lists);

/* Makes the flows of the lists optimal, starting from their present values and transport->prices.
 * No price falls. *is_feasible is false if the lists allow no flow within the bounds. */
centrik_status transport_solve(transport *transport, bool *is_feasible);

/* After an infeasible solve: returns whether more flow into `cluster` lowers the infeasibility. */
bool transport_needs_flow(const transport *transport, int cluster);

/* Returns whether `key` is below `other_key` by more than their rounding errors. */
static inline bool is_lower_key(double key, double other_key) {
  return key < other_key - 0x1p-40 * fabs(other_key);
}

#endif
