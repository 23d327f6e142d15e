/* The center_methods of k-medoids. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEDOIDS_MEDOID_METHODS_H
#define CENTRIK_CLUSTER_BOUNDS_MEDOIDS_MEDOID_METHODS_H

#include "cluster/bounds/alternation.h"

/* Sets the methods of `search`. Medoids move only to `candidates`, which are ascending, and which
 * it borrows. */
centrik_status use_medoid_methods(alternation *search, centrik_row_list candidates);

#endif
