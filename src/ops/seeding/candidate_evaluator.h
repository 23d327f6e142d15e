/* Evaluates candidates as new centers, given each row's reduced distance to its nearest center
 * so far. */
#ifndef CENTRIK_OPS_SEEDING_CANDIDATE_EVALUATOR_H
#define CENTRIK_OPS_SEEDING_CANDIDATE_EVALUATOR_H

#include "data/exec/arrays.h"

typedef struct candidate_evaluator candidate_evaluator;

/* Returns a power of two s with total * s^2 < 2^61, the square root of the scale of a
 * fixed-point sum. */
static inline double get_fixed_point_scale_root(double total) {
  return ldexp(1, (int)floor((60 - ilogb(total)) / 2.0));
}

/* Returns the maximum count for evaluator_load_candidates. It affects the sampling, and so
 * changes results; it therefore depends only on the column count. */
int get_evaluator_capacity(const dataset *dataset);

/* Creates an evaluator with no centers, for about `k` steps, in the data set's arena. The
 * evaluator may overwrite `distances`, which must outlive it. */
centrik_status evaluator_create(row_array *distances, int k, candidate_evaluator **created);

/* Returns the current distances. If k is 1, they are the array passed to evaluator_create;
 * otherwise they may be an array of the same rows in another order. */
const row_array *evaluator_get_distances(const candidate_evaluator *evaluator);

/* Loads `count` transformed points as the candidates. `total` is the weighted sum of the current
 * distances. `row_fraction` estimates the fraction of rows that the candidates of one step can
 * win together. */
centrik_status evaluator_load_candidates(candidate_evaluator *evaluator, const double *candidates,
                                         int count, double total, double row_fraction);

/* Adds as a center the candidate that lowers the total most, and stores its index in
 * `selected_index`; the first wins a tie. The `count` candidate `indices` must ascend and exceed
 * those of the previous step. The distances include the new center only after the next step or
 * evaluator_finish. */
centrik_status evaluator_select_best(candidate_evaluator *evaluator, const int *indices, int count,
                                     int *selected_index);

/* Updates the distances with the last selected candidate. */
centrik_status evaluator_finish(candidate_evaluator *evaluator);

/* Adds the transformed `point` as a center and updates the distances. It discards the loaded
 * candidates. */
centrik_status evaluator_add_center(candidate_evaluator *evaluator, const double *point);

#endif
