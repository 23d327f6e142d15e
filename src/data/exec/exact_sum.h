/* The host side of exact sums (cl/common/exact_sum.cl). A sum is a fixed-point number: an array of
 * int64 limbs, `stride` elements apart, in which limb i counts units of top_unit / 2^(i LIMB_BITS).
 */
#ifndef CENTRIK_DATA_EXEC_EXACT_SUM_H
#define CENTRIK_DATA_EXEC_EXACT_SUM_H

#include "centrik.h"
#include "contract.h"

typedef struct limb_format {
  double top_unit;
  int limb_count;
} limb_format;

/* Returns the format for terms up to max_magnitude that are multiples of `quantum`, which is 0 if
 * it is unknown; it then has at most MAX_LIMBS limbs. No unit is below the smallest normal number
 * of `precision`, so a subnormal term adds nothing on any device. */
limb_format select_limb_format(double max_magnitude, double quantum, centrik_type precision);

/* Adds `term` to the sum, truncated to the unit of the last limb. */
void limbs_add(limb_format format, double term, int64_t *limbs, int64_t stride);

double limbs_to_double(limb_format format, const int64_t *limbs, int64_t stride);

enum { WIDE_SUM_LIMBS = 77 };

/* An exact sum of non-negative doubles of any magnitude, on the host. Limb i counts units of
 * 2^(i LIMB_BITS - 1074). It is empty when zeroed. */
typedef struct wide_sum {
  int64_t limbs[WIDE_SUM_LIMBS];
} wide_sum;

void wide_sum_add(wide_sum *sum, double term);
void wide_sum_merge(wide_sum *sum, const wide_sum *other);

/* Returns infinity if the sum overflows a double, or if some term was infinite. */
double wide_sum_to_double(const wide_sum *sum);

#endif
