/* A prediction with several nearest centers for each row. */
#ifndef CENTRIK_CLUSTER_COMMON_NEAREST_CENTERS_H
#define CENTRIK_CLUSTER_COMMON_NEAREST_CENTERS_H

#include "cluster/common/solution.h"

/* Like label_rows, and sets solution->neighbors to each row's options->neighbor_count nearest. */
centrik_status list_nearest_centers(const dataset *dataset, const centrik_options *options,
                                    solution *solution);

#endif
