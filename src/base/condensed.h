/* A condensed matrix: the strict upper triangle of a symmetric matrix, row by row. */
#ifndef CENTRIK_BASE_CONDENSED_H
#define CENTRIK_BASE_CONDENSED_H

#include <math.h>
#include <stdint.h>

/* Returns the n >= 1 for which n(n-1)/2 == entry_count, or -1 if entry_count is not triangular. */
static inline int64_t get_condensed_row_count(int64_t entry_count) {
  if (entry_count < 0) return -1;
  uint64_t n = (uint64_t)llround(0.5 + sqrt(0.25 + 2 * (double)entry_count));
  return n * (n - 1) / 2 == (uint64_t)entry_count ? (int64_t)n : -1;
}

#endif
