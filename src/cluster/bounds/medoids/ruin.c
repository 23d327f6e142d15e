#include "cluster/bounds/medoids/ruin.h"

#include "cluster/bounds/medoids/recreate.h"

#include <stdlib.h>

/* These change results. */
enum {
  /* The kinds of step. The rest unassign the rows around one row. */
  NEAR_PERCENT = 15, /* moves a medoid to a nearby site */
  FAR_PERCENT = 2,   /* moves it anywhere */
  OPEN_PERCENT = 8,
  CLOSE_PERCENT = 8,
  CHAIN_PERCENT = 30,

  MAX_RUINED_ROWS = 10,
  STEPS_PER_LOCATION = 4
};

static inline float get_row_cost(const packing *packing, int row) {
  return get_site_cost(packing, row, packing->clusters[packing->rows[row].cluster].site);
}

static inline void ruin_row(annealer *annealer, int row) {
  int cluster = annealer->packing.rows[row].cluster;
  if (cluster < 0) return;
  annealer->changed_rows[annealer->changed_row_count++] = (changed_row){row, cluster, 0};
  packing_unassign(&annealer->packing, row);
}

/* Unassigns `count` of the rows near `site`, and skips others at random. */
static void ruin_nearby_rows(annealer *annealer, int site, int count) {
  nearby_lists lists = annealer->packing.rows_by_site;
  uint64_t skipped = random_next(&annealer->random);
  if (skipped & 1) skipped &= random_next(&annealer->random);
  for (int i = 0; i < lists.length && count > 0; i++, skipped >>= 1) {
    if (skipped & 1) continue;
    ruin_row(annealer, get_nearby(lists, site)[i].index);
    count--;
  }
}

/* Unassigns `row`, then a costly row of the nearest other cluster, and so on. */
static void ruin_chain(annealer *annealer, int row, int count) {
  packing *packing = &annealer->packing;
  for (int i = 0; i < count; i++) {
    int cluster = find_best_cluster(annealer, row, 0, packing->rows[row].cluster);
    ruin_row(annealer, row);
    if (cluster < 0 || packing->clusters[cluster].size == 0) return;
    row = take_next_row(packing, cluster);
    for (int j = draw_index(annealer, 3); j > 0; j--) {
      int other = take_next_row(packing, cluster);
      if (get_row_cost(packing, other) > get_row_cost(packing, row)) row = other;
    }
  }
}

static bool is_movable(const annealer *annealer, int cluster) {
  const packed_cluster *state = &annealer->packing.clusters[cluster];
  return cluster >= annealer->problem->kept_count && state->site >= 0 &&
         state->size <= MAX_RELOCATED_ROWS;
}

static void close_cluster(annealer *annealer, int cluster) {
  const packed_cluster *state = &annealer->packing.clusters[cluster];
  while (state->size > 0) ruin_row(annealer, state->first_row);
  move_medoid(annealer, cluster, -1);
}

/* Opens a closed cluster, and unassigns the nearby rows that prefer its site. */
static void open_cluster(annealer *annealer, int cluster, int site) {
  packing *packing = &annealer->packing;
  const nearby_item *rows = get_nearby(packing->rows_by_site, site);
  move_medoid(annealer, cluster, site);
  for (int i = 0; i < packing->rows_by_site.length; i++) {
    int row = rows[i].index;
    if (packing->rows[row].cluster >= 0 &&
        get_site_cost(packing, row, site) < get_row_cost(packing, row))
      ruin_row(annealer, row);
  }
}

/* Returns a site that is not open, near `row` if possible; or -1. */
static int draw_site(annealer *annealer, int row) {
  const packing *packing = &annealer->packing;
  int site = get_nearest_site(packing, row);
  if (packing->site_clusters[site] >= 0) site = draw_index(annealer, annealer->problem->site_count);
  return packing->site_clusters[site] < 0 ? site : -1;
}

static int draw_costly_row(annealer *annealer) {
  int row = draw_index(annealer, annealer->problem->row_count);
  int other = draw_index(annealer, annealer->problem->row_count);
  return get_row_cost(&annealer->packing, other) > get_row_cost(&annealer->packing, row) ? other
                                                                                         : row;
}

static int draw_light_cluster(annealer *annealer) {
  const packing *packing = &annealer->packing;
  int cluster = draw_index(annealer, packing->cluster_capacity);
  int other = draw_index(annealer, packing->cluster_capacity);
  return packing->clusters[other].load < packing->clusters[cluster].load ? other : cluster;
}

