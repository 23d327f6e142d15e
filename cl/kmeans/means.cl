// From a cluster's exact sums to its next center.
#include "common/float64.cl"
#include "kmeans/iteration_state.h"

// The sums of cluster_sums.cl: the sum of replica_count arrays, replica_size entries apart.
typedef struct {
  global const long *replicas;
  long replica_size;
  int replica_count;
  int limb_count;
  long limb_stride;
  f64 top_unit;
} sum_reader_t;

// Adds the replicas' entries at `offset`. Unsigned, because a partial sum may overflow.
INLINE long read_sum(const sum_reader_t *sums, long offset) {
  ulong total = 0;
  for (int i = 0; i < sums->replica_count; i++)
    total += sums->replicas[i * sums->replica_size + offset];
  return total;
}

INLINE long get_sum_offset(const sum_reader_t *sums, int cluster, int column) {
  return MAX_LANES + sums->limb_stride * sums->limb_count * cluster + column;
}

// Returns the sum whose top limb is at `offset`, in units of top_unit.
INLINE f64 combine_limbs(const sum_reader_t *sums, long offset) {
  f64 value = 0;
  for (int limb = sums->limb_count - 1; limb >= 0; limb--) {
    value = f64_add(f64_multiply(value, f64_exp2(-LIMB_BITS)),
                    f64_from_long(read_sum(sums, offset + limb * sums->limb_stride)));
  }
  return value;
}

INLINE f64 compute_cluster_weight(const sum_reader_t *sums, int cluster, int column_count) {
  return f64_multiply(combine_limbs(sums, get_sum_offset(sums, cluster, column_count)),
                      f64_exp2(1 - LIMB_BITS));
}

#if REAL_BITS == 64
// Adds `term` to the unevaluated sum x + y. Knuth's two-sum puts the rounding error in y.
INLINE double2 add_to_pair(double2 sum, double term) {
  double high = sum.x + term, term_part = high - sum.x;
  return (double2)(high, sum.y + ((sum.x - (high - term_part)) + (term - term_part)));
}

// Like combine_limbs, with twice the digits, and times 2^900 so that no limb underflows.
INLINE double2 combine_limbs_to_pair(const sum_reader_t *sums, long offset) {
  double2 sum = 0;
  double unit = 0x1p900;
  for (int limb = 0; limb < sums->limb_count; limb++, unit /= 1 << LIMB_BITS) {
    long value = read_sum(sums, offset + limb * sums->limb_stride);
    long low_bits = value % (1 << LIMB_BITS);
    sum = add_to_pair(add_to_pair(sum, (value - low_bits) * unit), low_bits * unit);
  }
  return sum;
}

// Accurate to the last bit, so that the mean of equal doubles is that double.
INLINE f64 compute_mean(const sum_reader_t *sums, int cluster, int column, int column_count,
                        f64 weight) {
  double2 a = combine_limbs_to_pair(sums, get_sum_offset(sums, cluster, column));
  double2 b = combine_limbs_to_pair(sums, get_sum_offset(sums, cluster, column_count));
  double ratio = a.x / b.x;
  ratio += (fma(-ratio, b.x, a.x) + a.y - ratio * b.y) / b.x;
  return as_ulong(ratio * (as_double(sums->top_unit) * (1 << (LIMB_BITS - 1))));
}
#else
INLINE f64 compute_mean(const sum_reader_t *sums, int cluster, int column, int column_count,
                        f64 weight) {
  f64 sum = combine_limbs(sums, get_sum_offset(sums, cluster, column));
  return f64_divide(f64_multiply(sum, sums->top_unit), weight);
}
#endif

// Distributes the indices [0, count) among the work-items.
#define FOR_EACH_SHARED_INDEX(i, count) for (int i = LOCAL_ID; i < (count); i += GROUP_SIZE)

// Collective. Returns the Euclidean norm of `point`.
INLINE f64 compute_norm(GROUP_SHARED ordered_sum_t *sum, global const f64 *point,
                        int column_count) {
  synchronize_group();
  FOR_EACH_TERM(j, column_count) add_term(sum, j, f64_multiply(point[j], point[j]));
  return f64_sqrt(reduce_terms(sum, column_count));
}

