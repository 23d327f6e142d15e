#include "cluster/bounds/medoids/packing.h"

#include "base/numbers.h"

enum {
  LISTED_CLUSTERS = 6, /* a row lists the sites of about this many clusters */
  MIN_LIST_LENGTH = 32,
  MAX_LIST_LENGTH = 128
};

static centrik_status allocate_lists(arena *arena, int owner_count, int length,
                                     nearby_lists *lists) {
  int64_t count = (int64_t)owner_count * length;
  lists->length = length;
  ALLOCATE(arena, lists->items, count);
  for (int64_t i = 0; i < count; i++) lists->items[i].distance = INFINITY;
  return CENTRIK_OK;
}

/* Replaces the last item of the owner's list, and returns the distance of the new last one. */
static float insert_nearby(nearby_lists lists, int owner, nearby_item item) {
  nearby_item *list = lists.items + (int64_t)owner * lists.length;
  int index = lists.length - 1;
  for (; index > 0 && list[index - 1].distance > item.distance; index--)
    list[index] = list[index - 1];
  list[index] = item;
  return list[lists.length - 1].distance;
}

static centrik_status fill_lists(packing *packing, arena *arena) {
  const packing_problem *problem = packing->problem;
  float *max_distances = NULL; /* by site */
  ALLOCATE(arena, max_distances, problem->site_count);
  for (int site = 0; site < problem->site_count; site++) max_distances[site] = INFINITY;
  for (int row = 0; row < problem->row_count; row++) {
    float max_cost = INFINITY;
    float inverse_weight = (float)fmin(1 / problem->weights[row], 0x1p64);
    for (int site = 0; site < problem->site_count; site++) {
      float cost = get_site_cost(packing, row, site);
      float distance = cost * inverse_weight;
      if (cost < max_cost)
        max_cost = insert_nearby(packing->sites_by_row, row, (nearby_item){cost, site});
      if (distance < max_distances[site])
        max_distances[site] =
            insert_nearby(packing->rows_by_site, site, (nearby_item){distance, row});
    }
  }
  return CENTRIK_OK;
}

static int select_list_length(int count, int k) {
  int64_t length =
      clamp_int64((int64_t)LISTED_CLUSTERS * count / k, MIN_LIST_LENGTH, MAX_LIST_LENGTH);
  return (int)min_int64(length, count);
}

centrik_status packing_init(packing *packing, arena *arena, const packing_problem *problem,
                            int cluster_capacity) {
  int k = problem->k;
  *packing = (struct packing){problem, .cluster_capacity = cluster_capacity,
                              .scans_clusters = (int64_t)k * k <= problem->site_count || k <= 4};
  TRY(allocate_lists(arena, problem->row_count,
                     packing->scans_clusters ? 1 : select_list_length(problem->site_count, k),
                     &packing->sites_by_row));
  TRY(allocate_lists(arena, problem->site_count, select_list_length(problem->row_count, k),
                     &packing->rows_by_site));
  ALLOCATE(arena, packing->clusters, cluster_capacity);
  ALLOCATE(arena, packing->rows, problem->row_count);
  ALLOCATE(arena, packing->site_clusters, problem->site_count);
  TRY_SCOPED(arena, fill_lists(packing, arena));
  return CENTRIK_OK;
}

void packing_reset(packing *packing, const int32_t *sites, const int32_t *labels) {
  const packing_problem *problem = packing->problem;
  packing->open_count = packing->violated_count = 0;
  packing->violation = 0;
  packing->cost = 0;
  for (int site = 0; site < problem->site_count; site++) packing->site_clusters[site] = -1;
  for (int i = 0; i < packing->cluster_capacity; i++) {
    packing->clusters[i] = (packed_cluster){.site = -1, .first_row = -1};
    if (i < problem->k) packing_set_site(packing, i, sites[i]);
  }
  for (int row = 0; row < problem->row_count; row++) packing_assign(packing, row, labels[row]);
}

void packing_export(const packing *packing, int32_t *sites, int32_t *labels) {
  for (int i = 0, label = 0; i < packing->cluster_capacity; i++) {
    const packed_cluster *cluster = &packing->clusters[i];
    if (cluster->site < 0) continue;
    for (int j = 0, row = cluster->first_row; j < cluster->size; j++) {
      labels[row] = label;
      row = packing->rows[row].next;
    }
    sites[label++] = cluster->site;
  }
}

double packing_sum_costs(const packing *packing, int cluster, int site, double limit) {
  double total = 0;
  int row = packing->clusters[cluster].first_row;
  for (int i = packing->clusters[cluster].size; i > 0 && total < limit; i--) {
    total += get_site_cost(packing, row, site);
    row = packing->rows[row].next;
  }
  return total;
}

void packing_set_site(packing *packing, int cluster_index, int site) {
  packed_cluster *cluster = &packing->clusters[cluster_index];
  int open_change = (site >= 0) - (cluster->site >= 0);
  int64_t empty_violation = packing->problem->bounds.min_load;
  packing->open_count += open_change;
  packing->violation += open_change * empty_violation;
  packing->violated_count += empty_violation > 0 ? open_change : 0;
  if (cluster->site >= 0) packing->site_clusters[cluster->site] = -1;
  if (site >= 0) packing->site_clusters[site] = cluster_index;
  double cost = packing_sum_costs(packing, cluster_index, site, INFINITY);
  packing->cost += cost - cluster->cost;
  cluster->cost = cost;
  cluster->site = site;
}
