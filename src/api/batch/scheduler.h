/* Divides a batch into tasks of consecutive problems, and runs them on the caller's context and on
 * worker contexts. */
#ifndef CENTRIK_API_BATCH_SCHEDULER_H
#define CENTRIK_API_BATCH_SCHEDULER_H

#include "api/batch/batch.h"

/* Sets the results of a validated batch. On an error, the message names the problem of the lowest
 * index that failed, and the caller must free the results that are set. */
centrik_status schedule_batch(batch *batch);

#endif
