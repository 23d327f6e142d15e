/* Many independent problems with the same options. Each gets the result of a single call. */
#ifndef CENTRIK_API_BATCH_BATCH_H
#define CENTRIK_API_BATCH_BATCH_H

#include "api/call.h"

/* How the problems of one entry point are solved. */
typedef struct batch_solver {
  const problem *problem;
  centrik_status (*solve_one)(centrik_context *context, const centrik_matrix *rows,
                              const centrik_options *options, centrik_result **result);
  /* Optional. Returns whether solve_together may take `rows` in a task that starts with `first`,
   * which may be the same matrix. */
  bool (*can_join)(const centrik_matrix *first, const centrik_matrix *rows,
                   const centrik_options *options);
  /* Solves `count` validated problems in shared launches. solve_one then takes each problem whose
   * result is NULL, also after an error in the data or a lack of memory. */
  centrik_status (*solve_together)(centrik_context *context, const centrik_matrix *problems,
                                   int count, const centrik_options *options,
                                   centrik_result **results);
} batch_solver;

typedef struct batch {
  const batch_solver *solver;
  call call; /* its job reports the progress of the batch, and its arena lasts as long */
  centrik_options options; /* the caller's, at this version's size */
  const centrik_matrix *problems;
  int64_t problem_count;
  int64_t *first_rows; /* problem_count + 1: the rows of all earlier problems */
  centrik_result **results;
} batch;

/* Returns the options of one problem: its part of each array of the batch's options. */
centrik_options batch_get_options(const batch *batch, int64_t index);

/* Sets the context's message to `cause` with the problem's index before it, and returns `status`.
 */
centrik_status batch_report_error(const batch *batch, int64_t index, centrik_status status,
                                  error_state cause);

#endif
