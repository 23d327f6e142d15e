#include "cluster/kmedoids/swap/top_candidates.h"

#include "cluster/common/site_lists.h"

typedef struct scored_site {
  double score;
  int64_t site;
} scored_site;

centrik_status top_candidates_init(top_candidates *top, arena *arena, int k, int capacity) {
  *top = (top_candidates){.k = k, .capacity = capacity};
  ALLOCATE(arena, top->counts, k);
  ALLOCATE(arena, top->entries, (int64_t)k * capacity);
  ALLOCATE(arena, top->sites, (int64_t)k * capacity);
  return CENTRIK_OK;
}

/* Inserts `entry` in sorted order. If the list of `cluster` is full, the highest score drops out.
 */
static void insert_entry(top_candidates *top, int cluster, scored_site entry) {
  scored_site *entries = top->entries + (int64_t)cluster * top->capacity;
  int index = top->counts[cluster];
  if (index < top->capacity) top->counts[cluster]++;
  for (; index > 0 && entries[index - 1].score > entry.score; index--) {
    if (index < top->capacity) entries[index] = entries[index - 1];
  }
  if (index < top->capacity) entries[index] = entry;
}

void top_candidates_add_swaps(top_candidates *top, const medoids *medoids, const swap *swaps,
                              int count) {
  for (const swap *swap = swaps; swap < swaps + count; swap++) {
    insert_entry(top, swap->dominant_cluster,
                 (scored_site){medoids_unscale_cost(medoids, swap->delta), swap->site});
  }
}

centrik_status top_candidates_add_nearest(top_candidates *top, const medoids *medoids,
                                          centrik_row_list sites) {
  const dataset *dataset = medoids->dataset;
  int32_t *labels = NULL;
  double *distances = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  ALLOCATE(dataset->arena, distances, dataset->row_count);
  TRY(row_ints_read(medoids->labels, labels));
  TRY(row_reals_read(medoids->distances, distances));
  for (const int64_t *site = sites.rows; site < sites.rows + sites.count; site++) {
    insert_entry(top, labels[*site], (scored_site){distances[*site], *site});
  }
  return CENTRIK_OK;
}

centrik_row_list top_candidates_drain(top_candidates *top) {
  int64_t count = 0;
  for (int cluster = 0; cluster < top->k; cluster++) {
    const scored_site *entries = top->entries + (int64_t)cluster * top->capacity;
    for (int i = 0; i < top->counts[cluster]; i++) top->sites[count++] = entries[i].site;
    top->counts[cluster] = 0;
  }
  return sort_sites(top->sites, count);
}
