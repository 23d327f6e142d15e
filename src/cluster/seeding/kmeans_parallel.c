#include "cluster/seeding/kmeans_parallel.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "cluster/seeding/kmeans_pp.h"
#include "data/dataset/subset.h"
#include "ops/common/distances.h"
#include "ops/kcenter/coverage.h"
#include "ops/seeding/weighted_sampling.h"

/* These affect the sampling, so they change results. */
enum { ROUND_COUNT = 5, OVERSAMPLING_FACTOR = 2, EXTRA_CAPACITY = 64 };

typedef struct candidate_pool {
  coverage *coverage;
  row_array *labels;
  int64_t *rows; /* ascending; only candidates that are nearest to some row */
  double *weights;
  int count;
} candidate_pool;

static centrik_status sample_candidates(coverage *coverage, const row_array *distances,
                                        double total, int k, random_stream *random) {
  sampled_rows sample = {0};
  TRY(sample_with_replacement(coverage->dataset, distances, total, OVERSAMPLING_FACTOR * k, random,
                              &sample));
  for (int64_t i = 0; i < sample.count && coverage->count < coverage->capacity; i++) {
    coverage_add_sites(coverage, (centrik_row_list){&sample.items[i].row, 1});
  }
  return CENTRIK_OK;
}

static centrik_status run_rounds(const dataset *dataset, int k, random_stream *random,
                                 candidate_pool *pool) {
  int64_t first_row = 0;
  TRY(coverage_create(dataset, (ROUND_COUNT + 1) * OVERSAMPLING_FACTOR * k + EXTRA_CAPACITY, NULL,
                      &pool->coverage));
  TRY(sample_distinct_rows(dataset, 1, random, &first_row));
  coverage_add_sites(pool->coverage, (centrik_row_list){&first_row, 1});
  for (int round = 0;; round++) {
    row_array *distances = NULL;
    double total = 0;
    TRY(coverage_label(pool->coverage, &pool->labels, &distances));
    TRY(distances_sum_reduced(distances, &total));
    if (round == ROUND_COUNT || total == 0) return CENTRIK_OK;
    TRY_SCOPED(dataset->arena, sample_candidates(pool->coverage, distances, total, k, random));
  }
}

/* Fills pool->rows and pool->weights. The second copy of a row that was sampled twice is nearest
 * to no row, and is dropped. */
static centrik_status compute_candidate_weights(const dataset *dataset, candidate_pool *pool) {
  const coverage *coverage = pool->coverage;
  int32_t *labels = NULL;
  double *cluster_weights = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  ALLOCATE(dataset->arena, cluster_weights, coverage->count);
  ALLOCATE(dataset->arena, pool->rows, coverage->count);
  ALLOCATE(dataset->arena, pool->weights, coverage->count);
  TRY(row_ints_read(pool->labels, labels));
  for (int64_t row = 0; row < dataset->row_count; row++)
    cluster_weights[labels[row]] += dataset_get_weight(dataset, row);
  for (int i = 0; i < coverage->count; i++) {
    if (cluster_weights[i] > 0) pool->rows[pool->count++] = coverage->centers[i].row;
  }
  sort_sites(pool->rows, pool->count);
  for (int i = 0; i < pool->count; i++) pool->weights[i] = cluster_weights[labels[pool->rows[i]]];
  return CENTRIK_OK;
}

static centrik_status select_centers(const dataset *parent, int k, random_stream *random,
                                     int64_t *rows, int *selected_count) {
  candidate_pool pool = {0};
  dataset *subset = NULL;
  row_array *distances = NULL;
  TRY(run_rounds(parent, k, random, &pool));
  TRY(compute_candidate_weights(parent, &pool));
  /* The pool can have fewer than k rows if a few rows hold nearly all of the sampling weight. */
  if (pool.count < k) {
    TRY(row_reals_create(parent, 1, &distances));
    return seed_kmeans_pp(distances, k, random, rows, selected_count);
  }
  TRY(dataset_create_weighted_subset(parent, (centrik_row_list){pool.rows, pool.count},
                                     pool.weights, &subset));
  TRY(row_reals_create(subset, 1, &distances));
  TRY(seed_kmeans_pp(distances, k, random, rows, selected_count));
  for (int i = 0; i < *selected_count; i++) rows[i] = pool.rows[rows[i]];
  return CENTRIK_OK;
}

centrik_status seed_kmeans_parallel(const dataset *dataset, int k, random_stream *random,
                                    int64_t *rows, int *selected_count) {
  TRY_SCOPED(dataset->arena, select_centers(dataset, k, random, rows, selected_count));
  return CENTRIK_OK;
}
