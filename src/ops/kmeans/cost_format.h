/* The fixed-point format of cl/kmeans/cluster_costs.cl. */
#ifndef CENTRIK_OPS_KMEANS_COST_FORMAT_H
#define CENTRIK_OPS_KMEANS_COST_FORMAT_H

typedef struct cost_format {
  double max_cost; /* of one row; 0 to measure no costs */
  double scale_root;
} cost_format;

#endif
