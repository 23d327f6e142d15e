#include "ops/kcenter/coverage.h"

#include "base/math/elementary.h"
#include "base/numbers.h"
#include "ops/kcenter/cell_coverage.h"
#include "ops/kcenter/coverage_tuning.h"
#include "ops/kcenter/graph_coverage.h"
#include "ops/kcenter/lazy_coverage.h"

enum { MIN_BATCH_CENTERS = 16, MAX_BATCH_VALUES = 1 << 19, MIN_LIST_CAPACITY = 16 };

/* Exactly one of graph, cells and lazy is not NULL. A graph uses no other field. */
typedef struct coverage_state {
  graph_coverage *graph;
  cell_coverage *cells;
  lazy_coverage *lazy;
  bool has_initial_distances;

  center_batch batch;
  int applied_count; /* of centers that have been applied to every row that is not stale */

  far_row_finder *finder;
  far_row first_row;   /* the only item of the list while there is no center */
  double threshold;    /* of the last list; no row that it omitted is farther */
  double log_decrease; /* log(threshold / the next threshold) */
} coverage_state;

/* One work-group scans the list for every selected row. So the list should fit its cache, and be a
 * small fraction of the rows unless all scans together cost less than a few launches. */
static int select_list_capacity(const dataset *dataset, int center_count) {
  const tuning *tuning = get_coverage_tuning(dataset);
  int64_t operations_per_row = (dataset->column_count + 8) * (center_count + 1);
  int64_t negligible_rows =
      min_int64(tuning->farthest_negligible_operations / operations_per_row, dataset->row_count);
  int64_t cached_rows = clamp_int64(tuning->farthest_max_list_values / dataset->column_count,
                                    MIN_LIST_CAPACITY, tuning->farthest_max_list_rows);
  return (int)min_int64(cached_rows, max_int64(dataset->row_count / 16 + 4, negligible_rows));
}

static centrik_status init_device_state(const coverage *coverage, row_array *initial_distances,
                                        bool has_labels) {
  const dataset *dataset = coverage->dataset;
  coverage_state *state = coverage->state;
  *state = (coverage_state){.has_initial_distances = initial_distances != NULL,
                            .threshold = INFINITY,
                            .log_decrease = 0.1};
  int batch_capacity = (int)min_int64(
      clamp_int64(MAX_BATCH_VALUES / dataset->column_count, MIN_BATCH_CENTERS, MAX_CHUNK_ROWS),
      coverage->capacity);
  if (!initial_distances && should_use_cell_coverage(dataset, coverage->capacity)) {
    TRY(cell_coverage_create(dataset, batch_capacity, has_labels, &state->cells));
    TRY(center_batch_init(dataset, batch_capacity, false, &state->batch));
    return cell_coverage_create_finder(state->cells, coverage->max_farthest_count, &state->finder);
  }
  TRY(lazy_coverage_create(dataset, initial_distances, &state->lazy));
  TRY(lazy_coverage_enable_tensor_cores(state->lazy, coverage->capacity, batch_capacity));
  TRY(center_batch_init(dataset, batch_capacity,
                        should_prefilter_coverage(dataset, coverage->capacity), &state->batch));
  return far_row_finder_create(dataset, state->lazy->distances, (cell_order){0},
                               coverage->max_farthest_count, &state->finder);
}

static centrik_status create_coverage(const dataset *dataset, int capacity,
                                      row_array *initial_distances, bool has_labels,
                                      coverage **created) {
  coverage *coverage = NULL;
  ALLOCATE(dataset->arena, coverage, 1);
  *coverage = (struct coverage){.dataset = dataset,
                                .capacity = capacity,
                                .max_farthest_count = select_list_capacity(dataset, capacity)};
  ALLOCATE(dataset->arena, coverage->centers, capacity);
  ALLOCATE(dataset->arena, coverage->state, 1);
  *created = coverage;
  if (dataset->store->path_finder) return graph_coverage_create(dataset, &coverage->state->graph);
  return init_device_state(coverage, initial_distances, has_labels);
}

centrik_status coverage_create(const dataset *dataset, int capacity, row_array *initial_distances,
                               coverage **created) {
  return create_coverage(dataset, capacity, initial_distances, true, created);
}

centrik_status coverage_create_unlabelled(const dataset *dataset, int capacity,
                                          coverage **created) {
  return create_coverage(dataset, capacity, NULL, false, created);
}

/* Applies centers[applied_count, count). Batches start at min_batch_count centers and then grow,
 * because a row or a cell can only be pruned between batches. */
static centrik_status apply_pending_centers(const coverage *coverage, int min_batch_count) {
  coverage_state *state = coverage->state;
  center_batch *batch = &state->batch;
  job *job = coverage->dataset->execution->job;
  bool is_labelling = state->lazy && state->lazy->update_threshold < 0;
  while (state->applied_count < coverage->count) {
    int first = state->applied_count;
    int count = (int)min_int64(clamp_int64(first / 2, min_batch_count, batch->capacity),
                               min_int64(coverage->count - first, batch->capacity));
    TRY(center_batch_load(batch, coverage->centers, first, count));
    TRY(state->cells ? cell_coverage_apply_batch(state->cells, batch)
                     : lazy_coverage_apply_batch(state->lazy, batch));
    state->applied_count += count;
    double fraction = (double)state->applied_count / coverage->count;
    TRY(is_labelling ? job_report(job, "labelling", fraction, NAN) : job_poll(job));
  }
  return CENTRIK_OK;
}

