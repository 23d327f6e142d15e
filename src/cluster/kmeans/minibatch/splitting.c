#include "cluster/kmeans/minibatch/splitting.h"

#include "base/numbers.h"
#include "ops/minibatch/scored_index.h"

/* A center moves if the split gains more than its removal loses, and either that loss is under
 * MAX_RELATIVE_LOSS of the median or the gain is CERTAIN_GAIN_RATIO times as large. Both estimates
 * are noisy. These values change results. */
#define MAX_RELATIVE_LOSS 0.5
#define CERTAIN_GAIN_RATIO 4
enum { CENTERS_PER_MOVE = 8 };

static double compute_axis_norm(const moving_averages *averages, int cluster) {
  const float *axis = averages->axes + cluster * averages->column_count;
  return sqrt((double)compute_position_dot(axis, axis, averages->column_count));
}

/* Puts the two centers at the means of the halves of a Gaussian. */
static void split_cluster(moving_averages *averages, scored_index target, int source) {
  int64_t column_count = averages->column_count;
  float *mean = averages->means + target.index * column_count;
  float *axis = averages->axes + target.index * column_count;
  double offset = fmin(sqrt(target.score / averages->weights[target.index]), GRID_RADIUS);
  float factor = (float)(offset / compute_axis_norm(averages, target.index));
  for (int64_t j = 0; j < column_count; j++) {
    averages->means[source * column_count + j] = mean[j] + factor * axis[j];
    mean[j] -= factor * axis[j];
    averages->axes[source * column_count + j] = axis[j] /= 4;
  }
  averages->weights[source] = averages->weights[target.index] /= 2;
  averages->removal_losses[source] = averages->removal_losses[target.index] = 2 * target.score;
  averages->final_weights[source] = averages->final_weights[target.index] = 0;
}

typedef struct split_plan {
  scored_index *losses; /* ascending */
  scored_index *gains;  /* ascending */
  int source_count;     /* the first of `losses` that may move */
  int32_t *nearest;     /* NEAREST_CENTER_COUNT centers for each of those */
  bool *is_locked;      /* its statistics no longer hold, because a neighbor has changed */
} split_plan;

static centrik_status plan_splits(const moving_averages *averages, center_index *index,
                                  arena *scratch, split_plan *plan) {
  int k = averages->k;
  int32_t *sources = NULL;
  plan->source_count = (int)ceil_divide(k, CENTERS_PER_MOVE);
  ALLOCATE(scratch, plan->losses, k);
  ALLOCATE(scratch, plan->gains, k);
  ALLOCATE(scratch, plan->is_locked, k);
  ALLOCATE(scratch, plan->nearest, plan->source_count * NEAREST_CENTER_COUNT);
  ALLOCATE(scratch, sources, plan->source_count);
  for (int cluster = 0; cluster < k; cluster++) {
    double gain =
        averages->weights[cluster] > 0 ? M_2_PI * compute_axis_norm(averages, cluster) : 0;
    plan->losses[cluster] = (scored_index){averages->removal_losses[cluster], cluster};
    plan->gains[cluster] = (scored_index){gain, cluster};
  }
  sort_by_score(plan->losses, k);
  sort_by_score(plan->gains, k);
  for (int i = 0; i < plan->source_count; i++) sources[i] = plan->losses[i].index;
  return center_index_find_nearest(index, sources, plan->source_count, plan->nearest);
}

centrik_status split_clusters(moving_averages *averages, center_index *index, arena *scratch,
                              int32_t *successors) {
  int k = averages->k;
  for (int cluster = 0; cluster < k; cluster++) successors[cluster] = cluster;
  if (k < NEAREST_CENTER_COUNT) return CENTRIK_OK;
  split_plan plan;
  TRY(plan_splits(averages, index, scratch, &plan));
  double max_loss = MAX_RELATIVE_LOSS * plan.losses[k / 2].score;
  int next_target = k - 1;
  for (int i = 0; i < plan.source_count; i++) {
    scored_index source = plan.losses[i];
    if (plan.is_locked[source.index]) continue;
    plan.is_locked[source.index] = true;
    while (next_target >= 0 && plan.is_locked[plan.gains[next_target].index]) next_target--;
    double min_gain = source.score * (source.score <= max_loss ? 1 : CERTAIN_GAIN_RATIO);
    if (next_target < 0 || plan.gains[next_target].score <= min_gain) break;
    scored_index target = plan.gains[next_target];
    plan.is_locked[target.index] = true;
    for (int j = 0; j < NEAREST_CENTER_COUNT; j++) {
      int neighbor = plan.nearest[i * NEAREST_CENTER_COUNT + j];
      plan.is_locked[neighbor] = true;
      if (neighbor != source.index && successors[neighbor] == neighbor)
        successors[source.index] = neighbor;
    }
    split_cluster(averages, target, source.index);
  }
  return CENTRIK_OK;
}
