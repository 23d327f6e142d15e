/* The first half of an annealing step: unassigns rows, and opens or closes clusters. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEDOIDS_RUIN_H
#define CENTRIK_CLUSTER_BOUNDS_MEDOIDS_RUIN_H

#include "cluster/bounds/medoids/annealer.h"

/* Applies a random operator, and records its changes in `annealer` in place of the last step's. */
void ruin_solution(annealer *annealer, int64_t step);

#endif
