#include "cluster/kmedoids/swap/site_order.h"

#include "base/numbers.h"
#include "base/spatial/spatial_sort.h"
#include "cluster/common/site_lists.h"

enum { RUN_LENGTH = 32, RUNS_PER_BATCH = 16, SITES_PER_FETCH = 1024 };

/* Copies `sites` to `sorted` in the order of sort_spatially. */
static centrik_status sort_by_position(const dataset *dataset, centrik_row_list sites,
                                       int64_t *sorted) {
  int column_count = (int)dataset->column_count;
  spatial_sort sort = {
      .stride = column_count, .count = (int)sites.count, .column_count = column_count};
  float *points = NULL;
  double *fetched = NULL;
  ALLOCATE(dataset->arena, points, sites.count * column_count);
  ALLOCATE(dataset->arena, sort.sorted, sites.count * column_count);
  ALLOCATE(dataset->arena, sort.original, sites.count);
  ALLOCATE(dataset->arena, fetched, SITES_PER_FETCH * column_count);
  /* Points in double precision may be beyond the range of a float. */
  double scale = fmin(MAX_SAFE_MAGNITUDE / dataset->store->max_magnitude, 1);
  for (int64_t first = 0; first < sites.count; first += SITES_PER_FETCH) {
    int64_t count = min_int64(SITES_PER_FETCH, sites.count - first);
    TRY(dataset_fetch_points(dataset, sites.rows + first, count, fetched));
    for (int64_t i = 0; i < count * column_count; i++)
      points[first * column_count + i] = (float)(fetched[i] * scale);
  }
  sort.points = points;
  TRY(sort_spatially(dataset->execution->job, &sort));
  for (int64_t i = 0; i < sites.count; i++) sorted[i] = sites.rows[sort.original[i]];
  return CENTRIK_OK;
}

/* Copies `sites`, which are rows, to `sorted` in the order of their current labels. */
static centrik_status sort_by_cluster(const medoids *medoids, centrik_row_list sites,
                                      int64_t *sorted) {
  int32_t *labels = NULL;
  int64_t *offsets = NULL;
  ALLOCATE(medoids->dataset->arena, labels, medoids->dataset->row_count);
  ALLOCATE(medoids->dataset->arena, offsets, medoids->k + 1);
  TRY(row_ints_read(medoids->labels, labels));
  sort_sites_by_label(sites, labels, medoids->k, offsets, sorted);
  return CENTRIK_OK;
}

/* Assigns the runs of `sorted` to batches round-robin, and writes the batches to `output`. An
 * incomplete final run stays last, so that every run is aligned to a vector. */
static void interleave_runs(const int64_t *sorted, int64_t count, int64_t *output) {
  int64_t run_count = count / RUN_LENGTH;
  int64_t batch_count = ceil_divide(run_count, RUNS_PER_BATCH);
  for (int64_t batch = 0; batch < batch_count; batch++) {
    for (int64_t run = batch; run < run_count; run += batch_count) {
      for (int i = 0; i < RUN_LENGTH; i++) *output++ = sorted[run * RUN_LENGTH + i];
    }
  }
  for (int64_t i = run_count * RUN_LENGTH; i < count; i++) *output++ = sorted[i];
}

static centrik_status sort_and_interleave(const medoids *medoids, centrik_row_list sites,
                                          int64_t *output) {
  const dataset *dataset = medoids->dataset;
  int64_t *sorted = NULL;
  ALLOCATE(dataset->arena, sorted, sites.count);
  TRY(dataset->column_count <= MAX_SPATIAL_COLUMNS ? sort_by_position(dataset, sites, sorted)
                                                   : sort_by_cluster(medoids, sites, sorted));
  interleave_runs(sorted, sites.count, output);
  return CENTRIK_OK;
}

centrik_status order_sites_for_evaluation(const medoids *medoids, centrik_row_list *sites) {
  const dataset *dataset = medoids->dataset;
  bool can_sort = dataset->column_count <= MAX_SPATIAL_COLUMNS || sites_are_rows(dataset);
  if (!can_sort || should_prefer_distance_cache(dataset) || sites->count <= RUN_LENGTH)
    return CENTRIK_OK;
  int64_t *ordered = NULL;
  ALLOCATE(dataset->arena, ordered, sites->count);
  TRY_SCOPED(dataset->arena, sort_and_interleave(medoids, *sites, ordered));
  sites->rows = ordered;
  return CENTRIK_OK;
}
