/* The steps that every entry point shares: validate, load, solve, recheck and build the
 * result. */
#ifndef CENTRIK_API_CALL_H
#define CENTRIK_API_CALL_H

#include "api/call_state.h"

/* Initializes *call, and validates the options without the rows. It allocates nothing. */
centrik_status call_begin(call *call, centrik_context *context, const problem *problem,
                          const centrik_matrix *rows, const centrik_options *options);

/* Validates the rows against the options, and opens the devices. Allocates from call->job.arena. */
centrik_status call_prepare(call *call);

/* Loads the rows of a prepared call on the devices. call->job.arena owns *dataset. */
centrik_status call_load(call *call, centrik_type precision, dataset **dataset);

/* Returns whether the data set's precision resolves clusters with this objective, which is in
 * transformed units; INFINITY if it is not known yet. True for a prediction that the host refines.
 */
bool call_has_sufficient_precision(const call *call, const dataset *dataset, double objective);

/* Computes a call's result in one precision. Leaves *result NULL if that is insufficient. */
typedef centrik_status attempt_fn(call *call, centrik_type precision, centrik_result **result);

/* Completes a call after call_begin: prepares it and runs `attempt`, again with a lower memory
 * limit or in double precision if necessary. Releases the job's memory. The caller owns *result. */
centrik_status call_run(call *call, attempt_fn *attempt, centrik_result **result);

/* Like call_run, with an attempt that runs call->problem->solve. */
centrik_status call_solve(call *call, centrik_result **result);

#endif
