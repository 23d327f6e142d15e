/* Lists of site indices. A site is a point that can be a center: usually a row, or a column of a
 * precomputed matrix. */
#ifndef CENTRIK_CLUSTER_COMMON_SITE_LISTS_H
#define CENTRIK_CLUSTER_COMMON_SITE_LISTS_H

#include "data/dataset/dataset.h"

/* Sorts `sites` in place in ascending order, and returns a list that points to them. */
centrik_row_list sort_sites(int64_t *sites, int64_t count);

/* Like sort_sites, and removes duplicates. */
centrik_row_list sort_distinct_sites(int64_t *sites, int64_t count);

/* Returns the index of `site` in `sites`, which is in ascending order, or -1. */
int64_t find_site_index(centrik_row_list sites, int64_t site);

/* Returns whether `sites`, which is in ascending order, contains `site`. */
bool contains_site(centrik_row_list sites, int64_t site);

/* Returns whether options->keep contains `site`. */
bool is_kept_site(const centrik_options *options, int64_t site);

/* Lists the sites that may become centers, in ascending order and without duplicates, in
 * dataset->arena: options->candidates if given, or else every site that is not a row of weight 0.
 */
centrik_status list_candidates(const dataset *dataset, const centrik_options *options,
                               centrik_row_list *candidates);

/* Allocates site_count flags in the data set's arena, set for the sites that may not become
 * centers: those outside `candidates`, or the rows of weight 0 if there are no candidates. */
centrik_status mark_excluded_sites(const dataset *dataset, centrik_row_list candidates,
                                   bool **is_excluded);

/* If *sites is longer than max_count, replaces it with max_count evenly spaced entries in `arena`.
 */
centrik_status subsample_sites(arena *arena, int64_t max_count, centrik_row_list *sites);

/* Copies `sites` to `sorted`, stably sorted by labels[site], which is in [0, k). Sites must be
 * rows. `offsets` is scratch space for k + 1 values. */
void sort_sites_by_label(centrik_row_list sites, const int32_t *labels, int k, int64_t *offsets,
                         int64_t *sorted);

/* Returns whether site i is row i, so that a site has a weight and a label. */
static inline bool sites_are_rows(const dataset *dataset) {
  return dataset->site_count == dataset->row_count && !dataset->is_sample;
}

#endif
