/* Exact searches among grid points, in which each query names a point and a list of candidates
 * (cl/kmeans/list_scores.cl). A query runs on the shard that has its point. Nothing here is
 * collective. */
#ifndef CENTRIK_OPS_MINIBATCH_LIST_SEARCH_H
#define CENTRIK_OPS_MINIBATCH_LIST_SEARCH_H

#include "ops/minibatch/grid.h"

/* Lists of indices of `targets`, none of them empty. */
typedef struct candidate_lists {
  const grid_points *targets;
  int count;
  int length; /* of every list; with `offsets`, the mean, or for a selection the maximum */
  replicated_array *items;   /* NULL for one list, of targets [0, length) */
  replicated_array *offsets; /* count + 1 offsets into `items`; NULL if lengths are equal */
} candidate_lists;

static inline candidate_lists list_all_targets(const grid_points *targets, int target_count) {
  return (candidate_lists){targets, 1, target_count, NULL, NULL};
}

typedef struct list_search {
  const dataset *dataset;
  int capacity;          /* of `queries` and `matches` */
  list_query_t *queries; /* the caller fills these before each search */
  list_match_t *matches; /* by query, as of the last search_lists */
  struct list_search_internals *internals;
} list_search;

/* The data set's arena owns the arrays. */
centrik_status list_search_create(const dataset *dataset, int capacity, int max_list_count,
                                  list_search *search);

/* Answers the first query_count queries in search->matches. */
centrik_status search_lists(list_search *search, const grid_points *points, candidate_lists lists,
                            int query_count);

/* Writes the selected_count nearest targets of query i's list, in that list's order, from
 * selected[i * selected_count] on. No list may be shorter than selected_count, and query_count *
 * selected_count may not exceed the capacity. */
centrik_status select_nearest(list_search *search, const grid_points *points, candidate_lists lists,
                              int query_count, int selected_count, int32_t *selected);

/* Like select_nearest, but queues the selection into `selected` on every local shard, with no limit
 * on its size. Every shard must have all points, and the queries must be sorted by list. */
centrik_status select_nearest_lists(list_search *search, const grid_points *points,
                                    candidate_lists lists, int query_count, int selected_count,
                                    replicated_array *selected);

#endif
