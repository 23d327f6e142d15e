/* A sweep over the centers, sorted by their widest column. A difference in one column is a lower
 * bound on the length under every operator, so a few columns exclude most pairs. */
#include "ops/refine/separation.h"

#include "base/numbers.h"
#include "base/parallel.h"

#include <stdlib.h>

enum { KEY_COLUMNS = 8, MIN_CENTERS_PER_THREAD = 512 };

typedef struct center_key {
  double values[KEY_COLUMNS];
  int center;
} center_key;

typedef struct sweep {
  const input_metric *metric;
  const int64_t *sizes;
  double max_length;
  center_key *keys;
  double key_scales[KEY_COLUMNS]; /* 0 beyond the last column */
  int thread_count;
  double *separations;
} sweep;

static int compare_keys(const void *first, const void *second) {
  double a = ((const center_key *)first)->values[0];
  double b = ((const center_key *)second)->values[0];
  return (a > b) - (a < b);
}

/* Fills sweep->keys from the columns with the largest mean deviation from the first center. */
static centrik_status create_keys(sweep *sweep) {
  const input_metric *metric = sweep->metric;
  int64_t width = metric->width;
  double *spreads = NULL;
  ALLOCATE(metric->dataset->arena, spreads, width);
  ALLOCATE(metric->dataset->arena, sweep->keys, metric->k);
  for (int i = 0; i < metric->k; i++) {
    sweep->keys[i].center = i;
    for (int64_t j = 0; j < width; j++) {
      spreads[j] +=
          fabs(metric->centers[i * width + j] - metric->centers[j]) * metric->column_scales[j];
    }
  }
  for (int position = 0; position < min_int64(KEY_COLUMNS, width); position++) {
    int64_t widest = 0;
    for (int64_t j = 1; j < width; j++) widest = spreads[j] > spreads[widest] ? j : widest;
    spreads[widest] = -1;
    sweep->key_scales[position] = metric->column_scales[widest];
    for (int i = 0; i < metric->k; i++)
      sweep->keys[i].values[position] = metric->centers[i * width + widest];
  }
  qsort(sweep->keys, (size_t)metric->k, sizeof *sweep->keys, compare_keys);
  return CENTRIK_OK;
}

/* Returns the minimum of min_length and the positive lengths from keys[index] to the keys in one
 * direction: step is 1 or -1. */
static double search_neighbors(const sweep *sweep, int index, int step, double min_length) {
  const input_metric *metric = sweep->metric;
  const center_key *key = &sweep->keys[index];
  for (int i = index + step; is_valid_index(i, metric->k); i += step) {
    const center_key *other = &sweep->keys[i];
    if (fabs(other->values[0] - key->values[0]) * sweep->key_scales[0] > min_length) break;
    double bound = 0;
    for (int j = 1; j < KEY_COLUMNS; j++) {
      double difference = fabs(other->values[j] - key->values[j]) * sweep->key_scales[j];
      bound = difference > bound ? difference : bound;
    }
    if (bound > min_length) continue;
    const double *point = metric->centers + key->center * metric->width;
    double length = measure_input_distance(metric, point, other->center).length;
    if (length > 0 && length < min_length) min_length = length;
  }
  return min_length;
}

static void sweep_on_thread(void *user, int thread_index) {
  const sweep *sweep = user;
  for (int i = thread_index; i < sweep->metric->k; i += sweep->thread_count) {
    int center = sweep->keys[i].center;
    double length = sweep->max_length;
    if (sweep->sizes[center] > 0)
      length = search_neighbors(sweep, i, -1, search_neighbors(sweep, i, 1, length));
    sweep->separations[center] = length < sweep->max_length ? length : INFINITY;
  }
}

static centrik_status run_sweep(sweep *sweep) {
  TRY(create_keys(sweep));
  parallel_run(sweep->thread_count, sweep_on_thread, sweep);
  return CENTRIK_OK;
}

centrik_status measure_separations(const input_metric *metric, const int64_t *sizes,
                                   double max_length, double *separations) {
  sweep sweep = {metric, sizes, max_length,
                 .thread_count = (int)clamp_int64(metric->k / MIN_CENTERS_PER_THREAD, 1,
                                                  metric->dataset->execution->job->thread_count)};
  sweep.separations = separations;
  TRY_SCOPED(metric->dataset->arena, run_sweep(&sweep));
  return CENTRIK_OK;
}
