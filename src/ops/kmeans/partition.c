#include "ops/kmeans/partition.h"

#include "base/numbers.h"
#include "data/input/matrix.h"
#include "ops/common/distances.h"
#include "ops/kmeans/assigner.h"
#include "ops/kmeans/small_iterations.h"

#include <float.h>
#include <string.h>

/* Progress is reported, and cancellation noticed, only between batches of queued iterations. */
#define MAX_BATCH_SECONDS 0.4

enum { MIN_BATCH_SIZE = 2, MAX_BATCH_SIZE = 8, MOVE_PHASES = UPDATE_DECREMENTS | UPDATE_CENTERS };

typedef struct partition_internals {
  assignment_arrays arrays;
  assigner *assigner;
  center_updater updater;
  small_iterations *small_iterations; /* if not NULL, it replaces the assigner */
  cluster_summary_t *summaries;
  bool has_given_centers; /* in updater.next_centers, for the next assignment */
} partition_internals;

centrik_status partition_create(const dataset *dataset, int capacity, partition_use use,
                                partition **created) {
  partition *partition = NULL;
  partition_internals *internals = NULL;
  ALLOCATE(dataset->arena, partition, 1);
  ALLOCATE(dataset->arena, internals, 1);
  *partition = (struct partition){.dataset = dataset, .capacity = capacity, .internals = internals};
  TRY(point_set_create(dataset, capacity, false, &partition->centers));
  TRY(row_array_create(dataset, sizeof(int32_t), &partition->labels));
  TRY(row_ints_fill(partition->labels, -1));

  const value_range *range = &dataset->store->range;
  double quantum = fmax(fmin(range->quantum, 1) * dataset->weights.range.quantum, DBL_MIN);
  assignment_arrays *arrays = &internals->arrays;
  *arrays = (assignment_arrays){
      .capacity = capacity,
      .centers = partition->centers->coordinates,
      .center_table = has_point_tables(dataset) ? partition->centers->values : NULL,
      .labels = partition->labels,
      .format =
          select_limb_format(range->max_magnitude, quantum, dataset->store->transform.precision)};
  if (use == LABELS_ONLY) arrays->format.limb_count = 0;
  TRY(accumulator_create(dataset, get_cluster_sum_count(dataset, capacity, arrays->format),
                         &arrays->sums));
  if (use == LABELS_AND_MEANS) {
    ALLOCATE(dataset->arena, partition->weights, capacity);
    ALLOCATE(dataset->arena, internals->summaries, capacity);
    TRY(center_updater_init(&internals->updater, dataset, arrays));
    TRY(small_iterations_create(&internals->updater, &internals->small_iterations));
  }
  *created = partition;
  return assigner_create(dataset, arrays, &internals->assigner);
}

void partition_reset_state(partition *partition) {
  partition->state = (iteration_state_t){.iteration_count = -1,
                                         .total_move_count = partition->state.total_move_count,
                                         .min_shift = -1,
                                         .min_gain = -1};
}

void partition_restart(partition *partition) {
  assigner_restart(partition->internals->assigner);
}

/* Returns the labels that the upload found, if those are for these rows and centers; else NULL. */
static row_array *find_upload_labels(const dataset *dataset, const double *centers, int k) {
  row_array *labels = dataset->execution->upload_labels;
  const row_store *store = dataset->store;
  bool is_match = labels && labels->dataset == dataset && k == store->given_center_count &&
                  memcmp(centers, store->given_centers,
                         (size_t)(k * dataset->column_count) * sizeof *centers) == 0;
  return is_match ? labels : NULL;
}

centrik_status partition_set_centers(partition *partition, const double *centers, int k) {
  partition_internals *internals = partition->internals;
  internals->arrays.k = partition->centers->count = k;
  internals->arrays.known_labels = find_upload_labels(partition->dataset, centers, k);
  internals->has_given_centers = true;
  return replicated_reals_write(internals->updater.next_centers, centers,
                                k * partition->dataset->column_count);
}

/* Counts up to and including the assignment of last_iteration; returns at least 1. */
static int64_t count_remaining_assignments(const partition *partition, int64_t last_iteration) {
  return clamp_int64(min_int64(last_iteration, INT32_MAX) - partition->state.iteration_count, 1,
                     INT32_MAX);
}

/* Returns how many assignments to queue before the next wait. Batches grow with the iteration
 * count, so that few iterations are queued after convergence and the methods are reviewed early. */
static int64_t select_batch_size(const partition *partition, int64_t max_iterations) {
  const execution *execution = partition->dataset->execution;
  const assigner *assigner = partition->internals->assigner;
  const iteration_state_t *state = &partition->state;
  /* Several shards exchange sums, and streamed rows would be read again for a skipped pass. */
  if (execution->shard_count > 1 || shard_is_streamed(&execution->shards[0]) ||
      assigner_needs_early_review(assigner))
    return 1;
  bool will_need_objective = state->min_gain >= 0 && state->objective == 0;
  int64_t last_iteration = will_need_objective ? min_int64(max_iterations, 1) : max_iterations;
  int64_t size = clamp_int64(2 * state->iteration_count, MIN_BATCH_SIZE, MAX_BATCH_SIZE) +
                 (state->iteration_count < 0);
  double max_size = fmin(MAX_BATCH_SECONDS / assigner_estimate_seconds(assigner), (double)size);
  return clamp_int64((int64_t)max_size, 1, count_remaining_assignments(partition, last_iteration));
}

