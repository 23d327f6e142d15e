/* Validation of arguments before any work starts. Each function fails with a message in
 * error_state. */
#ifndef CENTRIK_API_VALIDATION_H
#define CENTRIK_API_VALIDATION_H

#include "api/problem.h"

/* Checks the matrix's fields, not its values. plural_noun names it in messages, such as "rows". */
centrik_status check_matrix(const centrik_matrix *matrix, const char *plural_noun,
                            error_state *error_state);

/* If the problem is a fit, rejects keep, candidates, sample, radius and last_k unless it uses them.
 */
centrik_status check_unused_options(const problem *problem, const centrik_options *options,
                                    error_state *error_state);

/* Checks all that does not depend on the rows. */
centrik_status check_options(const problem *problem, const centrik_options *options,
                             error_state *error_state);

/* Collective. Checks that the call can be distributed, and that its options equal those of rank 0.
 */
centrik_status check_distributed_options(const problem *problem, const centrik_options *options,
                                         communicator *communicator, arena *arena);

/* Checks the column count that `metric` requires, if any. */
centrik_status check_width(const centrik_matrix *rows, centrik_metric metric,
                           error_state *error_state);

/* Checks options->sample and options->last_k against options->k and the row count. */
centrik_status check_sizes(const centrik_matrix *rows, const centrik_options *options,
                           error_state *error_state);

/* Checks that 1 <= k <= min(rows->rows, CENTRIK_MAX_CLUSTERS). */
centrik_status check_k(const centrik_matrix *rows, int64_t k, error_state *error_state);

/* Checks the number of centers, and that they have the columns of `rows`. */
centrik_status check_centers(const centrik_matrix *rows, const centrik_matrix *centers,
                             error_state *error_state);

/* Like check_centers, but under `precomputed` and `graph` a center is one site index. */
centrik_status check_centers_for_metric(const centrik_matrix *rows, const centrik_matrix *centers,
                                        centrik_metric metric, error_state *error_state);

/* Checks that each index is in [0, row_count). `adjective` names the list, such as "starting". */
centrik_status check_row_list(int64_t row_count, centrik_row_list list, const char *adjective,
                              error_state *error_state);

/* Like check_row_list, for options.keep, in which no index may repeat. */
centrik_status check_kept_rows(int64_t site_count, centrik_row_list keep, error_state *error_state);

#endif
