/* Each row's few cheapest centers in host memory, where a center's price adds to its cost. They are
 * the arcs of a sparse transportation problem. Only for a single process. */
#ifndef CENTRIK_OPS_BOUNDS_CENTER_LISTS_H
#define CENTRIK_OPS_BOUNDS_CENTER_LISTS_H

#include "ops/common/point_set.h"

enum { MAX_CENTER_LIST_LENGTH = 9 };

typedef struct list_entry {
  double cost;    /* of one unit of the row's supply; its key is cost + prices[center] */
  int32_t center; /* k is the cluster of outliers, whose cost is 0 */
  int32_t flow;   /* the units of the row's supply that this center serves */
} list_entry;

typedef struct center_lists {
  const dataset *dataset;
  int k;
  int length;
  bool has_outlier_entry; /* it is the first entry of each list */
  bool sums_distances;    /* a cost is proportional to the distance, not to the reduced distance */
  list_entry *entries;    /* row_count x length */
  double *cost_scales;    /* for each row: cost / distance. The caller fills it */
  /* For each row: a lower bound on the keys of unlisted centers, as of center_lists_refresh. */
  double *unlisted_keys;

  /* Private to center_lists.c. */
  bool is_filled;
  uint8_t *pinned_counts; /* for each row: the leading entries that a refresh keeps */
  point_set *centers;
  row_array *entry_labels[MAX_CENTER_LIST_LENGTH];
  row_array *entry_distances[MAX_CENTER_LIST_LENGTH];
  bool has_entry_labels; /* entry_labels are those of `entries` */
} center_lists;

/* Allocates empty lists in dataset->arena, for the k, has_outlier_entry and sums_distances that the
 * caller has set. */
centrik_status center_lists_init(center_lists *lists, const dataset *dataset);

/* Recomputes the costs of the listed centers, which are now the k transformed `points`. */
centrik_status center_lists_measure(center_lists *lists, const double *points);

/* Keeps each list's entries with a flow, or its cheaper half if that is more, and fills the rest
 * with the centers of the lowest keys. The listed costs must be those of `points`. Each row
 * considers a pseudo-random subset of one in 2^subset_bits centers. */
centrik_status center_lists_refresh(center_lists *lists, const double *points, const double *prices,
                                    int subset_bits);

static inline list_entry *get_center_list(const center_lists *lists, int64_t row) {
  return lists->entries + row * lists->length;
}

static inline bool are_all_centers_listed(const center_lists *lists) {
  return lists->is_filled && lists->length == lists->k + lists->has_outlier_entry;
}

#endif
