/* The second half of an annealing step: assigns the unassigned rows, and moves medoids. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEDOIDS_RECREATE_H
#define CENTRIK_CLUSTER_BOUNDS_MEDOIDS_RECREATE_H

#include "cluster/bounds/medoids/annealer.h"

/* Returns the open cluster other than `excluded` in which `demand` at the row's costs adds the
 * least energy, or -1. It looks beyond the row's list only if that has no cluster with room. */
int find_best_cluster(const annealer *annealer, int row, int64_t demand, int excluded);

/* Inserts the unassigned rows in random order, or by descending demand with some noise. */
void insert_rows(annealer *annealer);

/* Moves the medoid of each cluster that this step changed, if a tried site lowers its cost. */
void recenter_changed_clusters(annealer *annealer);

#endif
