/* Each row's nearest sites in host memory, for searches whose steps are too small for a launch. */
#ifndef CENTRIK_OPS_KMEDOIDS_NEIGHBOR_LISTS_H
#define CENTRIK_OPS_KMEDOIDS_NEIGHBOR_LISTS_H

#include "data/dataset/dataset.h"

typedef struct neighbor {
  int32_t site; /* an index into the `sites` given to neighbor_lists_create */
  int32_t cost; /* the row's weight times its distance to the site, in integer units */
} neighbor;

/* One occurrence of a site: at index `position` of the list of `row`. */
typedef struct reverse_neighbor {
  int32_t row;
  int32_t position;
} reverse_neighbor;

typedef struct neighbor_lists {
  int row_count;
  int site_count;
  int length;
  /* For each row, its `length` nearest sites in ascending order of distance, then two sentinels
   * that represent all other sites: index site_count, with the cost of the row's farthest site. */
  neighbor *neighbors;
  /* The occurrences of site s are at [reverse_offsets[s], reverse_offsets[s + 1]). */
  reverse_neighbor *reverse_neighbors;
  int64_t *reverse_offsets;
} neighbor_lists;

/* Builds lists of `length` sites in dataset->arena. It is fastest with `sites` in random order.
 * `total` is a weighted sum of transformed distances that sets the scale: a unit is about
 * total / 2^29, and costs saturate at INT32_MAX units. */
centrik_status neighbor_lists_create(const dataset *dataset, centrik_row_list sites, int length,
                                     double total, neighbor_lists *created);

/* Returns the length + 2 entries of `row`. */
static inline const neighbor *get_neighbors(const neighbor_lists *lists, int row) {
  return lists->neighbors + (int64_t)row * (lists->length + 2);
}

#endif
