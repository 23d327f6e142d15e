/* A set of centers with its outliers, and the steps that improve it. */
#ifndef CENTRIK_CLUSTER_OUTLIERS_TRIMMED_FIT_H
#define CENTRIK_CLUSTER_OUTLIERS_TRIMMED_FIT_H

#include "base/random.h"
#include "cluster/k_range.h"
#include "cluster/outliers/trimming.h"

typedef struct trimmed_problem {
  const dataset *dataset;
  const centrik_options *options; /* outlier_count is an integer >= 1 */
  solve_fn *solve;
} trimmed_problem;

typedef struct trimmed_fit {
  /* It has centers as points, center_rows unless they are means, and no labels or distances. */
  solution solution;
  double *input_centers; /* the storage of solution.input_centers */
  cost_list costs;       /* trimmed */
  double objective;      /* of `costs` */
} trimmed_fit;

/* Creates a fit with no centers and an infinite objective, in the data set's arena. */
centrik_status trimmed_fit_create(const trimmed_problem *problem, trimmed_fit *fit);

/* Copies the centers and scalars of `solution`, and evaluates them. */
centrik_status trimmed_fit_assign(const trimmed_problem *problem, const solution *solution,
                                  trimmed_fit *fit);

/* Sets fit->costs alone, so that the outliers are the rows that are farthest from random sites. */
centrik_status trim_isolated_rows(const trimmed_problem *problem, random_stream *random,
                                  trimmed_fit *fit);

/* Solves with `options` for the rows that are not outliers of `start`, from its centers if it has
 * any, and assigns the solution to *fit. */
centrik_status fit_inliers(const trimmed_problem *problem, centrik_options options,
                           const trimmed_fit *start, trimmed_fit *fit);

/* Returns whether the two fits have the same outliers. is_marked is all false, with a flag for each
 * row, before and after. */
bool have_same_outliers(const trimmed_fit *first, const trimmed_fit *second, bool *is_marked);

/* Sets solution->outliers and solution->inliers from the trimmed `costs`. */
centrik_status set_outliers(const dataset *dataset, cost_list costs, solution *solution);

/* Fills `solution` with the centers of `fit`, the labels and distances of all rows, the outliers,
 * and the objective of the others. It borrows the arrays of `fit`. */
centrik_status trimmed_fit_finish(const trimmed_problem *problem, const trimmed_fit *fit,
                                  solution *solution);

#endif
