/* Sorting centers or groups by a score. */
#ifndef CENTRIK_OPS_MINIBATCH_SCORED_INDEX_H
#define CENTRIK_OPS_MINIBATCH_SCORED_INDEX_H

#include <stdlib.h>

typedef struct scored_index {
  double score;
  int index;
} scored_index;

static inline int compare_scored_indices(const void *first, const void *second) {
  const scored_index *a = first;
  const scored_index *b = second;
  if (a->score != b->score) return a->score < b->score ? -1 : 1;
  return a->index - b->index;
}

/* Sorts by ascending score, and then by index. */
static inline void sort_by_score(scored_index *items, int count) {
  qsort(items, (size_t)count, sizeof *items, compare_scored_indices);
}

#endif
