/* Improves or repairs a k-medoids solution with size bounds by annealing one region of neighboring
 * clusters at a time, as in M. Gnägi and P. Baumann, "A matheuristic for large-scale capacitated
 * clustering", Computers & Operations Research 132, 2021. A small input is one region. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEDOIDS_REGIONS_H
#define CENTRIK_CLUSTER_BOUNDS_MEDOIDS_REGIONS_H

#include "base/random.h"
#include "cluster/bounds/size_bounds.h"
#include "data/dataset/dataset.h"

typedef struct region_search {
  const dataset *dataset;
  const size_bounds *bounds;
  centrik_row_list candidates; /* ascending */
  int k;
  int kept_count; /* the medoids of the first clusters never move */
  random_stream *random;
  /* The solution, which the functions change in place. Outliers stay outliers. */
  int64_t *sites;
  double *points;
  int32_t *labels;
} region_search;

/* Searches for a cheaper solution, with the work budget of `effort`, which is above quick. */
centrik_status improve_regions(region_search search, centrik_effort effort);

/* Searches around the clusters that violate their bounds until none does, or the budget of `effort`
 * is spent. */
centrik_status repair_regions(region_search search, centrik_effort effort);

#endif
