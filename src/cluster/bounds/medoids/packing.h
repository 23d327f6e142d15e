/* k-medoids with size bounds on a table of costs: the problem, and a solution that changes one row
 * or medoid at a time. ruin_recreate.h searches on it. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEDOIDS_PACKING_H
#define CENTRIK_CLUSTER_BOUNDS_MEDOIDS_PACKING_H

#include "cluster/bounds/size_bounds.h"

#include <math.h>

typedef struct packing_problem {
  int row_count;
  int site_count;
  int k;
  int kept_count;     /* the medoids of the first clusters never move */
  const float *costs; /* row_count x site_count; weighted, and about 1 for a typical row's medoid */
  const double *weights; /* positive */
  size_bounds bounds;    /* its demands are those of these rows, and never NULL */
} packing_problem;

typedef struct nearby_item {
  float distance;
  int32_t index;
} nearby_item;

/* For each of several owners, its `length` nearest items in ascending order. */
typedef struct nearby_lists {
  nearby_item *items;
  int length;
} nearby_lists;

typedef struct packed_cluster {
  int site;      /* -1 if the cluster is closed; it then has no rows and no bounds */
  int first_row; /* of a circular list; -1 if it is empty */
  int size;
  int64_t load;
  double cost;
} packed_cluster;

typedef struct packed_row {
  int32_t cluster; /* -1 while it is unassigned */
  int32_t next;
  int32_t previous;
} packed_row;

typedef struct packing {
  const packing_problem *problem;
  nearby_lists sites_by_row; /* by cost */
  nearby_lists rows_by_site; /* by cost / weight */
  bool scans_clusters;       /* that is faster than scanning sites_by_row for open sites */
  int cluster_capacity;
  packed_cluster *clusters;
  packed_row *rows;
  int32_t *site_clusters; /* by site: its cluster, or -1 */
  int open_count;
  int violated_count; /* of clusters */
  int64_t violation;  /* the sum of get_violation over the open clusters */
  double cost;
} packing;

/* Allocates a packing with cluster_capacity closed clusters, and no row assigned. */
centrik_status packing_init(packing *packing, arena *arena, const packing_problem *problem,
                            int cluster_capacity);

/* Replaces the solution with k open clusters. */
void packing_reset(packing *packing, const int32_t *sites, const int32_t *labels);

/* Writes the solution, which must have k open clusters, with those numbered from 0. */
void packing_export(const packing *packing, int32_t *sites, int32_t *labels);

/* Moves a medoid to a site that is not open, and keeps its rows. The site -1 closes the cluster,
 * which must be empty. */
void packing_set_site(packing *packing, int cluster, int site);

/* Returns the cost of the cluster's rows at `site`, or a partial sum of at least `limit`. */
double packing_sum_costs(const packing *packing, int cluster, int site, double limit);

static inline const nearby_item *get_nearby(nearby_lists lists, int owner) {
  return lists.items + (int64_t)owner * lists.length;
}

static inline float get_site_cost(const packing *packing, int row, int site) {
  return packing->problem->costs[(int64_t)row * packing->problem->site_count + site];
}

/* Adds (sign = 1) or subtracts (sign = -1) a row's part of the totals. */
static inline void packing_count_row(packing *packing, int row, packed_cluster *cluster, int sign) {
  const size_bounds *bounds = &packing->problem->bounds;
  double cost = sign * (double)get_site_cost(packing, row, cluster->site);
  int64_t old_violation = get_violation(bounds, cluster->load);
  cluster->load += sign * bounds->demands[row];
  cluster->size += sign;
  cluster->cost += cost;
  packing->cost += cost;
  int64_t violation = get_violation(bounds, cluster->load);
  packing->violation += violation - old_violation;
  packing->violated_count += (violation > 0) - (old_violation > 0);
}

static inline void packing_assign(packing *packing, int row, int cluster_index) {
  packed_cluster *cluster = &packing->clusters[cluster_index];
  packed_row *rows = packing->rows;
  if (cluster->size == 0) cluster->first_row = rows[row].previous = row;
  int next = cluster->first_row;
  int previous = rows[next].previous;
  rows[row] = (packed_row){cluster_index, next, previous};
  rows[next].previous = rows[previous].next = row;
  packing_count_row(packing, row, cluster, 1);
}

static inline void packing_unassign(packing *packing, int row) {
  packed_row *rows = packing->rows;
  packed_cluster *cluster = &packing->clusters[rows[row].cluster];
  rows[rows[row].previous].next = rows[row].next;
  rows[rows[row].next].previous = rows[row].previous;
  if (cluster->first_row == row) cluster->first_row = cluster->size > 1 ? rows[row].next : -1;
  rows[row].cluster = -1;
  packing_count_row(packing, row, cluster, -1);
}

#endif