// Collective. Scales `point`, of column_count values, to norm 1, as the host does with rows: a
// point within rounding of norm 1 is unchanged. Returns false for the zero vector.
INLINE bool normalize_point(work_group_t *work_group, GROUP_SHARED ordered_sum_t *sum,
                            global f64 *point, int column_count) {
  f64 norm_error = f64_abs(f64_subtract(compute_norm(sum, point, column_count), f64_exp2(0)));
  long max_bits = 0;
  FOR_EACH_SHARED_INDEX(j, column_count) max_bits = max(max_bits, (long)f64_abs(point[j]));
  f64 max_magnitude = reduce_across_group(work_group, REDUCE_MAX, max_bits);
  bool is_unchanged = max_magnitude == 0 || norm_error <= f64_exp2(REAL_BITS == 32 ? -23 : -50);
  int scaled_count = is_unchanged ? 0 : column_count;
  FOR_EACH_SHARED_INDEX(j, scaled_count) point[j] = f64_divide(point[j], max_magnitude);
  f64 norm = compute_norm(sum, point, scaled_count);
  f64 factor = f64_divide(f64_exp2(0), is_unchanged ? f64_exp2(0) : norm);
  FOR_EACH_SHARED_INDEX(j, scaled_count) point[j] = f64_multiply(point[j], factor);
  return max_magnitude != 0;
}

// Collective. Scales point + origin, which has 3 values, to norm 1. A point that is on that sphere
// to within its own rounding error is unchanged, so that the mean of equal rows stays that row.
// Returns false if is_valid is false or the point has no direction.
INLINE bool project_to_sphere(global const center_transform_t *transform, bool is_valid,
                              global f64 *point) {
  f64 squared_norm = 0, tolerance = f64_exp2(-50);
  synchronize_group();
  _Pragma("nounroll") for (int j = 0; j < (is_valid ? 3 : 0); j++) {
    f64 value = f64_add(point[j], transform->origin[j]);
    squared_norm = f64_add(squared_norm, f64_multiply(value, value));
    if (REAL_BITS == 32)
      tolerance = f64_add(tolerance, f64_multiply(f64_abs(point[j]), f64_exp2(-24)));
  }
  synchronize_group();
  f64 norm = f64_sqrt(squared_norm);
  bool is_unchanged = norm == 0 || f64_abs(f64_subtract(norm, f64_exp2(0))) <= tolerance;
  FOR_EACH_SHARED_INDEX(j, is_unchanged ? 0 : 3) {
    f64 origin = transform->origin[j];
    point[j] = f64_subtract(f64_divide(f64_add(point[j], origin), norm), origin);
  }
  return norm != 0;
}

// Converts a transformed value to the input's units and type, and back. A center that is returned
// to the caller and given again is then the same center.
INLINE f64 round_to_input_type(global const center_transform_t *transform, f64 value, int column,
                               int column_count) {
  global const f64 *shift = WORDS_AFTER(transform) + column_count + column;
  global const f64 *scale = shift + column_count;
  value = f64_multiply(value, transform->to_input_factor);
  if (transform->is_affine) value = f64_add(f64_divide(value, *scale), *shift);
  if (transform->has_float32_input) value = f64_round_to_float(value);
  if (transform->is_affine) value = f64_multiply(f64_subtract(value, *shift), *scale);
  return f64_multiply(value, transform->to_working_factor);
}

// Rounds to the precision and then to the transform's grid, as the host does with rows.
INLINE real round_to_point(global const center_transform_t *transform, f64 value) {
  if (f64_abs(value) < transform->grid_rounder) {
    f64 magnitude = REAL_BITS == 32 ? f64_round_to_float(f64_abs(value)) : f64_abs(value);
    magnitude = f64_subtract(f64_add(magnitude, transform->grid_rounder), transform->grid_rounder);
    value = (value & F64_SIGN) | magnitude;
  }
  return f64_to_real(value);
}
