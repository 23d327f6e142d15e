#include "cluster/kcenter/search/core_set.h"

#include "base/numbers.h"
#include "cluster/seeding/farthest_first.h"
#include "data/dataset/subset.h"
#include "ops/common/distances.h"

#include <stdlib.h>
#include <string.h>

/* These limits determine the core set, so changing one changes results. */
enum { MAX_ENTRIES = 1 << 23, MAX_ROWS = 1 << 17, OUTLIERS_PER_CENTER = 8 };

enum { MAX_CHUNK_VALUES = 1 << 20 }; /* of the dense distances that are computed at a time */

/* Writes a uniform sample of up to max_count indices in [0, end) that are not excluded to `sample`,
 * in ascending order, and returns it. */
static centrik_row_list sample_indices(const bool *is_excluded, int64_t end, int64_t max_count,
                                       random_stream *random, int64_t *sample) {
  int64_t remaining_count = 0;
  int64_t count = 0;
  for (int64_t i = 0; i < end; i++) remaining_count += !is_excluded[i];
  for (int64_t i = 0; i < end && count < max_count; i++) {
    if (is_excluded[i]) continue;
    if (random_should_select(random, remaining_count--, max_count - count)) sample[count++] = i;
  }
  return (centrik_row_list){sample, count};
}

static centrik_status find_outliers(core_set *core, centrik_row_list centers, int max_count) {
  coverage *coverage = NULL;
  double radius = 0;
  TRY(coverage_create(core->dataset, (int)centers.count + max_count, NULL, &coverage));
  coverage_add_sites(coverage, centers);
  TRY(traverse_farthest_first(coverage, 0, &radius));
  for (int64_t i = centers.count; i < coverage->count; i++) {
    core->outliers[core->outlier_count++] = coverage->centers[i].row;
  }
  return CENTRIK_OK;
}

/* Fills core->sites with the centers, the allowed outliers, and then random allowed sites. */
static centrik_status sample_sites(core_set *core, centrik_row_list centers,
                                   const bool *is_excluded, int sample_size,
                                   random_stream *random) {
  const dataset *dataset = core->dataset;
  bool *is_unavailable = NULL;
  ALLOCATE(dataset->arena, is_unavailable, dataset->site_count);
  memcpy(is_unavailable, is_excluded, (size_t)dataset->site_count * sizeof *is_unavailable);
  int64_t count = 0;
  for (int64_t i = 0; i < centers.count; i++) {
    core->sites[count++] = centers.rows[i];
    is_unavailable[centers.rows[i]] = true;
  }
  for (int i = 0; i < core->outlier_count; i++) {
    if (is_unavailable[core->outliers[i]]) continue;
    core->sites[count++] = core->outliers[i];
    is_unavailable[core->outliers[i]] = true;
  }
  int64_t max_count = centers.count + sample_size;
  centrik_row_list sample = sample_indices(is_unavailable, dataset->site_count, max_count - count,
                                           random, core->sites + count);
  count += sample.count;
  core->has_all_sites = count < max_count;
  core->distances.site_count = (int)count;
  return CENTRIK_OK;
}

static bool has_capacity_for_row(const core_set *core) {
  const sparse_distances *distances = &core->distances;
  int64_t entry_count = distances->row_offsets[distances->row_count];
  return distances->row_count < core->max_row_count &&
         entry_count + distances->site_count <= core->max_entry_count;
}

/* Appends a row, given its distances to all sites of the core set. */
static void append_row(core_set *core, const double *site_distances) {
  sparse_distances *distances = &core->distances;
  int64_t end = distances->row_offsets[distances->row_count];
  for (int site = 0; site < distances->site_count; site++) {
    distances->entry_sites[end] = site;
    distances->entry_distances[end] = site_distances[site];
    end += site_distances[site] <= core->max_distance;
  }
  distances->row_offsets[++distances->row_count] = end;
}

/* dense_distances is scratch for rows.count x site_count values. */
static centrik_status append_chunk(core_set *core, centrik_row_list rows, double *dense_distances) {
  int site_count = core->distances.site_count;
  dataset *sample = NULL;
  TRY(dataset_create_sample(core->dataset, rows, &sample));
  TRY(compute_pairwise_distances(sample, core->site_points, site_count, dense_distances));
  for (int64_t i = 0; i < rows.count && has_capacity_for_row(core); i++) {
    append_row(core, dense_distances + i * site_count);
  }
  return CENTRIK_OK;
}

