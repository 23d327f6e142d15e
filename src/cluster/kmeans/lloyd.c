#include "cluster/kmeans/lloyd.h"

#include "cluster/seeding/farthest_first.h"
#include "data/metric/units.h"

typedef struct lloyd_run {
  partition *partition;
  const stop_rule *stop;
  solution *solution;
  journal_step step;
  iteration_state_t saved_state;
  const state_part *checkpoint_parts;
} lloyd_run;

centrik_status solution_create(const dataset *dataset, int k, solution *solution) {
  *solution = (struct solution){.k = k};
  ALLOCATE(dataset->arena, solution->centers, k * dataset->column_count);
  return row_reals_create(dataset, 1, &solution->distances);
}

/* Gives the empty clusters the farthest rows as centers, and drops those for which no distinct row
 * remains.  */
static centrik_status relocate_empty_clusters(partition *partition, solution *solution) {
  const dataset *dataset = partition->dataset;
  int64_t column_count = dataset->column_count;
  TRY(partition_read_centers(partition, solution->centers));
  int empty_count = 0;
  for (int cluster = 0; cluster < solution->k; cluster++)
    empty_count += partition->weights[cluster] <= 0;
  int64_t *far_rows = NULL;
  int far_row_count = 0;
  ALLOCATE(dataset->arena, far_rows, empty_count);
  TRY(partition_measure(partition, solution->distances, &solution->objective));
  TRY(select_farthest_rows(solution->distances, empty_count, far_rows, &far_row_count));
  int k = 0;
  for (int cluster = 0, used_count = 0; cluster < solution->k; cluster++) {
    double *center = solution->centers + k * column_count;
    if (partition->weights[cluster] > 0) {
      copy_centers(dataset, center, solution->centers + cluster * column_count, 1);
      k++;
    } else if (used_count < far_row_count) {
      TRY(dataset_fetch_points(dataset, &far_rows[used_count++], 1, center));
      k++;
    }
  }
  solution->k = k;
  return partition_set_centers(partition, solution->centers, k);
}

/* Measures the objective that the state tracks, and finishes the test of min_gain. */
static centrik_status measure_objective(partition *partition, solution *solution) {
  iteration_state_t *state = &partition->state;
  TRY(partition_measure(partition, solution->distances, &state->measured_objective));
  state->objective = state->measured_objective;
  state->status =
      state->gain < state->min_gain * state->objective ? ITERATION_CONVERGED : ITERATION_RUNNING;
  return CENTRIK_OK;
}

/* Runs one or more iterations, up to max_iterations, and ends with no empty cluster. */
static centrik_status run_iterations(partition *partition, int64_t max_iterations,
                                     solution *solution) {
  TRY(partition_iterate(partition, max_iterations));
  int64_t stalled_iteration = -2;
  for (int round_count = 0; partition->state.status == ITERATION_HAS_EMPTY_CLUSTER; round_count++) {
    if (partition->state.iteration_count != stalled_iteration) round_count = 0;
    stalled_iteration = partition->state.iteration_count;
    /* A relocated center keeps its row, so a center needs at most one round in an iteration. */
    if (round_count > partition->capacity) {
      return FAIL(partition->dataset->arena->error_state, WRONG_ASSIGNMENT_ERROR,
                  "clusters are still empty after %d relocations, so the assignment is wrong; run "
                  "centrik selftest",
                  round_count);
    }
    TRY_SCOPED(partition->dataset->arena, relocate_empty_clusters(partition, solution));
    TRY(partition_iterate(partition, max_iterations));
  }
  if (partition->state.status == ITERATION_NEEDS_OBJECTIVE)
    TRY(measure_objective(partition, solution));
  return CENTRIK_OK;
}

/* Copies the centers to the solution, and to the partial result of a cancelled call. */
static centrik_status read_centers(lloyd_run *run) {
  TRY(partition_read_centers(run->partition, run->solution->centers));
  record_partial_centers(run->partition->dataset->execution->partial_result, run->solution->centers,
                         run->solution->k);
  return CENTRIK_OK;
}

/* Starts from the solution's centers, or continues from a checkpoint's. */
static centrik_status begin_run(lloyd_run *run) {
  partition *partition = run->partition;
  solution *solution = run->solution;
  iteration_state_t *state = &partition->state;
  int max_k = solution->k;
  bool is_resumed = journal_restore_state(&run->step, run->checkpoint_parts);
  TRY(journal_validate_state(&run->step, solution->k >= 1 && solution->k <= max_k &&
                                             run->saved_state.iteration_count >= 0));
  partition_reset_state(partition);
  TRY(partition_set_centers(partition, solution->centers, solution->k));
  if (is_resumed) {
    TRY(run_iterations(partition, 0, solution));
    run->saved_state.total_move_count = state->total_move_count;
    *state = run->saved_state;
  } else {
    state->min_shift = run->stop->min_shift;
    state->min_gain = run->stop->min_gain;
    state->objective = run->stop->estimated_objective;
    state->is_objective_estimated = state->objective > 0;
  }
  return CENTRIK_OK;
}

/* Saves the checkpoint and reports progress. The centers are read only for a checkpoint. */
static centrik_status end_iterations(lloyd_run *run) {
  const dataset *dataset = run->partition->dataset;
  const iteration_state_t *state = &run->partition->state;
  if (dataset->execution->journal) {
    TRY(read_centers(run));
    run->saved_state = *state;
    TRY(journal_save_state(&run->step, run->checkpoint_parts));
  }
  /* Most runs converge long before max_iterations. */
  double count = (double)state->iteration_count;
  double fraction = fmax(count / fmax((double)run->stop->max_iterations, 1), count / (count + 40));
  double objective = state->objective > 0 ? sse_to_input_units(dataset, state->objective) : NAN;
  return job_report(dataset->execution->job, "iterating", fraction, objective);
}

static centrik_status iterate_until_stopped(lloyd_run *run) {
  const iteration_state_t *state = &run->partition->state;
  TRY(begin_run(run));
  while (state->status != ITERATION_CONVERGED &&
         state->iteration_count < run->stop->max_iterations) {
    TRY(run_iterations(run->partition, run->stop->max_iterations, run->solution));
    TRY(end_iterations(run));
  }
  return CENTRIK_OK;
}

centrik_status run_lloyd(partition *partition, const stop_rule *stop, solution *solution) {
  const dataset *dataset = partition->dataset;
  lloyd_run run = {.partition = partition, .stop = stop, .solution = solution};
  state_part centers = STATE_ARRAY(solution->centers, solution->k * dataset->column_count);
  run.checkpoint_parts =
      STATE_PARTS(STATE_VALUE(solution->k), STATE_VALUE(run.saved_state), centers);
  TRY(journal_step_begin(dataset->execution->journal, STEP_LOCAL_SEARCH, STATE_PARTS(centers),
                         &run.step));
  centrik_status status = iterate_until_stopped(&run);
  bool has_centers = status == CENTRIK_OK ||
                     (status == CENTRIK_CANCELLED && partition->state.iteration_count >= 0);
  if (has_centers) TRY(read_centers(&run));
  TRY(status);
  journal_step_end(&run.step);
  solution->labels = partition->labels;
  solution->iterations = partition->state.iteration_count;
  solution->converged = partition->state.status == ITERATION_CONVERGED;
  return partition_measure(partition, solution->distances, &solution->objective);
}
