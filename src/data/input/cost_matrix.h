/* The input of the `precomputed` and `graph` metrics, as a rows x sites matrix of costs. */
#ifndef CENTRIK_DATA_INPUT_COST_MATRIX_H
#define CENTRIK_DATA_INPUT_COST_MATRIX_H

#include "base/job.h"

typedef struct cost_matrix {
  bool has_infinite_costs; /* in the input */
  centrik_matrix matrix;   /* the caller's own memory, if the input already has this form */
  /* Empty, unless `matrix` has only the columns of the given centers: then their indices in it. */
  centrik_matrix centers;
  /* Empty, unless `matrix` has only the columns of cost_requirements.only_sites: then those. */
  centrik_row_list site_nodes;
  double no_path_cost; /* the entry in place of an infinite cost; 0 if there is none */
  /* Non-NULL for a graph whose costs are computed on demand. `matrix` then has no values. */
  struct path_finder *path_finder;
} cost_matrix;

/* Which costs a call reads. The others need not be computed or validated. */
typedef struct cost_requirements {
  const centrik_matrix *only_centers; /* a column with the only sites that it reads; or NULL */
  centrik_row_list only_sites; /* ascending: the only nodes of a graph that it reads; or empty */
  const char *matrix_user;     /* for messages: the option that needs a graph's matrix; or NULL */
  bool is_site_by_site;        /* it reads few sites, and chooses each after the last */
} cost_requirements;

/* Validates a full or condensed matrix that is in memory, and fills *costs from job->arena. A cost
 * that is negative only by a rounding error becomes 0. replace_infinite_costs must follow. */
centrik_status load_precomputed_costs(job *job, const centrik_matrix *input,
                                      cost_requirements requirements, cost_matrix *costs);

/* Replaces the infinite entries of costs->matrix with costs->no_path_cost, which it sets, in a
 * copy. `weights` is NULL, or has one for each row. */
centrik_status replace_infinite_costs(job *job, const double *weights, cost_matrix *costs);

/* Returns a power of two that exceeds any objective of costs up to 2 * max_cost, even at the lowest
 * positive weight. `weights` is NULL, or has row_count values. */
double select_no_path_cost(double max_cost, const double *weights, int64_t row_count);

/* Sets costs->centers to 0, 1, 2, ..., and *sites to the validated site indices in `centers`. */
centrik_status restrict_sites_to_centers(arena *arena, const centrik_matrix *centers,
                                         int64_t site_count, cost_matrix *costs,
                                         const double **sites);

/* Copies a column of centers to sites[centers->rows]. Fails unless each is an integer in
 * [0, site_count). */
centrik_status read_site_indices(const centrik_matrix *centers, int64_t site_count, double *sites,
                                 error_state *error_state);

#endif
