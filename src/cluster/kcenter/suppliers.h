/* Farthest-first for the k-supplier problem, in which a row cannot always be its own center: the
 * farthest row's nearest allowed site becomes a center. Under a true metric the radius is at most 3
 * times the optimum. */
#ifndef CENTRIK_CLUSTER_KCENTER_SUPPLIERS_H
#define CENTRIK_CLUSTER_KCENTER_SUPPLIERS_H

#include "ops/kcenter/coverage.h"

typedef struct supplier_result {
  far_row farthest;   /* from the final centers */
  double lower_bound; /* some row is at least this far from every allowed site */
} supplier_result;

/* Adds centers until the coverage is full, no allowed site remains, or the reduced target_radius is
 * met or proven unreachable. */
centrik_status traverse_suppliers(coverage *coverage, centrik_row_list candidates,
                                  double target_radius, supplier_result *result);

#endif
