#include "cluster/seeding/kmeans_pp.h"

#include "base/geometry.h"
#include "base/math/elementary.h"
#include "base/numbers.h"
#include "data/metric/host_distance.h"
#include "ops/common/distances.h"
#include "ops/seeding/candidate_evaluator.h"
#include "ops/seeding/weighted_sampling.h"

typedef struct seeding {
  const dataset *dataset;
  row_array *distances;
  candidate_evaluator *evaluator;
  random_stream *random;
  int k;
  int candidates_per_step;
  int64_t *sites;
  int selected_count;
  bool *is_center; /* by site, only for precomputed costs, where a selected site can be proposed
                      again */
} seeding;

/* Candidates that were sampled in advance. */
typedef struct candidate_pool {
  sampled_rows sample;
  int64_t *sites; /* the site that each sampled row proposes */
  double *points;
  int next_index;        /* the first candidate not yet tested */
  int *selected_indices; /* the candidates that became centers */
  int selected_count;
} candidate_pool;

/* Returns enough candidates to increase the center count by half; most of a larger pool would be
 * rejected. The size affects the sampling, so it changes results. */
static double get_pool_size(const seeding *seeding) {
  int64_t step_count = min_int64(seeding->selected_count / 2 + 2,
                                 (seeding->k - seeding->selected_count) * 5 / 4 + 1);
  return (double)min_int64(step_count * seeding->candidates_per_step,
                           get_evaluator_capacity(seeding->dataset) - 16);
}

static centrik_status sample_pool(seeding *seeding, double total, candidate_pool *pool) {
  const dataset *dataset = seeding->dataset;
  const row_array *distances = evaluator_get_distances(seeding->evaluator);
  TRY(sample_with_replacement(distances->dataset, distances, total, get_pool_size(seeding),
                              seeding->random, &pool->sample));
  int count = (int)min_int64(pool->sample.count, get_evaluator_capacity(dataset));
  pool->sample.count = count;
  ALLOCATE(dataset->arena, pool->points, count * dataset->column_count);
  ALLOCATE(dataset->arena, pool->selected_indices, count);
  ALLOCATE(dataset->arena, pool->sites, count);
  for (int i = 0; i < count; i++) {
    pool->sites[i] = find_site_for_row(dataset, pool->sample.items[i].row, seeding->is_center);
  }
  TRY(dataset_fetch_points(dataset, pool->sites, count, pool->points));
  double row_fraction = (double)(seeding->candidates_per_step + 1) / seeding->selected_count;
  return evaluator_load_candidates(seeding->evaluator, pool->points, count, total, row_fraction);
}

/* The rejection test: returns true with probability (current distance) / (distance when
 * sampled). */
static bool accept_candidate(const seeding *seeding, const candidate_pool *pool, int candidate) {
  const dataset *dataset = seeding->dataset;
  const sampled_row *sampled = &pool->sample.items[candidate];
  double stale_distance = sampled->weight / dataset_get_weight(dataset, sampled->row);
  double threshold = random_uniform(seeding->random) * stale_distance;
  if (seeding->is_center && seeding->is_center[pool->sites[candidate]]) return false;
  double row = (double)sampled->row;
  const double *point =
      seeding->is_center ? &row : pool->points + candidate * dataset->column_count;
  for (int i = 0; i < pool->selected_count; i++) {
    const double *center = pool->points + pool->selected_indices[i] * dataset->column_count;
    double reduced_distance = is_squared_euclidean(dataset->metric) && !dataset->has_site_points
                                  ? compute_squared_distance(point, center, dataset->column_count)
                                  : compute_reduced_distance(dataset, point, center);
    if (reduced_distance <= threshold) return false;
  }
  return true;
}

/* Fills `indices` with the accepted candidates of one step. Returns false if the pool is
 * exhausted first; discarding the incomplete step does not bias the distribution. */
static bool accept_step_candidates(const seeding *seeding, candidate_pool *pool, int *indices) {
  int count = 0;
  for (; count < seeding->candidates_per_step && pool->next_index < pool->sample.count;
       pool->next_index++) {
    if (accept_candidate(seeding, pool, pool->next_index)) indices[count++] = pool->next_index;
  }
  return count == seeding->candidates_per_step;
}

static void add_center(seeding *seeding, int64_t site) {
  seeding->sites[seeding->selected_count++] = site;
  if (seeding->is_center) seeding->is_center[site] = true;
}

static centrik_status seed_from_one_pool(seeding *seeding, double total) {
  candidate_pool pool = {0};
  int indices[MAX_STEP_CANDIDATES];
  TRY(sample_pool(seeding, total, &pool));
  while (seeding->selected_count < seeding->k && accept_step_candidates(seeding, &pool, indices)) {
    int selected_index = 0;
    TRY(evaluator_select_best(seeding->evaluator, indices, seeding->candidates_per_step,
                              &selected_index));
    pool.selected_indices[pool.selected_count++] = selected_index;
    add_center(seeding, pool.sites[selected_index]);
    TRY(job_report(seeding->dataset->execution->job, "seeding",
                   (double)seeding->selected_count / seeding->k, NAN));
  }
  return seeding->selected_count < seeding->k ? evaluator_finish(seeding->evaluator) : CENTRIK_OK;
}

static centrik_status select_centers(seeding *seeding) {
  const dataset *dataset = seeding->dataset;
  int64_t row = 0;
  if (is_precomputed(dataset->metric))
    ALLOCATE(dataset->arena, seeding->is_center, dataset->site_count);
  TRY(sample_distinct_rows(dataset, 1, seeding->random, &row));
  add_center(seeding, find_site_for_row(dataset, row, NULL));
  if (seeding->k == 1) return CENTRIK_OK;

  double *first_center = NULL;
  ALLOCATE(dataset->arena, first_center, dataset->column_count);
  TRY(dataset_fetch_points(dataset, seeding->sites, 1, first_center));

  TRY(evaluator_create(seeding->distances, seeding->k, &seeding->evaluator));
  TRY(evaluator_add_center(seeding->evaluator, first_center));
  while (seeding->selected_count < seeding->k) {
    double total = 0;
    TRY(distances_sum_reduced(evaluator_get_distances(seeding->evaluator), &total));
    if (total == 0) break;
    TRY_SCOPED(dataset->arena, seed_from_one_pool(seeding, total));
  }
  return CENTRIK_OK;
}

centrik_status seed_kmeans_pp(row_array *distances, int k, random_stream *random, int64_t *sites,
                              int *selected_count) {
  seeding seeding = {.dataset = distances->dataset,
                     .distances = distances,
                     .random = random,
                     .k = k,
                     .candidates_per_step = 2 + (int)compute_log(k)};
  seeding.sites = sites;
  TRY_SCOPED(distances->dataset->arena, select_centers(&seeding));
  *selected_count = seeding.selected_count;
  return CENTRIK_OK;
}
