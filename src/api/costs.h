/* The costs of a call under the `precomputed` and `graph` metrics. */
#ifndef CENTRIK_API_COSTS_H
#define CENTRIK_API_COSTS_H

#include "api/call_state.h"

/* Redirects call->rows to the matrix of costs. For a graph that is only a shape, with a
 * path_finder, until complete_graph_costs. */
centrik_status load_costs(call *call);

/* Computes the part of a graph's matrix that the validated options need, if any. */
centrik_status complete_graph_costs(call *call);

#endif