static int find_closed_cluster(const packing *packing) {
  int cluster = packing->cluster_capacity - 1;
  while (packing->clusters[cluster].site >= 0) cluster--;
  return cluster;
}

/* Closes `cluster` if should_close, and opens one at `site` if should_open. Returns false, without
 * a change, if either is not possible. */
static bool relocate_cluster(annealer *annealer, bool should_close, int cluster, bool should_open,
                             int site) {
  const packing *packing = &annealer->packing;
  int deviation = packing->open_count - annealer->problem->k;
  int new_deviation = deviation + should_open - should_close;
  if ((should_close && !is_movable(annealer, cluster)) || (should_open && site < 0) ||
      (abs(new_deviation) > annealer->max_count_deviation && abs(new_deviation) > abs(deviation)))
    return false;
  int old_site = packing->clusters[cluster].site;
  if (should_close) close_cluster(annealer, cluster);
  if (should_open)
    open_cluster(annealer, should_close ? cluster : find_closed_cluster(packing), site);
  if (should_close) ruin_nearby_rows(annealer, old_site, draw_index(annealer, MAX_RUINED_ROWS));
  if (should_open) ruin_nearby_rows(annealer, site, draw_index(annealer, MAX_RUINED_ROWS));
  return true;
}

/* Returns false if it made no change. */
static bool ruin_clusters(annealer *annealer, int row, int percent) {
  const packing *packing = &annealer->packing;
  const packing_problem *problem = annealer->problem;
  int cluster = packing->rows[row].cluster;
  if (percent < NEAR_PERCENT) {
    int near_row = draw_nearby_row(annealer, packing->clusters[cluster].site,
                                   2 * (int64_t)problem->row_count / problem->k + 4);
    return relocate_cluster(annealer, true, cluster, true, draw_site(annealer, near_row));
  }
  bool should_close = percent < NEAR_PERCENT + FAR_PERCENT + CLOSE_PERCENT;
  bool should_open = percent < NEAR_PERCENT + FAR_PERCENT || !should_close;
  if (annealer->max_count_deviation == 0) {
    should_open = packing->open_count <= problem->k;
    should_close = packing->open_count >= problem->k;
  }
  int site = draw_site(annealer, draw_costly_row(annealer));
  return relocate_cluster(annealer, should_close, draw_light_cluster(annealer), should_open, site);
}

/* Returns a row near a cluster that violates its bounds, among the next few; or -1. */
static int find_violating_row(annealer *annealer) {
  packing *packing = &annealer->packing;
  for (int i = 0; i < MAX_CHANGED_CLUSTERS; i++) {
    int index = annealer->violated_cursor =
        (annealer->violated_cursor + 1) % packing->cluster_capacity;
    const packed_cluster *cluster = &packing->clusters[index];
    if (cluster->site < 0 || get_violation(&annealer->problem->bounds, cluster->load) == 0)
      continue;
    return cluster->load > annealer->problem->bounds.max_load
               ? take_next_row(packing, index)
               : draw_nearby_row(annealer, cluster->site, INT32_MAX);
  }
  return -1;
}

void ruin_solution(annealer *annealer, int64_t step) {
  packing *packing = &annealer->packing;
  annealer->changed_row_count = annealer->changed_site_count = 0;
  int row = -1;
  if (step % STEPS_PER_LOCATION == 0) {
    if (packing->violation > 0 && draw_index(annealer, 8) == 0) row = find_violating_row(annealer);
    annealer->location = row = row >= 0 ? row : draw_index(annealer, annealer->problem->row_count);
  } else {
    row = draw_nearby_row(annealer, get_nearest_site(packing, annealer->location), MAX_RUINED_ROWS);
  }
  int percent = draw_index(annealer, 100);
  if (percent < NEAR_PERCENT + FAR_PERCENT + OPEN_PERCENT + CLOSE_PERCENT &&
      ruin_clusters(annealer, row, percent))
    return;
  int count = 2 + draw_index(annealer, MAX_RUINED_ROWS);
  if (percent >= 100 - CHAIN_PERCENT) {
    ruin_chain(annealer, row, count);
  } else {
    ruin_row(annealer, row);
    ruin_nearby_rows(annealer, get_nearest_site(packing, row), count);
  }
}
