/* The steps of a candidate_evaluator on the host, for rows so few that a launch would take longer.
 * The distances and gains have the bits of cl/seeding/candidates.cl. */
#ifndef CENTRIK_OPS_SEEDING_HOST_EVALUATOR_H
#define CENTRIK_OPS_SEEDING_HOST_EVALUATOR_H

#include "data/exec/arrays.h"

typedef struct host_evaluator host_evaluator;

/* Copies the rows of `distances` to their data set's arena, with space for `capacity` candidates.
 * Sets *created to NULL if the devices are faster, or the metric or precision is not supported. */
centrik_status host_evaluator_create(row_array *distances, int capacity, host_evaluator **created);

/* Copies `count` transformed points as the candidates. */
void host_evaluator_load(host_evaluator *evaluator, const double *candidates, int count);

/* Lowers each row's distance to that from the candidate at `index`. */
centrik_status host_evaluator_apply(host_evaluator *evaluator, int index);

/* Returns the decrease of the weighted sum of distances if the candidate at `index` were applied,
 * in fixed point with scale scale_root^2. */
int64_t host_evaluator_compute_gain(host_evaluator *evaluator, int index, double scale_root);

#endif
