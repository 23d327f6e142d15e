/* A bounded part of a k-center problem: a sample of the sites, a growing subset of the rows, and
 * those of their distances that do not exceed the best radius. It holds all of a small problem. */
#ifndef CENTRIK_CLUSTER_KCENTER_SEARCH_CORE_SET_H
#define CENTRIK_CLUSTER_KCENTER_SEARCH_CORE_SET_H

#include "cluster/kcenter/search/cover_search.h"
#include "data/dataset/dataset.h"

typedef struct core_set {
  const dataset *dataset;
  sparse_distances distances; /* its sites are indices into `sites` */
  int64_t *sites;             /* the initial centers come first */
  double *site_points;
  int64_t *outliers; /* the rows that follow the initial centers in farthest-first order */
  int outlier_count;
  bool has_all_sites; /* no allowed site was omitted */
  int max_row_count;
  int64_t max_entry_count;
  double max_distance; /* reduced; larger distances are not stored */
} core_set;

/* Returns the cost of computing and storing one distance, in units of work_budget.work. */
static inline double estimate_core_distance_work(const dataset *dataset) {
  return 3 + (double)dataset->column_count / 32;
}

/* Creates a core set in the data set's arena, with `centers`, up to sample_size more sites that are
 * not excluded, and up to sample_size rows. If that is not all of them, both samples start with the
 * outliers, which represent the sparse regions, and the rest are uniformly random. */
centrik_status core_set_init(const dataset *dataset, centrik_row_list centers,
                             const bool *is_excluded, int sample_size, double max_distance,
                             random_stream *random, core_set *core);

/* Sorts `rows` in place, and adds as many of them as the core set has capacity for. */
centrik_status core_set_add_rows(core_set *core, int64_t *rows, int64_t count);

/* Sets core->max_distance, and removes the entries above it. */
void core_set_lower_max_distance(core_set *core, double max_distance);

#endif
