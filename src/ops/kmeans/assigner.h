/* Runs assignments, with the cheapest method for each shard. */
#ifndef CENTRIK_OPS_KMEANS_ASSIGNER_H
#define CENTRIK_OPS_KMEANS_ASSIGNER_H

#include "ops/kmeans/method.h"

typedef struct assigner assigner;

/* The data set's arena owns the assigner. `arrays` must outlive it. */
centrik_status assigner_create(const dataset *dataset, const assignment_arrays *arrays,
                               assigner **created);

/* Queues one assignment to arrays->centers on every local shard. */
centrik_status assigner_queue(assigner *assigner);

/* Gives the assigner a local shard's state, read after a wait. Only the next assignment after this
 * call, or the first of all, may change that shard's method. */
void assigner_record_shard_state(assigner *assigner, int shard_index, const shard_state_t *state);

/* Records that the next centers are unrelated to the last, so bounds would prune nothing. */
void assigner_restart(assigner *assigner);

/* Records that the caller has written a label for every row to arrays->labels. */
void assigner_mark_rows_labelled(assigner *assigner);

/* Returns whether the host should wait after the next assignment, because the method or its row
 * order may change once the rows have labels. */
bool assigner_needs_early_review(const assigner *assigner);

/* Returns the estimated duration of the next assignment on the slowest local shard. */
double assigner_estimate_seconds(const assigner *assigner);

/* Queues a copy to arrays->labels on each shard whose method keeps labels in another row order. */
centrik_status assigner_export_labels(const assigner *assigner);

/* Releases the memory of the methods. */
void assigner_close(assigner *assigner);

#endif
