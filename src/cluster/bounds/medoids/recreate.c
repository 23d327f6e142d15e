#include "cluster/bounds/medoids/recreate.h"

/* These change results. */
enum {
  MAX_RECENTERED_ROWS = 16,
  RECENTERING_SITES = 6 /* of a larger cluster */
};

typedef struct insertion {
  int cluster;
  double energy;
} insertion;

static inline void evaluate_insertion(const annealer *annealer, int64_t demand, int cluster,
                                      double cost, insertion *best) {
  const size_bounds *bounds = &annealer->problem->bounds;
  int64_t load = annealer->packing.clusters[cluster].load;
  int64_t old_violation = get_violation(bounds, load);
  int64_t violation = get_violation(bounds, load + demand);
  double energy = cost + get_penalty(annealer, violation - old_violation,
                                     (violation > 0) - (old_violation > 0));
  if (energy < best->energy) *best = (insertion){cluster, energy};
}

int find_best_cluster(const annealer *annealer, int row, int64_t demand, int excluded) {
  const packing *packing = &annealer->packing;
  insertion best = {-1, INFINITY};
  if (!packing->scans_clusters) {
    const nearby_item *sites = get_nearby(packing->sites_by_row, row);
    bool has_reward = annealer->problem->bounds.min_load > 0 && packing->violation > 0;
    double max_reward = has_reward ? get_penalty(annealer, demand, 1) : 0;
    int length = packing->sites_by_row.length;
    for (int i = 0; i < length && sites[i].distance - max_reward < best.energy; i++) {
      int cluster = packing->site_clusters[sites[i].index];
      if (cluster >= 0 && cluster != excluded)
        evaluate_insertion(annealer, demand, cluster, sites[i].distance, &best);
    }
    /* With a reward, one step in STEPS_PER_UPDATE also looks for distant underfull clusters. */
    bool needs_scan = has_reward && annealer->random.counter % STEPS_PER_UPDATE == 0;
    if (best.energy <= 2 * sites[length - 1].distance && !needs_scan) return best.cluster;
  }
  for (int cluster = 0; cluster < packing->cluster_capacity; cluster++) {
    int site = packing->clusters[cluster].site;
    if (site >= 0 && cluster != excluded)
      evaluate_insertion(annealer, demand, cluster, get_site_cost(packing, row, site), &best);
  }
  return best.cluster;
}

void insert_rows(annealer *annealer) {
  const int64_t *demands = annealer->problem->bounds.demands;
  changed_row *rows = annealer->changed_rows;
  double demand_weight =
      (draw_index(annealer, 3) * draw_index(annealer, 3)) / annealer->mean_demand;
  for (int end = 0; end < annealer->changed_row_count; end++) {
    changed_row item = rows[end];
    item.order =
        (float)(random_uniform(&annealer->random) - demand_weight * (double)demands[item.row]);
    int index = end;
    for (; index > 0 && rows[index - 1].order > item.order; index--) rows[index] = rows[index - 1];
    rows[index] = item;
  }
  for (int i = 0; i < annealer->changed_row_count; i++) {
    int row = rows[i].row;
    packing_assign(&annealer->packing, row, find_best_cluster(annealer, row, demands[row], -1));
  }
}

/* Tries the nearest site of each row of a small cluster, or else some sites near its medoid. */
static void recenter_cluster(annealer *annealer, int cluster_index) {
  packing *packing = &annealer->packing;
  const packed_cluster *cluster = &packing->clusters[cluster_index];
  if (cluster_index < annealer->problem->kept_count || cluster->size > MAX_RELOCATED_ROWS) return;
  bool is_small = cluster->size <= MAX_RECENTERED_ROWS;
  double best_cost = cluster->cost;
  int best_site = cluster->site;
  for (int i = 0; i < (is_small ? cluster->size : RECENTERING_SITES); i++) {
    int site =
        get_nearest_site(packing, is_small ? take_next_row(packing, cluster_index)
                                           : draw_nearby_row(annealer, cluster->site,
                                                             (int64_t)2 * RECENTERING_SITES));
    if (packing->site_clusters[site] >= 0) continue;
    double cost = packing_sum_costs(packing, cluster_index, site, best_cost);
    if (cost >= best_cost) continue;
    best_cost = cost;
    best_site = site;
  }
  if (best_site != cluster->site) move_medoid(annealer, cluster_index, best_site);
}

static int add_distinct(int *items, int count, int item) {
  for (int i = 0; i < count; i++) {
    if (items[i] == item) return count;
  }
  items[count] = item;
  return count + 1;
}

void recenter_changed_clusters(annealer *annealer) {
  int clusters[MAX_CHANGED_CLUSTERS];
  int count = 0;
  for (int i = 0; i < annealer->changed_site_count; i++)
    count = add_distinct(clusters, count, annealer->changed_sites[i].cluster);
  for (int i = 0; i < annealer->changed_row_count && count + 2 <= MAX_CHANGED_CLUSTERS; i++) {
    const changed_row *change = &annealer->changed_rows[i];
    int cluster = annealer->packing.rows[change->row].cluster;
    if (cluster == change->old_cluster) continue;
    count = add_distinct(clusters, add_distinct(clusters, count, cluster), change->old_cluster);
  }
  for (int i = 0; i < count; i++) recenter_cluster(annealer, clusters[i]);
}
