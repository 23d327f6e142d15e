// Distance operators. The table in src/data/metric/metric.c selects them for each metric.
//
// A reduced distance, such as the squared Euclidean distance, is monotonic in the distance and
// cheaper to compute. Its canonical value is accumulate_distance applied to the columns in order,
// starting from EMPTY_SUM, followed by finalize_reduced_distance. That gives the same bits in any
// tile on any device, and it alone decides labels.
//
//   METRIC_OPERATOR  an OPERATOR_ value of contract.h
//   METRIC_DISTANCE  a DISTANCE_ value; defined only in a pass that sets `needs_distances`
#include "common/rounding.cl"

// The state of accumulate_distance.
#if METRIC_OPERATOR == OPERATOR_GOWER
typedef struct {
  real_v total;
  real_v common_count; // of the columns that both points have
} sum_v;
#define EMPTY_SUM ((sum_v){(real_v)0, (real_v)0})
#else
typedef real_v sum_v;
#define EMPTY_SUM ((sum_v)0)
#endif

#if METRIC_OPERATOR == OPERATOR_GOWER
// Returns 0 for a missing value, which is stored as 0 like padding, and 1 for any other.
INLINE real_v get_presence(real_v value) {
  return value != 0 ? (real_v)1 : (real_v)0;
}

// Returns what a column adds to the total if `b` is present. Different categories are at least 1
// apart.
INLINE real_v compute_gower_term(real_v a, real_v b) {
  real_v difference = compute_abs(a - b), has_a = get_presence(a);
  return MIN(difference, has_a);
}

// Every product has a factor of 0 or 1, so it is exact.
INLINE sum_v accumulate_distance(sum_v sum, real_v a, real_v b) {
  real_v has_b = get_presence(b);
  return (sum_v){fma(compute_gower_term(a, b), has_b, sum.total),
                 fma(get_presence(a), has_b, sum.common_count)};
}

INLINE real_v finalize_reduced_distance(sum_v sum) {
  real_v mean = divide_by_count(sum.total, MAX(sum.common_count, (real_v)1));
  return sum.common_count > 0 ? mean : (real_v)1;
}
#elif METRIC_OPERATOR == OPERATOR_JACCARD
// The bits of `sum` hold two counts. The high half counts the columns that are true in either
// point, and the low half those that are true in exactly one.
#define COUNT_BITS (REAL_BITS / 2)

INLINE real_v accumulate_distance(real_v sum, real_v a, real_v b) {
  mask_v union_count = (a + b > 0) & ((mask_t)1 << COUNT_BITS);
  return as_real_v(as_mask_v(sum) + union_count + to_mask_v(compute_abs(a - b)));
}

INLINE real_v finalize_reduced_distance(real_v sum) {
  mask_v union_count = as_mask_v(sum) >> COUNT_BITS;
  mask_v mismatch_count = as_mask_v(sum) - (union_count << COUNT_BITS);
  return divide_by_count(to_real_v(mismatch_count), to_real_v(max(union_count, (mask_v)1)));
}
#else
INLINE real_v accumulate_distance(real_v sum, real_v a, real_v b) {
  real_v difference = a - b;
#if METRIC_OPERATOR == OPERATOR_SQUARED_L2
  return fma(difference, difference, sum);
#elif METRIC_OPERATOR == OPERATOR_L1
  return sum + compute_abs(difference);
#elif METRIC_OPERATOR == OPERATOR_LINF
  return MAX(compute_abs(difference), sum);
#else
  return a != b ? sum + 1 : sum;
#endif
}

// Returns the reduced distance once `sum` includes every column.
INLINE real_v finalize_reduced_distance(real_v sum) {
  return sum;
}
#endif

#ifdef METRIC_DISTANCE
constant long arcsine_terms[] = {ARCSINE_TERMS};

// Returns the angle that a chord of the unit sphere subtends. The built-in asin is not used,
// because its bits differ between devices. Above 60 degrees it uses asin x = pi/2 - 2 asin sqrt((1
// - x) / 2).
INLINE real_v compute_arc(real_v squared_chord) {
#if REAL_BITS == 64
  const int term_count = ARCSINE_TERMS_DOUBLE;
  const real_v pi = M_PI, pi_over_3 = M_PI / 3;
#else
  const int term_count = ARCSINE_TERMS_SINGLE;
  const real_v pi = M_PI_F, pi_over_3 = 0x1.0c1524p0f;
#endif
  real_v square = MIN(squared_chord * 0.25f, (real_v)1);
  mask_v is_short = square <= 0.25f;
  square = is_short ? square : (1 - compute_rounded_sqrt(square)) * 0.5f;
  real_v series = 0;
  UNROLL
  for (int i = term_count - 1; i >= 0; i--) {
    series = fma(series, square, (real_v)((real)arcsine_terms[i] * 0x1p-52f));
  }
  real_v arcsine = series * compute_rounded_sqrt(square);
  return is_short ? MIN(2 * arcsine, pi_over_3) : MAX(pi - 4 * arcsine, pi_over_3);
}

// Returns the distance, which k-medoids sums. It has the same bits on every device, is
// nondecreasing in `reduced`, and maps infinity to infinity.
INLINE real_v reduced_to_distance(real_v reduced) {
#if METRIC_DISTANCE == DISTANCE_ROOT
  return compute_rounded_sqrt(reduced);
#elif METRIC_DISTANCE == DISTANCE_ARC
  return reduced < INFINITY ? compute_arc(reduced) : reduced;
#else
  return reduced;
#endif
}
#endif
