#include "cluster/seeding/farthest_first.h"

#include "base/numbers.h"
#include "checkpoint/partial_result.h"
#include "data/sparse/sparse_dataset.h"
#include "ops/kcenter/subproblems.h"

/* Records the centers as the partial result and in the checkpoint. */
static centrik_status save_centers(const coverage *coverage, const journal_step *step) {
  record_partial_sites(dataset_get_partial_result(coverage->dataset), CENTRIK_OBJECTIVE_LARGEST,
                       &coverage->centers->row, sizeof *coverage->centers, coverage->count,
                       -coverage->count);
  return journal_save_state(step, STATE_PARTS(STATE_ARRAY(coverage->centers, coverage->count)));
}

static centrik_status restore_centers(coverage *coverage, journal_step *step) {
  int saved_count = (int)min_int64((int64_t)(step->unread / sizeof(far_row)), coverage->capacity);
  if (journal_restore_state(step, STATE_PARTS(STATE_ARRAY(coverage->centers, saved_count))))
    coverage->count = saved_count;
  int64_t site_count = max_int64(coverage->dataset->row_count, coverage->dataset->site_count);
  for (int i = 0; i < saved_count; i++)
    TRY(journal_validate_state(step, is_valid_index(coverage->centers[i].row, site_count)));
  return CENTRIK_OK;
}

static centrik_status add_farthest_rows(coverage *coverage, const journal_step *step,
                                        double target_radius, double *radius) {
  const dataset *dataset = coverage->dataset;
  subproblem_solver *solver = NULL;
  subproblem subproblem = {0};
  TRY(subproblem_solver_create(dataset, coverage->max_farthest_count, &solver));
  ALLOCATE(dataset->arena, subproblem.selected, coverage->max_farthest_count);
  for (;;) {
    far_row_list farthest;
    TRY(coverage_list_farthest(coverage, &farthest));
    *radius = 0;
    if (farthest.count == 0) return CENTRIK_OK;
    subproblem.rows = farthest.items;
    subproblem.row_count = (int)farthest.count;
    /* One selection beyond the capacity gives the radius. */
    subproblem.max_selected_count =
        (int)min_int64(farthest.count, coverage->capacity - coverage->count + 1);
    TRY(solve_subproblems(solver, &subproblem, 1, farthest.threshold));
    for (int i = 0; i < subproblem.selected_count; i++) {
      *radius = subproblem.selected[i].distance;
      if (coverage_is_done(coverage, *radius, target_radius)) return CENTRIK_OK;
      coverage_add_center(coverage, subproblem.selected[i]);
    }
    TRY(save_centers(coverage, step));
    TRY(coverage_report_progress(coverage));
  }
}

centrik_status traverse_farthest_first(coverage *coverage, double target_radius, double *radius) {
  journal_step step;
  TRY(journal_step_begin(
      coverage->dataset->execution->journal, STEP_TRAVERSAL,
      STATE_PARTS(STATE_VALUE(coverage->capacity), STATE_ARRAY(coverage->centers, coverage->count)),
      &step));
  TRY(restore_centers(coverage, &step));
  TRY(add_farthest_rows(coverage, &step, target_radius, radius));
  TRY(save_centers(coverage, &step));
  journal_step_end(&step);
  return CENTRIK_OK;
}

static centrik_status traverse_from_distances(row_array *distances, int max_count, int64_t *rows,
                                              int *selected_count) {
  coverage *coverage = NULL;
  double radius = 0;
  TRY(view_array_with_site_points(&distances));
  TRY(coverage_create(distances->dataset, max_count, distances, &coverage));
  TRY(traverse_farthest_first(coverage, 0, &radius));
  for (int i = 0; i < coverage->count; i++) rows[i] = coverage->centers[i].row;
  *selected_count = coverage->count;
  return CENTRIK_OK;
}

centrik_status select_farthest_rows(row_array *distances, int max_count, int64_t *rows,
                                    int *selected_count) {
  *selected_count = 0;
  if (max_count <= 0) return CENTRIK_OK;
  TRY_SCOPED(distances->dataset->arena,
             traverse_from_distances(distances, max_count, rows, selected_count));
  return CENTRIK_OK;
}
