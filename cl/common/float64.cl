// IEEE double-precision arithmetic with the same bits on every device, for the work on centers.
// A device without cl_khr_fp64 emulates it on 64-bit integers. Operands must be finite, except in
// f64_is_less.
//
// EMULATES_FLOAT64  1 to use the integer implementation
#include "common/work_group.cl"

typedef ulong f64; // the bits of a double

#define F64_SIGN (1UL << 63)

INLINE f64 f64_abs(f64 a) {
  return a & ~F64_SIGN;
}

// Returns 2^exponent, for an exponent in [-1022, 1023].
INLINE f64 f64_exp2(int exponent) {
  return (ulong)(exponent + 1023) << 52;
}

INLINE bool f64_is_less(f64 a, f64 b) {
  return (a & F64_SIGN ? -(long)f64_abs(a) : (long)a) <
         (b & F64_SIGN ? -(long)f64_abs(b) : (long)b);
}

#if EMULATES_FLOAT64
#include "common/float64_emulation.cl"
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

INLINE f64 f64_add(f64 a, f64 b) {
  return as_ulong(as_double(a) + as_double(b));
}

INLINE f64 f64_multiply(f64 a, f64 b) {
  return as_ulong(as_double(a) * as_double(b));
}

INLINE f64 f64_divide(f64 a, f64 b) {
  return as_ulong(as_double(a) / as_double(b));
}

INLINE f64 f64_from_long(long value) {
  return as_ulong((double)value);
}

INLINE f64 f64_from_real(real value) {
  return as_ulong((double)value);
}
#endif

INLINE f64 f64_subtract(f64 a, f64 b) {
  return f64_add(a, b ^ F64_SIGN);
}

INLINE f64 f64_square_difference(f64 a, f64 b) {
  f64 difference = f64_subtract(a, b);
  return f64_multiply(difference, difference);
}

// Rounds to the nearest value that a float holds, subnormal floats included. |a| <= FLT_MAX.
INLINE f64 f64_round_to_float(f64 a) {
  const f64 rounder = f64_exp2(-97) | 1UL << 51; // its unit in the last place is 2^-149
  if (f64_abs(a) < f64_exp2(-126)) return f64_subtract(f64_add(a, rounder), rounder);
  return (a + 0x0FFFFFFF + (a >> 29 & 1)) & ~0x1FFFFFFFUL;
}

// Rounds to the nearest `real`. A subnormal float becomes 0, because some devices flush it.
INLINE real f64_to_real(f64 a) {
#if REAL_BITS == 64
  return as_double(a);
#else
  if (f64_abs(a) < f64_exp2(-126)) return 0;
  uint magnitude_bits = (uint)((f64_round_to_float(f64_abs(a)) - f64_exp2(-127)) >> 29);
  return as_float((uint)(a >> 63) << 31 | magnitude_bits);
#endif
}

// Returns the square root of a >= 0 to within one unit in the last place, or an upper bound if a
// is subnormal. Halving the exponent is within 7%, and each Newton step squares that error.
INLINE f64 f64_sqrt(f64 a) {
  f64 root = (a >> 1) + (f64_exp2(0) >> 1);
  _Pragma("nounroll") for (int i = 0; i < 4; i++) {
    root = f64_multiply(f64_add(root, f64_divide(a, root)), f64_exp2(-1));
  }
  return a ? root : 0;
}

// A sum whose order of additions does not depend on the work-group size: term i is added to chain
// i % CHAIN_COUNT, and the chains are then added in order.
//
//   FOR_EACH_TERM(i, count) add_term(sum, i, ...);
//   f64 total = reduce_terms(sum, count);
#define CHAIN_COUNT 16 // no work-group of the GPU variant is smaller

typedef struct {
  f64 chains[CHAIN_COUNT];
} ordered_sum_t;

#define FOR_EACH_TERM(i, count)                                                                    \
  for (int i = LOCAL_ID; i < (LOCAL_ID < CHAIN_COUNT ? (count) : 0);                               \
       i += IS_CPU_VARIANT ? 1 : CHAIN_COUNT)

INLINE void add_term(GROUP_SHARED ordered_sum_t *sum, uint index, f64 term) {
  GROUP_SHARED f64 *chain = &sum->chains[index % CHAIN_COUNT];
  *chain = index < CHAIN_COUNT ? term : f64_add(*chain, term);
}

// Collective: every work-item of the group must call it, and gets the total.
INLINE f64 reduce_terms(GROUP_SHARED const ordered_sum_t *sum, int term_count) {
  f64 total = 0;
  synchronize_group();
  for (int i = 0; i < min(term_count, CHAIN_COUNT); i++) total = f64_add(total, sum->chains[i]);
  synchronize_group();
  return total;
}
