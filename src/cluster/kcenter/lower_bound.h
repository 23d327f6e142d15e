/* A k-center bound is proven for the transformed rows and for distances in the working precision.
 * This makes it hold for the input's own values. */
#ifndef CENTRIK_CLUSTER_KCENTER_LOWER_BOUND_H
#define CENTRIK_CLUSTER_KCENTER_LOWER_BOUND_H

#include "data/dataset/dataset.h"

/* Returns `bound`, a reduced distance >= 0, less the maximum by which rounding can have raised a
 * distance of that size. Returns it unchanged where distances are exact. */
double subtract_rounding_error(const dataset *dataset, double bound);

#endif
