/* Selects rows as initial centers. */
#ifndef CENTRIK_CLUSTER_SEEDING_INITIAL_ROWS_H
#define CENTRIK_CLUSTER_SEEDING_INITIAL_ROWS_H

#include "base/random.h"
#include "data/exec/arrays.h"

/* Fills the caller's `rows` with options->init_rows, or else with up to options->k rows selected
 * by options->init, and stores their number in `selected_count`. `restart_index` counts from 0
 * and selects the random stream. `distances` is scratch space. */
centrik_status select_initial_rows(const centrik_options *options, int64_t restart_index,
                                   row_array *distances, int64_t *rows, int *selected_count);

#endif
