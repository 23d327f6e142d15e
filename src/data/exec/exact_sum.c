#include "data/exec/exact_sum.h"

#include "base/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define LIMB_RADIX ((double)(1 << LIMB_BITS))

limb_format select_limb_format(double max_magnitude, double quantum, centrik_type precision) {
  int min_exponent = precision == CENTRIK_FLOAT64 ? DBL_MIN_EXP : FLT_MIN_EXP;
  int top_exponent =
      (int)max_int64(max_magnitude > 0 ? ilogb(max_magnitude) + 1 : 0, min_exponent + LIMB_BITS);
  int64_t required_count =
      quantum > 0 ? ceil_divide(top_exponent - ilogb(quantum), LIMB_BITS) : MAX_LIMBS;
  int64_t max_count = (top_exponent - min_exponent) / LIMB_BITS;
  return (limb_format){ldexp(1, top_exponent - LIMB_BITS),
                       (int)clamp_int64(required_count, 1, max_count)};
}

void limbs_add(limb_format format, double term, int64_t *limbs, int64_t stride) {
  double unit = format.top_unit;
  for (int limb = 0; limb < format.limb_count && term != 0; limb++) {
    int64_t unit_count = (int64_t)(term / unit);
    limbs[limb * stride] += unit_count;
    term -= (double)unit_count * unit;
    unit /= LIMB_RADIX;
  }
}

double limbs_to_double(limb_format format, const int64_t *limbs, int64_t stride) {
  double value = 0;
  for (int limb = format.limb_count - 1; limb >= 0; limb--) {
    value = value / LIMB_RADIX + (double)limbs[limb * stride];
  }
  return value * format.top_unit;
}

void wide_sum_add(wide_sum *sum, double term) {
  const uint64_t limb_mask = (1 << LIMB_BITS) - 1;
  const uint64_t implicit_bit = UINT64_C(1) << 52;
  uint64_t bits = 0;
  memcpy(&bits, &term, sizeof bits);
  unsigned exponent = bits >> 52 & 0x7FF;
  uint64_t significand = (bits & (implicit_bit - 1)) | (exponent ? implicit_bit : 0);
  unsigned position = exponent ? exponent - 1 : 0;
  unsigned shift = position % LIMB_BITS;
  int64_t *limbs = sum->limbs + position / LIMB_BITS;
  limbs[0] += (int64_t)(significand << shift & limb_mask);
  limbs[1] += (int64_t)(significand >> (LIMB_BITS - shift) & limb_mask);
  limbs[2] += (int64_t)(significand >> (2 * LIMB_BITS - shift));
}

void wide_sum_merge(wide_sum *sum, const wide_sum *other) {
  for (int limb = 0; limb < WIDE_SUM_LIMBS; limb++) sum->limbs[limb] += other->limbs[limb];
}

double wide_sum_to_double(const wide_sum *sum) {
  double value = 0;
  for (int limb = 0; limb < WIDE_SUM_LIMBS; limb++)
    value += ldexp((double)sum->limbs[limb], limb * LIMB_BITS - 1074);
  return value;
}