/* Waits for each local shard, gives its state to the assigner, and updates partition->state. */
static centrik_status read_states(partition *partition) {
  FOR_EACH_LOCAL_SHARD(partition->dataset, i) {
    shard_state_t state;
    TRY(buffer_read(partition->internals->arrays.state->shards[i], &state, sizeof state));
    assigner_record_shard_state(partition->internals->assigner, i, &state);
    partition->state = state.iteration;
  }
  return CENTRIK_OK;
}

/* Queues first_phases of the updater, then a batch of assignments, each followed by an update. The
 * last update computes next_centers but does not move the centers. */
static centrik_status queue_batch(partition *partition, unsigned first_phases,
                                  int64_t max_iterations) {
  const unsigned evaluation = UPDATE_MEANS | UPDATE_STATUS;
  partition_internals *internals = partition->internals;
  int64_t batch_size = select_batch_size(partition, max_iterations);
  TRY(center_updater_queue(&internals->updater, first_phases));
  for (int64_t i = 1; i <= batch_size; i++) {
    TRY(assigner_queue(internals->assigner));
    TRY(center_updater_queue(&internals->updater,
                             i < batch_size ? evaluation | MOVE_PHASES : evaluation));
  }
  return CENTRIK_OK;
}

centrik_status partition_iterate(partition *partition, int64_t max_iterations) {
  partition_internals *internals = partition->internals;
  unsigned first_phases = MOVE_PHASES | (internals->has_given_centers ? UPDATE_GIVEN_SHIFTS : 0);
  internals->has_given_centers = false;
  partition->state.status = ITERATION_RUNNING;
  TRY(replicated_write(internals->arrays.state, &partition->state, sizeof partition->state));
  if (internals->small_iterations) {
    TRY(small_iterations_queue(internals->small_iterations, first_phases,
                               count_remaining_assignments(partition, max_iterations),
                               partition->cost_format));
    partition->measuring_launch = internals->small_iterations;
  } else {
    TRY(queue_batch(partition, first_phases, max_iterations));
  }
  return read_states(partition);
}

/* Reads the first local replica of an array of k points. */
static centrik_status read_points(const partition *partition, const replicated_array *array,
                                  double *points) {
  const dataset *dataset = partition->dataset;
  centrik_type precision = dataset->store->transform.precision;
  int64_t count = partition->centers->count * dataset->column_count;
  TRY(buffer_read(array->shards[dataset->shards.first], points,
                  (size_t)count * get_type_size(precision)));
  widen_in_place(precision, CENTRIK_FLOAT64, points, count);
  return CENTRIK_OK;
}

static centrik_status read_weights(partition *partition) {
  partition_internals *internals = partition->internals;
  int k = partition->centers->count;
  TRY(buffer_read(internals->updater.summaries->shards[partition->dataset->shards.first],
                  internals->summaries, (size_t)k * sizeof *internals->summaries));
  for (int cluster = 0; cluster < k; cluster++)
    partition->weights[cluster] = internals->summaries[cluster].weight;
  return CENTRIK_OK;
}

centrik_status partition_read_centers(partition *partition, double *centers) {
  TRY(read_weights(partition));
  return read_points(partition, partition->centers->coordinates, centers);
}

centrik_status partition_read_means(const partition *partition, double *means) {
  return read_points(partition, partition->internals->updater.next_centers, means);
}

centrik_status partition_assign(partition *partition, const double *centers, int k) {
  partition_internals *internals = partition->internals;
  if (internals->arrays.state) {
    partition_reset_state(partition);
    TRY(partition_set_centers(partition, centers, k));
    TRY(partition_iterate(partition, 0));
    return read_weights(partition);
  }
  internals->arrays.k = k;
  internals->arrays.labels = partition->labels;
  internals->arrays.known_labels = find_upload_labels(partition->dataset, centers, k);
  TRY(point_set_write(partition->centers, centers, k));
  return assigner_queue(internals->assigner);
}

/* Runs a kernel that labels the rows without distances, and replaces `centers` by the means. */
static centrik_status assign_and_average(partition *partition, kernel_id kernel,
                                         argument last_argument, double *centers, int k) {
  const dataset *dataset = partition->dataset;
  partition_internals *internals = partition->internals;
  assignment_arrays *arrays = &internals->arrays;
  arrays->k = k;
  TRY(point_set_write(partition->centers, centers, k));
  TRY(run_pass(dataset, &(pass){.kernel = kernel,
                                .operations_per_row = (double)(dataset->column_count + 16) * 16,
                                .arguments = {ASSIGNMENT_ARGUMENTS(arrays, arrays->labels),
                                              last_argument}}));
  partition->measuring_launch = NULL;
  assigner_mark_rows_labelled(internals->assigner);
  TRY(center_updater_queue(&internals->updater, UPDATE_MEANS));
  return partition_read_means(partition, centers);
}

centrik_status partition_assign_round_robin(partition *partition, double *centers, int k) {
  return assign_and_average(partition, KERNEL_ASSIGN_ROUND_ROBIN, (argument){0}, centers, k);
}

centrik_status partition_assign_labels(partition *partition, const row_array *labels,
                                       double *centers, int k) {
  return assign_and_average(partition, KERNEL_ASSIGN_KNOWN_LABELS,
                            (argument)ROWS_ARGUMENT("known_labels", labels), centers, k);
}

centrik_status partition_export_labels(const partition *partition) {
  return assigner_export_labels(partition->internals->assigner);
}

centrik_status partition_measure(const partition *partition, row_array *distances, double *total) {
  TRY(partition_export_labels(partition));
  TRY(partition->measuring_launch
          ? small_iterations_copy_distances(partition->measuring_launch, distances)
          : distances_measure(distances, partition->labels, partition->centers));
  return distances_sum_reduced(distances, total);
}

void partition_close(partition *partition) {
  assigner_close(partition->internals->assigner);
}
