/* M. Bateni, H. Esfandiari, M. Fischer and V. Mirrokni, "Extreme k-center clustering", AAAI 2021.
 *
 * Rounds of sample-and-solve reduce the rows to a small multiple of k. The paper searches for a
 * radius r; here the first round derives it from its own selections, and later rounds run only
 * within a work budget. As in the paper, a hub is a random row, and its bag is the rows that are
 * nearest to it. All radii are reduced distances. */
#ifndef CENTRIK_CLUSTER_KCENTER_EXTREME_H
#define CENTRIK_CLUSTER_KCENTER_EXTREME_H

#include "base/random.h"
#include "data/dataset/dataset.h"

typedef struct round_parameters {
  int64_t hub_count;
  double cover_radius;      /* the paper's 2r; negative to estimate it from target_row_count */
  int64_t target_row_count; /* the cover radius is then raised to retain only this many rows */
  double max_cover_radius;  /* limits that increase */
} round_parameters;

typedef struct retained_rows {
  int64_t *rows; /* ascending; the data set's arena owns them */
  int64_t count;
  double cover_radius; /* no row of positive weight is farther from them */
} retained_rows;

/* Runs one round: puts each row in the bag of its nearest hub, and runs farthest-first from the hub
 * in each bag until the bag is covered within the cover radius. */
centrik_status sample_and_solve(const dataset *dataset, round_parameters parameters,
                                random_stream *random, retained_rows *retained);

/* Runs all rounds. They retain at least 2k rows, or every distinct row. */
centrik_status run_extreme_rounds(const dataset *dataset, int64_t k, random_stream *random,
                                  retained_rows *retained);

#endif