/* Appends ascending rows until the core set is full. */
static centrik_status append_rows(core_set *core, centrik_row_list rows) {
  arena *arena = core->dataset->arena;
  int site_count = core->distances.site_count;
  int64_t values_per_row =
      site_count + (core->dataset->has_site_points ? core->dataset->column_count
                                                   : core->dataset->store->matrix->columns);
  int64_t chunk_rows = min_int64(ceil_divide(MAX_CHUNK_VALUES, values_per_row), rows.count);
  double *dense_distances = NULL;
  ALLOCATE(arena, dense_distances, chunk_rows * site_count);
  for (int64_t first = 0; first < rows.count && has_capacity_for_row(core); first += chunk_rows) {
    centrik_row_list chunk = {rows.rows + first, min_int64(chunk_rows, rows.count - first)};
    TRY_SCOPED(arena, append_chunk(core, chunk, dense_distances));
  }
  return CENTRIK_OK;
}

static int compare_rows(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

centrik_status core_set_add_rows(core_set *core, int64_t *rows, int64_t count) {
  qsort(rows, (size_t)count, sizeof *rows, compare_rows);
  TRY_SCOPED(core->dataset->arena, append_rows(core, (centrik_row_list){rows, count}));
  return CENTRIK_OK;
}

/* Adds the outliers, then random rows of positive weight up to target_count rows in all. */
static centrik_status add_initial_rows(core_set *core, int64_t target_count,
                                       random_stream *random) {
  const dataset *dataset = core->dataset;
  bool *is_excluded = NULL;
  int64_t *rows = NULL;
  ALLOCATE(dataset->arena, is_excluded, dataset->row_count);
  ALLOCATE(dataset->arena, rows, target_count);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    is_excluded[row] = dataset_get_weight(dataset, row) == 0;
  }
  for (int i = 0; i < core->outlier_count; i++) is_excluded[core->outliers[i]] = true;
  TRY(core_set_add_rows(core, core->outliers, core->outlier_count));
  return append_rows(core, sample_indices(is_excluded, dataset->row_count,
                                          target_count - core->outlier_count, random, rows));
}

/* With a small k each row has many entries, but few rows determine the radius. */
static int64_t select_initial_row_count(const core_set *core, int64_t k, int sample_size) {
  int64_t entries_per_row = ceil_divide(4 * (int64_t)core->distances.site_count, k);
  return min_int64(sample_size, MAX_ENTRIES / 8 / entries_per_row + 1);
}

centrik_status core_set_init(const dataset *dataset, centrik_row_list centers,
                             const bool *is_excluded, int sample_size, double max_distance,
                             random_stream *random, core_set *core) {
  arena *arena = dataset->arena;
  sparse_distances *distances = &core->distances;
  *core = (core_set){.dataset = dataset,
                     .max_row_count = (int)min_int64(dataset->weights.positive_row_count, MAX_ROWS),
                     .max_distance = max_distance};
  ALLOCATE(arena, core->sites, centers.count + sample_size);
  int max_outliers = (int)min_int64(sample_size * 3 / 4, OUTLIERS_PER_CENTER * (centers.count + 8));
  ALLOCATE(arena, core->outliers, max_outliers);
  if (dataset->row_count > sample_size && !is_precomputed(dataset->metric)) {
    TRY_SCOPED(arena, find_outliers(core, centers, max_outliers));
  }
  TRY_SCOPED(arena, sample_sites(core, centers, is_excluded, sample_size, random));
  ALLOCATE(arena, core->site_points, distances->site_count * dataset->column_count);
  TRY(dataset_fetch_points(dataset, core->sites, distances->site_count, core->site_points));
  int64_t capacity = min_int64((int64_t)core->max_row_count * distances->site_count, MAX_ENTRIES);
  ALLOCATE(arena, distances->row_offsets, core->max_row_count + 1);
  ALLOCATE(arena, distances->entry_sites, capacity);
  ALLOCATE(arena, distances->entry_distances, capacity);
  /* Three quarters of MAX_ENTRIES are reserved for the rows that a cover is found to miss. */
  core->max_entry_count = min_int64(capacity, MAX_ENTRIES / 4);
  int64_t row_count = select_initial_row_count(core, centers.count, sample_size);
  TRY_SCOPED(arena, add_initial_rows(core, row_count, random));
  core->max_entry_count = capacity;
  return CENTRIK_OK;
}

void core_set_lower_max_distance(core_set *core, double max_distance) {
  sparse_distances *distances = &core->distances;
  int64_t retained_count = 0;
  int64_t entry = 0;
  for (int row = 0; row < distances->row_count; row++) {
    for (; entry < distances->row_offsets[row + 1]; entry++) {
      distances->entry_sites[retained_count] = distances->entry_sites[entry];
      distances->entry_distances[retained_count] = distances->entry_distances[entry];
      retained_count += distances->entry_distances[entry] <= max_distance;
    }
    distances->row_offsets[row + 1] = retained_count;
  }
  core->max_distance = max_distance;
}
