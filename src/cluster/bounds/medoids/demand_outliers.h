/* The outliers of a fit with demands. A flow cannot select them, because it counts demands and not
 * rows. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEDOIDS_DEMAND_OUTLIERS_H
#define CENTRIK_CLUSTER_BOUNDS_MEDOIDS_DEMAND_OUTLIERS_H

#include "cluster/bounds/size_bounds.h"
#include "data/dataset/dataset.h"

/* Sets is_outlier for bounds->outlier_count rows: those that fit no cluster or, if that is more,
 * forced_count rows whose demands suit the bounds least; then those of the highest `costs`. Sets
 * *fits to whether k clusters within the bounds can hold the total demand of the others. */
centrik_status select_demand_outliers(const dataset *dataset, const size_bounds *bounds, int k,
                                      const double *costs, int64_t forced_count, bool *is_outlier,
                                      bool *fits);

#endif
