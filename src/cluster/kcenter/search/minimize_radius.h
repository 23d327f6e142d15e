/* The local search of k-center at normal and thorough effort. First the clusters are recentered.
 * Then a set-cover search covers a core set of the rows within a decreasing radius; each cover is
 * evaluated on all rows, and the rows that it misses join the core set. If options->radius is
 * given, the search decreases the number of centers instead. */
#ifndef CENTRIK_CLUSTER_KCENTER_SEARCH_MINIMIZE_RADIUS_H
#define CENTRIK_CLUSTER_KCENTER_SEARCH_MINIMIZE_RADIUS_H

#include "cluster/common/solution.h"

/* Improves a labelled solution that has at least one center outside options->keep. Updates its
 * center_rows, k and lower_bound, never for the worse; the caller must then recompute its labels,
 * distances and objective. */
centrik_status minimize_radius(const dataset *dataset, const centrik_options *options,
                               solution *solution);

#endif
