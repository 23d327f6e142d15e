#include "cluster/seeding/initial_rows.h"

#include "base/numbers.h"
#include "cluster/seeding/farthest_first.h"
#include "cluster/seeding/kmeans_parallel.h"
#include "cluster/seeding/kmeans_pp.h"
#include "data/sparse/sparse_dataset.h"
#include "ops/seeding/candidate_evaluator.h"
#include "ops/seeding/weighted_sampling.h"

#include <string.h>

/* Samples one `row` by weight, and fills `distances` with the reduced distances to it. */
static centrik_status add_random_center(row_array *distances, random_stream *random, int64_t *row) {
  const dataset *dataset = distances->dataset;
  candidate_evaluator *evaluator = NULL;
  double *point = NULL;
  ALLOCATE(dataset->arena, point, dataset->column_count);
  TRY(sample_distinct_rows(dataset, 1, random, row));
  TRY(dataset_fetch_points(dataset, row, 1, point));
  TRY(evaluator_create(distances, 1, &evaluator));
  return evaluator_add_center(evaluator, point);
}

/* Restart 0 begins at the first row, as the standard algorithm does. Later restarts begin at a
 * random row, so that they differ. */
static centrik_status seed_farthest_first(row_array *distances, int k, int64_t restart_index,
                                          random_stream *random, int64_t *rows,
                                          int *selected_count) {
  int random_count = restart_index > 0;
  TRY(row_reals_fill(distances, INFINITY));
  if (random_count)
    TRY_SCOPED(distances->dataset->arena, add_random_center(distances, random, rows));
  TRY(select_farthest_rows(distances, k - random_count, rows + random_count, selected_count));
  *selected_count += random_count;
  return CENTRIK_OK;
}

centrik_status select_initial_rows(const centrik_options *options, int64_t restart_index,
                                   row_array *distances, int64_t *rows, int *selected_count) {
  TRY(view_array_with_site_points(&distances));
  const dataset *dataset = distances->dataset;
  int k = (int)options->k;
  random_stream random = random_branch(options->seed, (uint64_t)restart_index);
  if (options->init_rows.count > 0) {
    *selected_count = (int)options->init_rows.count;
    memcpy(rows, options->init_rows.rows, (size_t)*selected_count * sizeof *rows);
    return CENTRIK_OK;
  }
  switch (options->init) {
  case CENTRIK_INIT_RANDOM:
    *selected_count = (int)min_int64(k, dataset->weights.positive_row_count);
    return sample_distinct_rows(dataset, *selected_count, &random, rows);
  case CENTRIK_INIT_FARTHEST:
    return seed_farthest_first(distances, k, restart_index, &random, rows, selected_count);
  case CENTRIK_INIT_PARALLEL:
    return seed_kmeans_parallel(dataset, k, &random, rows, selected_count);
  default:
    return seed_kmeans_pp(distances, k, &random, rows, selected_count);
  }
}
