/* Farthest-first traversal within each of many small sets of rows, one work-group for each. */
#ifndef CENTRIK_OPS_KCENTER_SUBPROBLEMS_H
#define CENTRIK_OPS_KCENTER_SUBPROBLEMS_H

#include "ops/kcenter/far_rows.h"

/* The caller owns both arrays. */
typedef struct subproblem {
  const far_row *rows; /* each with its distance to the centers outside the subproblem */
  /* If not NULL, it replaces `rows`: the subproblem has all rows of this data set, and selects
   * first_row first. Its metric, precision and column count are those of the solver's. */
  const dataset *dataset;
  int64_t first_row;
  int row_count;
  int max_selected_count; /* in [1, row_count] */
  far_row *selected;      /* output, in selection order, each with its distance when selected */
  int selected_count;     /* output */
} subproblem;

typedef struct subproblem_solver subproblem_solver;

/* Returns the solver capacity, in rows, at which subproblem_count subproblems that partition the
 * rows of positive weight are solved fastest. All ranks get the same value. */
int64_t select_subproblem_capacity(const dataset *dataset, int64_t subproblem_count);

/* Like select_subproblem_capacity, for `count` subproblems that have data sets of their own. */
int64_t select_capacity_for_datasets(const dataset *dataset, const subproblem *subproblems,
                                     int count);

/* Creates, in the data set's arena, a solver that uploads up to `capacity` rows at a time. No
 * subproblem may have more. */
centrik_status subproblem_solver_create(const dataset *dataset, int64_t capacity,
                                        subproblem_solver **created);

/* In each subproblem, selects the farthest row as a center until that row does not reach
 * `threshold` or max_selected_count rows are selected. Like a pass, the work is split into launches
 * of about MAX_LAUNCH_SECONDS, and can be cancelled between them. */
centrik_status solve_subproblems(subproblem_solver *solver, subproblem *subproblems, int64_t count,
                                 far_row threshold);

#endif
