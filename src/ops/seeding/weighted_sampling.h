/* Weighted sampling of rows by exponential keys. A row's sampling weight is its weight times its
 * value.
 *
 * Each row is a Poisson process whose rate is its sampling weight and whose random stream is
 * keyed by its row index. The event times are the keys. The events of all rows, sorted by key,
 * are independent samples, and one pass finds the same ones for any block layout. */
#ifndef CENTRIK_OPS_SEEDING_WEIGHTED_SAMPLING_H
#define CENTRIK_OPS_SEEDING_WEIGHTED_SAMPLING_H

#include "base/random.h"
#include "data/exec/arrays.h"

typedef struct sampled_row {
  int64_t row;
  double weight; /* the sampling weight */
  double key;
} sampled_row;

typedef struct sampled_rows {
  sampled_row *items; /* sorted by key; owned by the data set's arena */
  int64_t count;
} sampled_rows;

/* Samples about `expected_count` rows with replacement. `total` is the sum of the sampling
 * weights. */
centrik_status sample_with_replacement(const dataset *dataset, const row_array *values,
                                       double total, double expected_count, random_stream *random,
                                       sampled_rows *sample);

/* Fills the caller's `rows` with `count` distinct rows, sampled by weight. `count` must not
 * exceed the number of rows of positive weight. */
centrik_status sample_distinct_rows(const dataset *dataset, int64_t count, random_stream *random,
                                    int64_t *rows);

#endif
