/* The state of the search in ruin_recreate.c, which the two halves of its steps share. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEDOIDS_ANNEALER_H
#define CENTRIK_CLUSTER_BOUNDS_MEDOIDS_ANNEALER_H

#include "base/numbers.h"
#include "cluster/bounds/medoids/ruin_recreate.h"

/* These change results. */
enum {
  MAX_RELOCATED_ROWS = 256,
  MAX_CHANGED_ROWS = 2 * MAX_RELOCATED_ROWS + 64,
  MAX_CHANGED_CLUSTERS = 64,
  STEPS_PER_UPDATE = 256 /* of the temperature */
};

typedef struct changed_row {
  int32_t row;
  int32_t old_cluster;
  float order; /* rows are inserted in ascending order of this */
} changed_row;

typedef struct changed_site {
  int cluster;
  int old_site;
} changed_site;

typedef struct annealer {
  packing packing;
  const packing_problem *problem;
  random_stream random;
  double mean_demand;
  double temperature;
  double penalty;          /* of one unit of violation */
  double violation_offset; /* in units */
  double opening_price;
  int max_count_deviation;
  int violated_cursor;
  int location; /* the row around which the next steps are */

  /* The changes of the present step. */
  changed_row changed_rows[MAX_CHANGED_ROWS];
  int changed_row_count;
  changed_site changed_sites[MAX_CHANGED_CLUSTERS + 2];
  int changed_site_count;

  packing_solution *best;
  double best_cost;
  int64_t best_violation;
} annealer;

static inline int draw_index(annealer *annealer, int count) {
  return (int)((random_next(&annealer->random) >> 32) * (uint64_t)count >> 32);
}

static inline double get_penalty(const annealer *annealer, int64_t violation, int violated_count) {
  return annealer->penalty * ((double)violation + annealer->violation_offset * violated_count);
}

static inline int get_nearest_site(const packing *packing, int row) {
  return get_nearby(packing->sites_by_row, row)->index;
}

/* Returns a random row among the `count` nearest to `site`. */
static inline int draw_nearby_row(annealer *annealer, int site, int64_t count) {
  nearby_lists lists = annealer->packing.rows_by_site;
  return get_nearby(lists, site)[draw_index(annealer, (int)min_int64(count, lists.length))].index;
}

/* Returns the next row of a cluster that is not empty, in cyclic order. */
static inline int take_next_row(packing *packing, int cluster) {
  int row = packing->clusters[cluster].first_row;
  packing->clusters[cluster].first_row = packing->rows[row].next;
  return row;
}

static inline void move_medoid(annealer *annealer, int cluster, int site) {
  annealer->changed_sites[annealer->changed_site_count++] =
      (changed_site){cluster, annealer->packing.clusters[cluster].site};
  packing_set_site(&annealer->packing, cluster, site);
}

#endif
