/* The state of one library call, which api/call.h and its steps share. */
#ifndef CENTRIK_API_CALL_STATE_H
#define CENTRIK_API_CALL_STATE_H

#include "api/context.h"
#include "api/problem.h"
#include "data/input/cost_matrix.h"
#include "data/input/distributed_matrix.h"

typedef struct call {
  centrik_context *context;
  const problem *problem;
  centrik_options options; /* at this version's size, with the unused fields reset */
  /* The caller's matrix. call_prepare redirects it to costs.matrix under the `precomputed` and
   * `graph` metrics, and to distributed.matrix with several ranks. */
  const centrik_matrix *rows;
  cost_matrix costs;
  double cost_seconds;            /* spent in computing `costs` */
  distributed_matrix distributed; /* its communicator is NULL in a single process */
  const int32_t *labels;          /* centrik_score only */
  job job;
  journal *journal; /* NULL without options.checkpoint */
} call;

#endif
