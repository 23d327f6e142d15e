/* Packed sparse rows, and their canonical distance. Compiled as both C and OpenCL C; the host
 * defines `real` and `mask_t`.
 *
 * A buffer holds a sparse_row_t for each row, then the entries of all rows, and then
 * PADDING_ENTRIES.
 *
 * The overlap <x, c> is the dot product, or under OPERATOR_L1 the sum of min(|x|, |c|) over the
 * columns of equal sign. Only columns that are non-zero in both points add to it. With the norm
 * N(x) = <x, x>, the sum of squared or absolute differences is
 *
 *   N(x) + N(c) - 2 <x, c>
 *
 * The overlap is summed in column order. If the subtraction cancels too many digits, it is repeated
 * with compensated sums, which have twice the digits. The result is symmetric, and 0 for equal
 * points. */
#ifndef CENTRIK_CL_DISTANCE_SPARSE_PACKED_ROWS_H
#define CENTRIK_CL_DISTANCE_SPARSE_PACKED_ROWS_H

#include "distance/sparse/layout.h"

#ifdef __OPENCL_VERSION__
#define GLOBAL global
#else
#define GLOBAL
#define INLINE static inline __attribute__((always_inline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

typedef struct sparse_entry {
  real value;
  mask_t column;
} sparse_entry_t;

/* The unevaluated sum high + low. */
typedef struct compensated_sum {
  real high;
  real low;
} compensated_sum_t;

typedef struct sparse_row {
  int64 first_entry; /* from the start of the buffer, in units of sparse_entry_t */
  int64 entry_count;
  compensated_sum_t norm;
} sparse_row_t;

/* These macros take scalars or vectors, of `type`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define L1_OVERLAP(type, a, b) MAX(MAX(MIN(a, b), -MAX(a, b)), (type)0)

#define ADD_OVERLAP(operator_id, type, sum, a, b)                                                  \
  ((operator_id) == OPERATOR_L1 ? (sum) + L1_OVERLAP(type, a, b) : fma(a, b, sum))

/* Knuth's two-sum adds the rounding error of the addition, and fma that of the product, to low. */
#define ADD_COMPENSATED_OVERLAP(operator_id, type, high, low, a, b)                                \
  do {                                                                                             \
    type term = (operator_id) == OPERATOR_L1 ? L1_OVERLAP(type, a, b) : (a) * (b);                 \
    type term_error = (operator_id) == OPERATOR_L1 ? (type)0 : fma(a, b, -term);                   \
    type rounded_sum = (high) + term;                                                              \
    type term_part = rounded_sum - (high);                                                         \
    (low) += (((high) - (rounded_sum - term_part)) + (term - term_part)) + term_error;             \
    (high) = rounded_sum;                                                                          \
  } while (0)

/* Makes `high` the rounded value of high + low, and `low` the remainder. */
#define NORMALIZE_SUM(type, high, low)                                                             \
  do {                                                                                             \
    type rounded_sum = (high) + (low);                                                             \
    (low) -= rounded_sum - (high);                                                                 \
    (high) = rounded_sum;                                                                          \
  } while (0)
// NOLINTEND(bugprone-macro-parentheses)

#define SUBTRACT_OVERLAP(norm_sum, overlap) ((norm_sum) - ((overlap) + (overlap)))

/* Whether `difference`, from SUBTRACT_OVERLAP, must be computed with compensated sums. */
#define HAS_CANCELLED(norm_sum, difference)                                                        \
  ((difference) * (real)GET_MAX_CANCELLATION(sizeof(real)) < (norm_sum))

/* Returns N(x) + N(c) - 2 <x, c> after cancellation, where the high parts subtract exactly. */
INLINE real subtract_compensated_overlap(const compensated_sum_t *norm,
                                         const compensated_sum_t *other_norm, real high, real low) {
  NORMALIZE_SUM(real, high, low);
  real difference = ((norm->high - high) + (other_norm->high - high)) +
                    ((norm->low - low) + (other_norm->low - low));
  return MAX(difference, (real)0);
}

/* One row of a buffer. */
typedef struct sparse_point {
  GLOBAL const sparse_entry_t *entries;
  int entry_count;
  compensated_sum_t norm;
} sparse_point_t;

INLINE sparse_point_t get_sparse_point(GLOBAL const real *buffer, int64 index) {
  GLOBAL const sparse_row_t *row = (GLOBAL const sparse_row_t *)buffer + index;
  sparse_point_t point = {(GLOBAL const sparse_entry_t *)buffer + row->first_entry,
                          (int)row->entry_count,
                          {row->norm.high, row->norm.low}};
  return point;
}

/* Sets *sum to the overlap of two rows. Its low part is 0 unless is_compensated. */
INLINE void merge_entries(int operator_id, bool is_compensated, const sparse_point_t *point,
                          const sparse_point_t *other, compensated_sum_t *sum) {
  real high = 0;
  real low = 0;
  for (int i = 0, j = 0; i < point->entry_count && j < other->entry_count;) {
    mask_t column = point->entries[i].column;
    mask_t other_column = other->entries[j].column;
    if (column == other_column) {
      real a = point->entries[i].value;
      real b = other->entries[j].value;
      if (is_compensated) {
        ADD_COMPENSATED_OVERLAP(operator_id, real, high, low, a, b);
      } else {
        high = ADD_OVERLAP(operator_id, real, high, a, b);
      }
    }
    i += column <= other_column;
    j += other_column <= column;
  }
  sum->high = high;
  sum->low = low;
}

/* Returns the canonical sum of the squared or absolute differences of two rows. */
INLINE real sum_sparse_differences(int operator_id, const sparse_point_t *point,
                                   const sparse_point_t *other) {
  compensated_sum_t overlap;
  merge_entries(operator_id, false, point, other, &overlap);
  real norm_sum = point->norm.high + other->norm.high;
  real difference = SUBTRACT_OVERLAP(norm_sum, overlap.high);
  if (!HAS_CANCELLED(norm_sum, difference)) return difference;
  merge_entries(operator_id, true, point, other, &overlap);
  return subtract_compensated_overlap(&point->norm, &other->norm, overlap.high, overlap.low);
}

#endif
