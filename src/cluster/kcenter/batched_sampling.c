#include "cluster/kcenter/batched_sampling.h"

#include "base/numbers.h"
#include "cluster/kcenter/kcenter.h"
#include "ops/kcenter/subproblems.h"
#include "ops/seeding/weighted_sampling.h"

/* Selects the row that run_restart starts restart 0 from. */
static centrik_status select_first_row(const dataset *dataset, const centrik_options *options,
                                       int64_t *row) {
  random_stream random = random_branch(options->seed, 0);
  if (options->init == CENTRIK_INIT_RANDOM) return sample_distinct_rows(dataset, 1, &random, row);
  *row = options->init_rows.count > 0 ? options->init_rows.rows[0] : 0;
  return CENTRIK_OK;
}

static centrik_status copy_selection(const subproblem *subproblem, int k, arena *arena,
                                     solution *solution) {
  const far_row *selected = subproblem->selected;
  *solution =
      (struct solution){.k = (int)min_int64(subproblem->selected_count, k),
                        .objective = subproblem->selected_count > k ? selected[k].distance : 0,
                        .converged = true};
  ALLOCATE(arena, solution->center_rows, k);
  ALLOCATE(arena, solution->center_gaps, k);
  for (int i = 0; i < solution->k; i++) {
    solution->center_rows[i] = selected[i].row;
    solution->center_gaps[i] = selected[i].distance;
  }
  return append_unselected_rows(subproblem->dataset, k, solution);
}

centrik_status sample_farthest_points_of_each(const dataset *loaded, dataset *const *datasets,
                                              int count, const centrik_options *options,
                                              solution *solutions) {
  subproblem *subproblems = NULL;
  subproblem_solver *solver = NULL;
  int64_t first_row = 0;
  TRY(select_first_row(loaded, options, &first_row));
  ALLOCATE(loaded->arena, subproblems, count);
  for (int i = 0; i < count; i++) {
    int row_count = (int)datasets[i]->row_count;
    /* One selection beyond k gives the radius. */
    subproblems[i] = (subproblem){.dataset = datasets[i],
                                  .first_row = first_row,
                                  .row_count = row_count,
                                  .max_selected_count = (int)min_int64(row_count, options->k + 1)};
    ALLOCATE(loaded->arena, subproblems[i].selected, subproblems[i].max_selected_count);
  }
  int64_t capacity = select_capacity_for_datasets(loaded, subproblems, count);
  TRY(subproblem_solver_create(loaded, capacity, &solver));
  TRY(solve_subproblems(solver, subproblems, count, make_threshold_above(0)));
  for (int i = 0; i < count; i++)
    TRY(copy_selection(&subproblems[i], (int)options->k, loaded->arena, &solutions[i]));
  return CENTRIK_OK;
}
