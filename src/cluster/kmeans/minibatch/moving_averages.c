#include "cluster/kmeans/minibatch/moving_averages.h"

#include "base/random.h"
#include "base/vectorize.h"

#include <string.h>

centrik_status moving_averages_create(const integer_grid *grid, const double *centers, int k,
                                      uint64_t random_key, moving_averages *averages) {
  arena *arena = grid->dataset->arena;
  int64_t value_count = k * grid->dataset->column_count;
  *averages = (moving_averages){.k = k, .column_count = grid->dataset->column_count};
  ALLOCATE(arena, averages->means, value_count);
  ALLOCATE(arena, averages->axes, value_count);
  ALLOCATE(arena, averages->final_means, value_count);
  ALLOCATE(arena, averages->weights, k);
  ALLOCATE(arena, averages->removal_losses, k);
  ALLOCATE(arena, averages->final_weights, k);
  grid_encode(grid, centers, k, averages->means);
  for (int64_t i = 0; i < value_count; i++)
    averages->axes[i] = (float)(bits_to_uniform(generate_random_bits(random_key, i)) - 0.5) / 1024;
  return CENTRIK_OK;
}

/* Sets `values` to old_factor * values + sum_factor * sums. */
static inline void blend_sums(float *restrict values, float old_factor, const int64_t *sums,
                              float sum_factor, int64_t column_count) {
  const int64_t *odd_sums = sums + get_sum_index(1, column_count);
  for (int64_t pair = 0; pair < column_count / 2; pair++) {
    values[2 * pair] = old_factor * values[2 * pair] + sum_factor * (float)sums[pair];
    values[2 * pair + 1] = old_factor * values[2 * pair + 1] + sum_factor * (float)odd_sums[pair];
  }
  if (column_count % 2 == 0) return;
  int64_t last_sum = sums[column_count / 2];
  values[column_count - 1] = old_factor * values[column_count - 1] + sum_factor * (float)last_sum;
}

/* Adds the batch's rows to a mean whose weight is *weight. */
static inline void add_to_mean(float *mean, double *weight, const cluster_totals *totals,
                               int64_t column_count) {
  double new_weight = *weight + totals->weight;
  blend_sums(mean, (float)(*weight / new_weight), totals->sums,
             (float)(1 / (new_weight * (1 << WEIGHT_BITS))), column_count);
  *weight = new_weight;
}

VECTORIZED static void update_cluster(moving_averages *averages, int cluster,
                                      const cluster_totals *totals) {
  int64_t column_count = averages->column_count;
  float *restrict mean = averages->means + cluster * column_count;
  float *restrict axis = averages->axes + cluster * column_count;
  if (totals->moment_sums) {
    const float unit = 1.0F / (1 << (WEIGHT_BITS - PROJECTION_SHIFT));
    float moment = unit * (float)totals->moment;
    blend_sums(axis, (float)averages->decay, totals->moment_sums, unit, column_count);
    for (int64_t j = 0; j < column_count; j++) axis[j] -= moment * mean[j];
  }
  averages->removal_losses[cluster] =
      averages->decay * averages->removal_losses[cluster] + totals->removal_loss;
  averages->weights[cluster] *= averages->decay;
  if (totals->weight == 0) return;
  add_to_mean(mean, &averages->weights[cluster], totals, column_count);
  if (!averages->is_final_epoch) return;
  add_to_mean(averages->final_means + cluster * column_count, &averages->final_weights[cluster],
              totals, column_count);
}

void moving_averages_update(void *user, int cluster, const cluster_totals *totals) {
  update_cluster(user, cluster, totals);
}

void moving_averages_finish(moving_averages *averages) {
  for (int cluster = 0; cluster < averages->k; cluster++) {
    if (averages->final_weights[cluster] == 0) continue;
    int64_t offset = cluster * averages->column_count;
    memcpy(averages->means + offset, averages->final_means + offset,
           (size_t)averages->column_count * sizeof(float));
  }
}
