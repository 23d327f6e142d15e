// Everything between two assignments of Lloyd's algorithm: means, shifts, the convergence test and
// the move of the centers. The phases are listed in kmeans/iteration_state.h.
//
// HAS_UNIT_ROWS        1 if rows and centers have norm 1 (the cosine metric)
// HAS_GEOGRAPHIC_ROWS  1 if they have norm 1 once the transform's origin is added (haversine)
#include "common/accumulator.cl"
#include "common/lists.cl"
#include "kmeans/means.cl"

// The shift of a center that is new. It is finite, so that no bound becomes NaN.
#if REAL_BITS == 64
#define NEW_CENTER_SHIFT 0x1p510
#else
#define NEW_CENTER_SHIFT 0x1p100f
#endif

typedef struct {
  work_group_t *work_group;
  GROUP_SHARED ordered_sum_t *ordered_sums; // two
  global const center_transform_t *transform;
  global real *centers;
  global real *next_centers;
  global cluster_summary_t *summaries;
  global real *shifts;
  global real *decrements;
  global f64 *mean; // the work-group's scratch for one cluster
  global shard_state_t *shard_state;
  sum_reader_t sums;       // of all shards
  sum_reader_t shard_sums; // of this one
  int k;
  int previous_k; // the centers from here on are new
  int capacity;
  int column_count;
  global int *columns; // of sparse rows: the work-group's scratch for list_columns
  // A cluster whose shift is 0 has the rows and the center of the last UPDATE_MEANS.
  bool skips_unshifted;
} update_t;

// A cluster's update visits list_columns(...) columns. Value i of `mean` is of COLUMN_AT(update,
// i).
#if SPARSE_TILE
#include "kmeans/nonzero_columns.cl"
#define COLUMN_AT(update, i) (update)->columns[i]
#define GET_SCRATCH_SIZE(column_count) (2L * (column_count) + MAX_LANES)
#else
#define list_columns(update, cluster, from_sums) (update)->column_count
#define COLUMN_AT(update, i) (i)
#define GET_SCRATCH_SIZE(column_count) (column_count)
#endif

// The kernel parameters that UPDATE_ARGUMENTS fills. total_sums is NULL if there is one shard.
// `means` has GET_SCRATCH_SIZE entries for each work-group.
#define UPDATE_PARAMETERS                                                                          \
  global shard_state_t *shard_state, global const long *total_sums,                                \
      global const center_transform_t *transform, int previous_k, int capacity,                    \
      global real *centers, global real *next_centers, global f64 *means,                          \
      global cluster_summary_t *summaries, global real *shifts, global real *decrements

// Collects the kernel's parameters. `sums` reads total_sums, or the shard's sums if that is NULL.
INLINE update_t open_update(work_group_t *work_group, GROUP_SHARED ordered_sum_t *ordered_sums,
                            ACCUMULATOR_PARAMETERS(sums), real top_unit, int limb_count, int k,
                            UPDATE_PARAMETERS) {
  int column_count = work_group->launch.column_count;
  sum_reader_t shard_sums = {sums_replicas,
                             sums_size,
                             sums_replica_count,
                             limb_count,
                             get_limb_stride(column_count),
                             f64_from_real(top_unit)};
  update_t update = {
      work_group,  ordered_sums, transform,
      centers,     next_centers, summaries,
      shifts,      decrements,   means + work_group->index * GET_SCRATCH_SIZE(column_count),
      shard_state, shard_sums,   shard_sums,
      k,           previous_k,   capacity,
      column_count};
  update.columns = (global int *)(update.mean + column_count);
  if (total_sums) {
    update.sums.replicas = total_sums;
    update.sums.replica_count = 1;
  }
  return update;
}

// Collective. Writes the cluster's mean to `mean`, and its summary except squared_shift. Returns
// whether the cluster has any weight.
INLINE bool summarize_cluster(const update_t *update, const sum_reader_t *sums, int cluster,
                              int value_count, global f64 *mean) {
  f64 weight = compute_cluster_weight(sums, cluster, update->column_count);
  int count = f64_is_less(0, weight) ? value_count : 0;
  FOR_EACH_SHARED_INDEX(i, count) {
    mean[i] = compute_mean(sums, cluster, COLUMN_AT(update, i), update->column_count, weight);
  }
  synchronize_group();
  global const f64 *median = WORDS_AFTER(update->transform);
  global const real *center = update->centers + (long)cluster * update->column_count;
  FOR_EACH_TERM(i, count) {
    int j = COLUMN_AT(update, i);
    add_term(&update->ordered_sums[0], i, f64_square_difference(mean[i], median[j]));
    add_term(&update->ordered_sums[1], i, f64_square_difference(mean[i], f64_from_real(center[j])));
  }
  f64 to_median = reduce_terms(&update->ordered_sums[0], count);
  f64 to_center = reduce_terms(&update->ordered_sums[1], count);
  if (LOCAL_ID == 0) {
    global cluster_summary_t *summary = &update->summaries[cluster];
    summary->weight = weight;
    summary->explained = f64_multiply(weight, f64_subtract(to_median, to_center));
    summary->magnitude = f64_multiply(weight, f64_add(to_median, to_center));
  }
  return f64_is_less(0, weight);
}

