#include "cluster/common/site_lists.h"

#include "base/ordering.h"

#include <stdlib.h>

static int compare_sites(const void *first, const void *second) {
  int64_t a = *(const int64_t *)first;
  int64_t b = *(const int64_t *)second;
  return (a > b) - (a < b);
}

centrik_row_list sort_sites(int64_t *sites, int64_t count) {
  qsort(sites, (size_t)count, sizeof *sites, compare_sites);
  return (centrik_row_list){sites, count};
}

centrik_row_list sort_distinct_sites(int64_t *sites, int64_t count) {
  int64_t distinct_count = 0;
  sort_sites(sites, count);
  for (int64_t i = 0; i < count; i++) {
    if (i == 0 || sites[i] != sites[distinct_count - 1]) sites[distinct_count++] = sites[i];
  }
  return (centrik_row_list){sites, distinct_count};
}

int64_t find_site_index(centrik_row_list sites, int64_t site) {
  const int64_t *found =
      bsearch(&site, sites.rows, (size_t)sites.count, sizeof site, compare_sites);
  return found ? found - sites.rows : -1;
}

bool contains_site(centrik_row_list sites, int64_t site) {
  return find_site_index(sites, site) >= 0;
}

bool is_kept_site(const centrik_options *options, int64_t site) {
  for (int64_t i = 0; i < options->keep.count; i++) {
    if (options->keep.rows[i] == site) return true;
  }
  return false;
}

centrik_status list_candidates(const dataset *dataset, const centrik_options *options,
                               centrik_row_list *candidates) {
  centrik_row_list given = options->candidates;
  int64_t *sites = NULL;
  ALLOCATE(dataset->arena, sites, given.count ? given.count : dataset->site_count);
  for (int64_t i = 0; i < given.count; i++) sites[i] = given.rows[i];
  int64_t count = sort_distinct_sites(sites, given.count).count;
  for (int64_t site = 0; given.count == 0 && site < dataset->site_count; site++) {
    if (!sites_are_rows(dataset) || dataset_get_weight(dataset, site) > 0) sites[count++] = site;
  }
  *candidates = (centrik_row_list){sites, count};
  return CENTRIK_OK;
}

centrik_status mark_excluded_sites(const dataset *dataset, centrik_row_list candidates,
                                   bool **is_excluded) {
  ALLOCATE(dataset->arena, *is_excluded, dataset->site_count);
  for (int64_t site = 0; site < dataset->site_count; site++) {
    (*is_excluded)[site] =
        candidates.count > 0 || (sites_are_rows(dataset) && dataset_get_weight(dataset, site) == 0);
  }
  for (int64_t i = 0; i < candidates.count; i++) (*is_excluded)[candidates.rows[i]] = false;
  return CENTRIK_OK;
}

void sort_sites_by_label(centrik_row_list sites, const int32_t *labels, int k, int64_t *offsets,
                         int64_t *sorted) {
  compute_label_offsets(labels, sites.rows, sites.count, k, offsets);
  for (int64_t i = 0; i < sites.count; i++)
    sorted[offsets[labels[sites.rows[i]]]++] = sites.rows[i];
}

centrik_status subsample_sites(arena *arena, int64_t max_count, centrik_row_list *sites) {
  if (sites->count <= max_count) return CENTRIK_OK;
  int64_t *selected = NULL;
  ALLOCATE(arena, selected, max_count);
  double stride = (double)sites->count / (double)max_count;
  for (int64_t i = 0; i < max_count; i++) selected[i] = sites->rows[(int64_t)((double)i * stride)];
  *sites = (centrik_row_list){selected, max_count};
  return CENTRIK_OK;
}
