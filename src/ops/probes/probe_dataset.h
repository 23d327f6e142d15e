/* Synthetic data sets on one device, for tests and measurements of that device. */
#ifndef CENTRIK_OPS_PROBES_PROBE_DATASET_H
#define CENTRIK_OPS_PROBES_PROBE_DATASET_H

#include "data/dataset/dataset.h"

/* Returns the policy that forces the optimizations in `forced`, and disables all others. */
static inline optimization_policy force_only_optimizations(unsigned forced) {
  return (optimization_policy){.never = ~forced, .always = forced};
}

/* Generates single-precision rows in overlapping boxes. Their values belong to `arena`. */
centrik_status generate_probe_rows(arena *arena, int64_t row_count, int64_t column_count,
                                   centrik_matrix *rows);

/* Loads `rows` on *device, with the first k of them as given centers; k may be 0. job->arena owns
 * the data set. */
centrik_status load_with_centers(job *job, device **device, optimization_policy optimizations,
                                 const centrik_matrix *rows, int k, dataset **loaded);

#endif
