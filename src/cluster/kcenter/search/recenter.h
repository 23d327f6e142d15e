/* Moves each center toward its cluster's 1-center: the member whose farthest member is nearest.
 *
 * A member's maximum distance to a few outer rows of its cluster is a lower bound on its radius.
 * Each iteration evaluates the member with the lowest bound, and adds the row farthest from it to
 * the outer rows. All clusters do so at once, in two passes of one distance for each row. */
#ifndef CENTRIK_CLUSTER_KCENTER_SEARCH_RECENTER_H
#define CENTRIK_CLUSTER_KCENTER_SEARCH_RECENTER_H

#include "cluster/kcenter/search/host_assignment.h"

enum { RECENTER_ITERATIONS = 3 }; /* changing it changes results */

/* Moves the centers from index fixed_count on to sites that are not excluded, without increasing
 * any cluster's radius. The assignment must be current, and needs host_assignment_update
 * afterwards. The metric must not be precomputed. */
centrik_status recenter_clusters(host_assignment *assignment, int fixed_count,
                                 const bool *is_excluded);

#endif