// Collective. Writes the cluster's summary, and its rounded mean to next_centers. A cluster of
// weight 0, or with a zero mean under HAS_UNIT_ROWS, keeps its center.
INLINE void compute_next_center(const update_t *update, int cluster, int value_count) {
  global f64 *mean = update->mean;
  int column_count = update->column_count;
  bool has_mean = summarize_cluster(update, &update->sums, cluster, value_count, mean);
#if HAS_UNIT_ROWS
  has_mean &= normalize_point(update->work_group, update->ordered_sums, mean, value_count);
#endif
#if HAS_GEOGRAPHIC_ROWS
  has_mean = project_to_sphere(update->transform, has_mean, mean);
#else
  FOR_EACH_SHARED_INDEX(i, has_mean ? value_count : 0) {
    mean[i] = round_to_input_type(update->transform, mean[i], COLUMN_AT(update, i), column_count);
  }
#endif
#if HAS_UNIT_ROWS
  normalize_point(update->work_group, update->ordered_sums, mean, value_count);
#endif
  long offset = (long)cluster * column_count;
  FOR_EACH_SHARED_INDEX(i, value_count) {
    int j = COLUMN_AT(update, i);
    update->next_centers[offset + j] =
        has_mean ? round_to_point(update->transform, mean[i]) : update->centers[offset + j];
  }
  synchronize_group();
}

// Collective. Writes the squared distance from the center to the next one, and an upper bound on
// the distance.
INLINE void measure_shift(const update_t *update, int cluster, int value_count, bool is_new) {
  long offset = (long)cluster * update->column_count;
  int count = is_new ? 0 : value_count;
  FOR_EACH_TERM(i, count) {
    int j = COLUMN_AT(update, i);
    add_term(update->ordered_sums, i,
             f64_square_difference(f64_from_real(update->centers[offset + j]),
                                   f64_from_real(update->next_centers[offset + j])));
  }
  f64 squared_shift = reduce_terms(update->ordered_sums, count);
  if (LOCAL_ID == 0) {
    real shift = squared_shift ? sqrt(f64_to_real(squared_shift) + UNDERFLOW) * (1 + 0x1p-19f) : 0;
    update->summaries[cluster].squared_shift = squared_shift;
    update->shifts[cluster] = is_new ? NEW_CENTER_SHIFT : shift;
  }
}

// Returns the status after an iteration that left no cluster empty, and tracks the objective.
INLINE int test_convergence(global iteration_state_t *state, f64 explained, f64 magnitude) {
  if (state->moved_row_count == 0 || !f64_is_less(state->min_shift, state->shift))
    return ITERATION_CONVERGED;
  if (f64_is_less(state->min_gain, 0)) return ITERATION_RUNNING;
  f64 gain = f64_subtract(explained, state->explained);
  state->gain = f64_add(gain, f64_multiply(magnitude, f64_exp2(-44)));
  if (!state->is_objective_estimated) {
    state->objective = f64_subtract(state->objective, gain);
    // A measured objective has seven digits, and subtracting gains cancels them.
    f64 min_accurate = f64_multiply(state->measured_objective, f64_from_real(1e-3f));
    if (state->measured_objective == 0 || f64_is_less(state->objective, min_accurate))
      return ITERATION_NEEDS_OBJECTIVE;
  }
  bool is_small = f64_is_less(state->gain, f64_multiply(state->min_gain, state->objective));
  return is_small ? ITERATION_CONVERGED : ITERATION_RUNNING;
}

