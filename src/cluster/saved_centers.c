#include "cluster/saved_centers.h"

#include "cluster/common/site_lists.h"
#include "data/metric/host_distance.h"
#include "ops/common/distances.h"
#include "ops/seeding/weighted_sampling.h"

static bool has_point_centers(const centrik_options *options) {
  return options->objective == CENTRIK_OBJECTIVE_SQUARES;
}

int64_t get_saved_center_bytes(const dataset *dataset, const centrik_options *options) {
  return has_point_centers(options) ? dataset->column_count * (int64_t)sizeof(double)
                                    : (int64_t)sizeof(int64_t);
}

centrik_status saved_centers_create(const dataset *dataset, const centrik_options *options,
                                    int64_t capacity, saved_centers *created) {
  *created = (saved_centers){0};
  if (has_point_centers(options)) {
    ALLOCATE(dataset->arena, created->points, capacity * dataset->column_count);
  } else {
    ALLOCATE(dataset->arena, created->sites, capacity);
  }
  return CENTRIK_OK;
}

void save_centers(const dataset *dataset, const centrik_options *options, const solution *solution,
                  saved_centers *saved) {
  if (saved->points) {
    saved->count = solution->k;
    copy_centers(dataset, saved->points, solution->centers, solution->k);
    return;
  }
  saved->count = 0;
  for (int i = 0; i < solution->k; i++) {
    int64_t site = solution->center_rows[i];
    bool is_kept = i < options->keep.count && is_kept_site(options, site);
    if (!is_kept) saved->sites[saved->count++] = site;
  }
}

void copy_saved_centers(const dataset *dataset, const saved_centers *source, int64_t omitted,
                        saved_centers *destination) {
  destination->count = 0;
  for (int64_t i = 0; i < source->count; i++) {
    if (i == omitted) continue;
    int64_t index = destination->count++;
    if (source->points) {
      copy_centers(dataset, destination->points + index * dataset->column_count,
                   source->points + i * dataset->column_count, 1);
    } else {
      destination->sites[index] = source->sites[i];
    }
  }
}

/* Sets *site to a candidate that is not a center of `solution`, preferably the nearest to `row`, or
 * to -1 if there is none. */
static centrik_status find_free_site(const dataset *dataset, const centrik_options *options,
                                     const solution *solution, int64_t row, int64_t *site) {
  bool *is_excluded = NULL;
  TRY(mark_excluded_sites(dataset, options->candidates, &is_excluded));
  for (int i = 0; i < solution->k; i++) is_excluded[solution->center_rows[i]] = true;
  *site = find_site_for_row(dataset, row, is_excluded);
  for (int64_t i = 0; *site < 0 && i < dataset->site_count; i++) *site = is_excluded[i] ? -1 : i;
  return CENTRIK_OK;
}

centrik_status save_extended_centers(const dataset *dataset, const centrik_options *options,
                                     const solution *solution, random_stream *random,
                                     saved_centers *saved, bool *is_extended) {
  sampled_rows sampled = {0};
  double total = 0;
  TRY(distances_sum_reduced(solution->distances, &total));
  *is_extended = total > 0 && solution->k + 1 < dataset->weights.positive_row_count;
  if (!*is_extended) return CENTRIK_OK;
  save_centers(dataset, options, solution, saved);
  if (options->objective == CENTRIK_OBJECTIVE_LARGEST) return CENTRIK_OK;
  while (sampled.count == 0)
    TRY(sample_with_replacement(dataset, solution->distances, total, 4, random, &sampled));
  int64_t index = saved->count++;
  if (saved->points) {
    return dataset_fetch_points(dataset, &sampled.items[0].row, 1,
                                saved->points + index * dataset->column_count);
  }
  TRY(find_free_site(dataset, options, solution, sampled.items[0].row, &saved->sites[index]));
  *is_extended = saved->sites[index] >= 0;
  return CENTRIK_OK;
}

centrik_status find_redundant_center(const dataset *dataset, const saved_centers *saved,
                                     const int64_t *sizes, int64_t *index) {
  int64_t column_count = dataset->column_count;
  double *points = saved->points;
  *index = saved->count > 0 ? 0 : -1;
  if (saved->count < 2) return CENTRIK_OK;
  if (!points) {
    ALLOCATE(dataset->arena, points, saved->count * column_count);
    TRY(dataset_fetch_points(dataset, saved->sites, saved->count, points));
  }
  double min_cost = INFINITY;
  for (int64_t i = 1; i < saved->count; i++) {
    for (int64_t j = 0; j < i; j++) {
      double cost =
          compute_reduced_distance(dataset, points + i * column_count, points + j * column_count) *
          (double)sizes[i] * (double)sizes[j] / fmax((double)(sizes[i] + sizes[j]), 1);
      if (cost >= min_cost) continue;
      min_cost = cost;
      *index = sizes[i] <= sizes[j] ? i : j;
    }
  }
  return CENTRIK_OK;
}
