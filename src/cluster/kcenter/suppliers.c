#include "cluster/kcenter/suppliers.h"

#include "cluster/common/site_lists.h"
#include "data/metric/host_distance.h"

typedef struct site_pool {
  const dataset *dataset;
  centrik_row_list candidates;
  double *candidate_points; /* NULL under a precomputed metric */
  bool *is_excluded;        /* by site: not allowed, or a center already */
  double *row_point;        /* scratch */
  double *site_point;       /* of the site that select_next_site found last */
} site_pool;

static centrik_status init_site_pool(const coverage *coverage, centrik_row_list candidates,
                                     site_pool *pool) {
  const dataset *dataset = coverage->dataset;
  *pool = (site_pool){.dataset = dataset, .candidates = candidates};
  TRY(mark_excluded_sites(dataset, candidates, &pool->is_excluded));
  ALLOCATE(dataset->arena, pool->row_point, dataset->column_count);
  ALLOCATE(dataset->arena, pool->site_point, dataset->column_count);
  for (int i = 0; i < coverage->count; i++) pool->is_excluded[coverage->centers[i].row] = true;
  if (is_precomputed(dataset->metric)) return CENTRIK_OK;
  ALLOCATE(dataset->arena, pool->candidate_points, candidates.count * dataset->column_count);
  return dataset_fetch_points(dataset, candidates.rows, candidates.count, pool->candidate_points);
}

/* Returns the nearest site that is not excluded, or -1, for the row whose point is in row_point. A
 * tie goes to the row's own site, then to the lowest. */
static int64_t find_nearest_site(const site_pool *pool, int64_t row) {
  const dataset *dataset = pool->dataset;
  if (!pool->candidate_points || !pool->is_excluded[row])
    return find_site_for_row(dataset, row, pool->is_excluded);
  int64_t nearest = -1;
  double min_distance = INFINITY;
  for (int64_t i = 0; i < pool->candidates.count; i++) {
    int64_t site = pool->candidates.rows[i];
    if (pool->is_excluded[site]) continue;
    double distance = compute_reduced_distance(dataset, pool->row_point,
                                               pool->candidate_points + i * dataset->column_count);
    if (distance > min_distance || (distance == min_distance && site > nearest)) continue;
    min_distance = distance;
    nearest = site;
  }
  return nearest;
}

/* Lowers each listed row's distance to its distance from site_point, and removes the rows that no
 * longer reach the list's threshold. */
static centrik_status update_listed_rows(const site_pool *pool, far_row_list *list) {
  int64_t remaining_count = 0;
  for (int64_t i = 0; i < list->count; i++) {
    far_row item = list->items[i];
    TRY(dataset_fetch_points(pool->dataset, &item.row, 1, pool->row_point));
    item.distance = fmin(
        item.distance, compute_reduced_distance(pool->dataset, pool->row_point, pool->site_point));
    if (!far_row_precedes(list->threshold, item)) list->items[remaining_count++] = item;
  }
  list->count = remaining_count;
  return CENTRIK_OK;
}

static far_row find_farthest_row(const far_row_list *list) {
  far_row farthest = list->items[0];
  for (int64_t i = 1; i < list->count; i++) {
    if (far_row_precedes(list->items[i], farthest)) farthest = list->items[i];
  }
  return farthest;
}

/* Finds the site nearest to result->farthest, or -1, and fetches it to site_point. Raises
 * result->lower_bound to that row's distance from its nearest center or allowed site. */
static centrik_status select_next_site(const site_pool *pool, supplier_result *result,
                                       int64_t *site) {
  const dataset *dataset = pool->dataset;
  double min_distance = result->farthest.distance;
  TRY(dataset_fetch_points(dataset, &result->farthest.row, 1, pool->row_point));
  *site = find_nearest_site(pool, result->farthest.row);
  if (*site >= 0) {
    TRY(dataset_fetch_points(dataset, site, 1, pool->site_point));
    min_distance =
        fmin(min_distance, compute_reduced_distance(dataset, pool->row_point, pool->site_point));
  }
  result->lower_bound = fmax(result->lower_bound, min_distance);
  return CENTRIK_OK;
}

centrik_status traverse_suppliers(coverage *coverage, centrik_row_list candidates,
                                  double target_radius, supplier_result *result) {
  site_pool pool;
  far_row_list list = {0};
  TRY(init_site_pool(coverage, candidates, &pool));
  *result = (supplier_result){0};
  for (;;) {
    if (list.count == 0) TRY(coverage_list_farthest(coverage, &list));
    result->farthest = list.count > 0 ? find_farthest_row(&list) : (far_row){0};
    if (list.count == 0) return CENTRIK_OK;
    int64_t site = 0;
    TRY(select_next_site(&pool, result, &site));
    bool is_infeasible = target_radius > 0 && result->lower_bound > target_radius;
    if (site < 0 || is_infeasible ||
        coverage_is_done(coverage, result->farthest.distance, target_radius)) {
      return CENTRIK_OK;
    }
    pool.is_excluded[site] = true;
    coverage_add_center(coverage, (far_row){site, result->farthest.distance});
    TRY(update_listed_rows(&pool, &list));
    TRY(coverage_report_progress(coverage));
  }
}
