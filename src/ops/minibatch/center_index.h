/* An approximate nearest-center search for the rows of a mini-batch. A row with no previous center
 * probes the nearest groups of centers; any other is compared with the nearest neighbors of its
 * previous center. Scores are exact integers, so the candidates are the same on every device. */
#ifndef CENTRIK_OPS_MINIBATCH_CENTER_INDEX_H
#define CENTRIK_OPS_MINIBATCH_CENTER_INDEX_H

#include "ops/minibatch/batch.h"

enum { NEAREST_CENTER_COUNT = 3 }; /* of center_index_find_nearest */

typedef struct center_index {
  int k;
  /* The length of a neighbor list, from the next build on; the number of probed groups is
   * proportional to it. A checkpoint may restore any value. */
  int width;
  int min_width;
  int max_width;
  struct center_index_internals *internals;
} center_index;

/* The data set's arena owns the arrays. The index borrows `batch`. While the width
 * exceeds k / 2, rows are compared with all centers. */
centrik_status center_index_create(minibatch *batch, int k, int min_width, int max_width,
                                   center_index *index);

/* Uploads k centers. The groups and neighbor lists stay those of the last build. */
centrik_status center_index_set_centers(center_index *index, const float *positions);

/* Like center_index_set_centers, and computes the groups and, if requested, the neighbor lists. */
centrik_status center_index_build(center_index *index, const float *positions, bool with_neighbors);

/* Fills the batch's matches. `labels` has the previous center of each row of the data set, and
 * requires neighbor lists; NULL probes the groups. */
centrik_status center_index_search(center_index *index, const int32_t *labels);

/* Collective. Compares sample sample_index of the batch's matches with a search of all centers, and
 * changes index->width so that the cost of misses approaches the fraction target_excess of the
 * total. */
centrik_status center_index_adapt_width(center_index *index, int64_t sample_index,
                                        double target_excess);

/* Writes, for each of `count` centers, the NEAREST_CENTER_COUNT <= k nearest centers in no
 * particular order. They usually include that center. count * NEAREST_CENTER_COUNT <= k. */
centrik_status center_index_find_nearest(center_index *index, const int32_t *centers, int count,
                                         int32_t *nearest);

#endif