/* Applies all centers to every row whose distance is at least min_distance. */
static centrik_status update_rows(const coverage *coverage, double min_distance) {
  coverage_state *state = coverage->state;
  if (!state->lazy)
    return apply_pending_centers(coverage, MIN_BATCH_CENTERS + state->applied_count);
  bool includes_stale_rows = lazy_coverage_set_threshold(state->lazy, min_distance);
  if (includes_stale_rows) state->applied_count = 0;
  /* Smaller batches only help while stale rows can fall below the threshold again. */
  bool can_prune_rows = includes_stale_rows && state->lazy->update_threshold > 0;
  int stale_batch_count = get_coverage_tuning(coverage->dataset)->coverage_stale_batch_centers;
  return apply_pending_centers(coverage, stale_batch_count * (can_prune_rows ? 1 : 4));
}

/* With no center all distances are infinite, so a longer list would not yield more centers. */
static far_row_list list_first_weighted_row(const coverage *coverage) {
  far_row *first = &coverage->state->first_row;
  *first = (far_row){0, INFINITY};
  while (dataset_get_weight(coverage->dataset, first->row) == 0) first->row++;
  return (far_row_list){.items = first, .count = 1, .threshold = *first};
}

/* Lists the rows above the next threshold, which may be none. Adapts log_decrease so that the next
 * pass finds about 1.5 times max_farthest_count rows. */
static centrik_status list_above_next_threshold(const coverage *coverage, far_row_list *farthest) {
  coverage_state *state = coverage->state;
  bool lists_all_rows = isinf(state->threshold) || state->log_decrease > 64;
  double threshold = lists_all_rows ? 0 : state->threshold * compute_exp(-state->log_decrease);
  if (coverage->dataset->store->transform.precision == CENTRIK_FLOAT32)
    threshold = (float)threshold;
  int64_t found_count = 0;
  TRY(update_rows(coverage, threshold));
  TRY(far_row_finder_list(state->finder, make_threshold_above(threshold), farthest, &found_count));
  state->threshold = farthest->threshold.distance;
  double shortfall = 1.5 * coverage->max_farthest_count / (double)(found_count + 1);
  double factor = fmin(fmax(sqrt(shortfall), 0.5), 2);
  state->log_decrease = fmin(fmax(state->log_decrease * factor, 1e-4), 128);
  return CENTRIK_OK;
}

centrik_status coverage_list_farthest(coverage *coverage, far_row_list *farthest) {
  coverage_state *state = coverage->state;
  if (state->graph) {
    TRY(graph_coverage_apply_centers(state->graph, coverage->centers, coverage->count));
    *farthest = graph_coverage_list_farthest(state->graph);
    return CENTRIK_OK;
  }
  if (coverage->count == 0 && !state->has_initial_distances) {
    *farthest = list_first_weighted_row(coverage);
    return CENTRIK_OK;
  }
  do {
    TRY(list_above_next_threshold(coverage, farthest));
  } while (farthest->count == 0 && state->threshold > 0);
  return CENTRIK_OK;
}

centrik_status coverage_label(coverage *coverage, row_array **labels, row_array **distances) {
  coverage_state *state = coverage->state;
  if (state->graph) {
    TRY(graph_coverage_apply_centers(state->graph, coverage->centers, coverage->count));
    return graph_coverage_copy_labels(state->graph, labels, distances);
  }
  if (state->lazy && !state->has_initial_distances &&
      lazy_coverage_should_relabel(state->lazy, coverage->count)) {
    TRY_SCOPED(coverage->dataset->arena,
               lazy_coverage_relabel(state->lazy, coverage->centers, coverage->count));
    state->applied_count = coverage->count;
  }
  TRY(update_rows(coverage, UPDATE_ALL_ROWS));
  if (!state->lazy) return cell_coverage_copy_labels(state->cells, labels, distances);
  *labels = state->lazy->labels;
  *distances = state->lazy->distances;
  return CENTRIK_OK;
}

static centrik_status label_and_read(const dataset *dataset, centrik_row_list sites,
                                     int32_t *labels, double *distances) {
  coverage *coverage = NULL;
  row_array *device_labels = NULL;
  row_array *device_distances = NULL;
  TRY(coverage_create(dataset, (int)sites.count, NULL, &coverage));
  coverage_add_sites(coverage, sites);
  TRY(coverage_label(coverage, &device_labels, &device_distances));
  TRY(row_ints_read(device_labels, labels));
  return row_reals_read(device_distances, distances);
}

centrik_status compute_nearest_sites(const dataset *dataset, centrik_row_list sites,
                                     int32_t *labels, double *distances) {
  TRY_SCOPED(dataset->arena, label_and_read(dataset, sites, labels, distances));
  return CENTRIK_OK;
}
