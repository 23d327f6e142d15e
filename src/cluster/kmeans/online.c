#include "cluster/kmeans/online.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "cluster/kmeans/fit.h"
#include "cluster/kmeans/kmeans.h"
#include "cluster/kmeans/lloyd.h"
#include "ops/seeding/weighted_sampling.h"

/* These values change results. */
/* The old weight that a batch displaces, relative to its own. The total weight then grows by a
 * third of the batch's, and a row counts as the square of its position in the stream. */
#define FORGETTING_RATE (2.0 / 3)
/* A center is relocated if it has under STALE_FRACTION of the mean weight, once that is the weight
 * of MIN_MEAN_ROWS rows. */
#define STALE_FRACTION 0.1
#define MIN_MEAN_ROWS 4

/* If the rows have fewer than k distinct values, the other centers are duplicates, which get no
 * weight and are relocated later. */
static centrik_status fit_first_centers(const dataset *dataset, centrik_options options,
                                        double *centers) {
  solution fitted = {0};
  options.centers_only = true;
  TRY(solve_kmeans(dataset, &options, &fitted));
  for (int i = 0; i < options.k; i++) {
    copy_centers(dataset, centers + i * dataset->column_count,
                 fitted.centers + i % fitted.k * dataset->column_count, 1);
  }
  return CENTRIK_OK;
}

/* Moves `center` by `fraction` of the way to `target`. */
static void move_center(const dataset *dataset, const double *target, double fraction,
                        double *center) {
  bool is_zero = true;
  for (int64_t j = 0; j < dataset->column_count; j++) {
    center[j] = fraction < 1 ? center[j] + fraction * (target[j] - center[j]) : target[j];
    is_zero &= center[j] == 0;
  }
  if (is_zero) copy_centers(dataset, center, target, 1); /* 0 has no direction under cosine */
  round_to_input_type(&dataset->store->transform, center, 1);
}

static double sum_weights(const double *weights, int k) {
  double total = 0;
  for (int cluster = 0; cluster < k; cluster++) total += weights[cluster];
  return total;
}

static centrik_status add_batch(const partition *partition, double *weights, solution *solution) {
  const dataset *dataset = partition->dataset;
  double *means = NULL;
  ALLOCATE(dataset->arena, means, solution->k * dataset->column_count);
  TRY(partition_read_means(partition, means));
  double batch_weight = ldexp(dataset->weights.total, -dataset->weights.exponent);
  double decay =
      1 - FORGETTING_RATE * batch_weight / (sum_weights(weights, solution->k) + batch_weight);
  for (int cluster = 0; cluster < solution->k; cluster++) {
    double weight = ldexp(partition->weights[cluster], -dataset->weights.exponent);
    int64_t offset = cluster * dataset->column_count;
    weights[cluster] = decay * weights[cluster] + weight;
    if (weight > 0)
      move_center(dataset, means + offset, weight / weights[cluster], solution->centers + offset);
  }
  return CENTRIK_OK;
}

/* Moves each stale center to a row sampled as in k-means++, and then halfway to that row's center:
 * with many columns, a center at a row attracts no other rows. */
static centrik_status relocate_stale_centers(const partition *partition, uint64_t seed,
                                             double *weights, solution *solution) {
  const dataset *dataset = partition->dataset;
  double row_weight = ldexp(dataset->weights.total, -dataset->weights.exponent) /
                      (double)dataset->weights.positive_row_count;
  double total_weight = sum_weights(weights, solution->k);
  double stale_weight = STALE_FRACTION * total_weight / solution->k;
  int stale_count = 0;
  for (int cluster = 0; cluster < solution->k; cluster++)
    stale_count += weights[cluster] < stale_weight;
  if (stale_count == 0 || solution->objective == 0 ||
      total_weight < MIN_MEAN_ROWS * row_weight * solution->k)
    return CENTRIK_OK;
  random_stream random = random_branch(seed, hash_append(0, &total_weight, sizeof total_weight));
  sampled_rows sample = {0};
  int32_t *labels = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  TRY(row_ints_read(partition->labels, labels));
  TRY(sample_with_replacement(dataset, solution->distances, solution->objective, stale_count + 1,
                              &random, &sample));
  for (int cluster = 0, next = 0; cluster < solution->k && next < sample.count; cluster++) {
    if (weights[cluster] >= stale_weight) continue;
    int64_t row = sample.items[next++].row;
    if (!is_valid_index(labels[row], solution->k) || labels[row] == cluster) continue;
    double *center = solution->centers + cluster * dataset->column_count;
    TRY(dataset_fetch_points(dataset, &row, 1, center));
    move_center(dataset, solution->centers + labels[row] * dataset->column_count, 0.5, center);
    weights[cluster] = 2 * stale_weight;
    labels[row] = -1; /* a row may be sampled twice */
  }
  return CENTRIK_OK;
}

static centrik_status run_step(const dataset *dataset, uint64_t seed, double *weights,
                               solution *solution) {
  partition *partition = NULL;
  TRY(partition_create(dataset, solution->k, LABELS_AND_MEANS, &partition));
  TRY(partition_assign(partition, solution->centers, solution->k));
  TRY(partition_measure(partition, solution->distances, &solution->objective));
  TRY(add_batch(partition, weights, solution));
  TRY(relocate_stale_centers(partition, seed, weights, solution));
  partition_close(partition);
  return CENTRIK_OK;
}

centrik_status update_centers_online(const dataset *dataset, const centrik_options *options,
                                     double *center_weights, solution *solution) {
  TRY(solution_create(dataset, (int)options->k, solution));
  if (options->init_centers) {
    copy_centers(dataset, solution->centers, dataset->store->given_centers, solution->k);
  } else {
    TRY_SCOPED(dataset->arena, fit_first_centers(dataset, *options, solution->centers));
  }
  TRY_SCOPED(dataset->arena, run_step(dataset, options->seed, center_weights, solution));
  solution->iterations = 1;
  return options->centers_only ? CENTRIK_OK : assign_once(dataset, solution);
}