// Collective. After an assignment, updates shard_state: the counters, moved_row_count and the
// status. Counts the iteration and tests for convergence unless a cluster is empty.
INLINE void update_status(const update_t *update) {
  global shard_state_t *shard_state = update->shard_state;
  global const cluster_summary_t *summaries = update->summaries;
  long empty_count = 0;
  FOR_EACH_SHARED_INDEX(i, update->k) empty_count += !f64_is_less(0, summaries[i].weight);
  empty_count = reduce_across_group(update->work_group, REDUCE_SUM, empty_count);
  FOR_EACH_TERM(i, update->k) {
    add_term(&update->ordered_sums[0], i, summaries[i].explained);
    add_term(&update->ordered_sums[1], i, summaries[i].magnitude);
  }
  f64 explained = reduce_terms(&update->ordered_sums[0], update->k);
  f64 magnitude = reduce_terms(&update->ordered_sums[1], update->k);
  if (LOCAL_ID == 0) {
    global iteration_state_t *state = &shard_state->iteration;
    for (int i = 0; i < COUNTER_COUNT; i++)
      shard_state->counters[i] = read_sum(&update->shard_sums, i);
    shard_state->assignment_count++;
    state->moved_row_count = read_sum(&update->sums, COUNTER_MOVES) - state->total_move_count;
    state->total_move_count += state->moved_row_count;
    if (empty_count > 0) {
      state->status = ITERATION_HAS_EMPTY_CLUSTER;
    } else {
      if (++state->iteration_count > 0)
        state->status = test_convergence(state, explained, magnitude);
      state->explained = explained;
      state->shift = 0;
    }
  }
  synchronize_group();
}

// Collective. Returns the largest shift of a center other than `excluded`. Non-negative numbers are
// in the order of their bits.
INLINE real find_max_shift(const update_t *update, int excluded) {
  real max_shift = 0;
  FOR_EACH_SHARED_INDEX(i, update->k) {
    if (i != excluded) max_shift = MAX(max_shift, update->shifts[i]);
  }
  long bits = reduce_across_group(update->work_group, REDUCE_MAX, PASTE(as_, MASK)(max_shift));
  return PASTE(as_, REAL)((mask_t)bits);
}

// Collective. Sets decrements[i] to the shift of center i plus the largest shift of another, or to
// INFINITY for i in [k, capacity]. Adds the centers' squared shifts to the state's `shift`.
INLINE void compute_decrements(const update_t *update) {
  global iteration_state_t *state = &update->shard_state->iteration;
  real max_shift = find_max_shift(update, -1);
  long max_index = 0;
  FOR_EACH_SHARED_INDEX(i, update->k) max_index = update->shifts[i] == max_shift ? i : max_index;
  max_index = reduce_across_group(update->work_group, REDUCE_MAX, max_index);
  real second_shift = find_max_shift(update, max_index);
  FOR_EACH_SHARED_INDEX(i, update->capacity + 1) {
    real other_shift = i == max_index ? second_shift : max_shift;
    update->decrements[i] = i < update->k ? update->shifts[i] + other_shift : INFINITY;
  }
  FOR_EACH_TERM(i, update->k) add_term(update->ordered_sums, i, update->summaries[i].squared_shift);
  f64 shift = reduce_terms(update->ordered_sums, update->k);
  if (LOCAL_ID == 0) state->shift = f64_add(state->shift, shift);
}

// Returns the first cluster in [cluster, end) whose update cannot be skipped, or else `end`.
INLINE int find_next_cluster(const update_t *update, int cluster, int end) {
  while (update->skips_unshifted && cluster < end && update->shifts[cluster] == 0) cluster++;
  return cluster;
}

// Collective. Runs `phases`: those for each cluster on the clusters [first, end), and the others on
// all.
INLINE void run_update_phases(const update_t *update, int phases, int first, int end) {
  global iteration_state_t *state = &update->shard_state->iteration;
  int shifted_end = phases & (UPDATE_MEANS | UPDATE_GIVEN_SHIFTS) ? end : first;
  for (int cluster = find_next_cluster(update, first, shifted_end); cluster < shifted_end;
       cluster = find_next_cluster(update, cluster + 1, shifted_end)) {
    int value_count = list_columns(update, cluster, phases & UPDATE_MEANS);
    if (phases & UPDATE_MEANS) compute_next_center(update, cluster, value_count);
    measure_shift(update, cluster, value_count, cluster >= update->previous_k);
  }
  synchronize_group();
  if (phases & UPDATE_STATUS) update_status(update);
  bool is_running = state->status == ITERATION_RUNNING;
  if (is_running && phases & UPDATE_DECREMENTS) compute_decrements(update);
  long copied_end = is_running && phases & UPDATE_CENTERS ? (long)end * update->column_count : 0;
  for (long i = (long)first * update->column_count + LOCAL_ID; i < copied_end; i += GROUP_SIZE)
    update->centers[i] = update->next_centers[i];
  synchronize_group();
}
