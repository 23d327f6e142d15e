// Scalar and vector types. Each lane holds one point, so reductions over columns or centers need no
// shuffles. The host defines:
//
//   REAL_BITS     32 or 64: the precision of points and distances
//   LANES         points in one vector
//   TILE_VECTORS  vectors of panel points in one work-item
//   TILE_POINTS   points that one tile compares the panel with
//   GROUP_SIZE    work-items in a work-group
//   IS_POCL_CPU   1 on PoCL's CPU device, whose build time the kernels take measures to reduce
//   IS_OPTIMIZED  0 if the build has -cl-opt-disable
#include "common/builtins.cl"
#include "contract.h"

#pragma OPENCL FP_CONTRACT OFF

// The CPU variant has one work-item in a work-group; the GPU variant has more.
#define IS_CPU_VARIANT (GROUP_SIZE == 1)

#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS(a, b)
#define UNROLL _Pragma("unroll")

// Inlining multiplies the code that PoCL must generate, for nothing in an unoptimized build.
#if IS_POCL_CPU && !IS_OPTIMIZED
#define INLINE static
#else
#define INLINE static inline __attribute__((always_inline))
#endif

// The 64-bit words that follow the struct *header. Rusticl 22 miscompiles a cast of header + 1.
#define WORDS_AFTER(header)                                                                        \
  ((global const ulong *)((global const char *)(header) + sizeof *(header)))

// MASK is the integer type as wide as REAL, which vector comparisons return. ROUNDOFF is the unit
// roundoff. UNDERFLOW bounds the absolute error that underflow adds to a squared distance.
#if REAL_BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define MASK long
#define ROUNDOFF 0x1p-53
#define UNDERFLOW 0x1p-1000
#else
#define REAL float
#define MASK int
#define ROUNDOFF 0x1p-24f
#define UNDERFLOW 0x1p-104f
#endif

typedef REAL real;
typedef MASK mask_t;
typedef PASTE(REAL, 4) real4;
typedef PASTE(REAL, LANES) real_v;
typedef PASTE(MASK, LANES) mask_v;
typedef PASTE(int, LANES) int_v;
typedef PASTE(long, LANES) long_v;

// load_v and store_v are vloadN and vstoreN. PoCL's versions move a quarter of a vector at a time,
// so on x86-64 they are replaced by one unaligned copy.
#if IS_CPU_VARIANT && defined(__x86_64__)
#define VECTOR_TYPE_AT(address) __typeof__(PASTE(vload, LANES)(0, address))
#define load_v(offset, source)                                                                     \
  ({                                                                                               \
    VECTOR_TYPE_AT(source) loaded_vector;                                                          \
    __builtin_memcpy(&loaded_vector, (source) + (offset)*LANES, sizeof loaded_vector);             \
    loaded_vector;                                                                                 \
  })
#define store_v(values, offset, destination)                                                       \
  ({                                                                                               \
    VECTOR_TYPE_AT(destination) stored_vector = (values);                                          \
    __builtin_memcpy((destination) + (offset)*LANES, &stored_vector, sizeof stored_vector);        \
  })
#else
#define load_v PASTE(vload, LANES)
#define store_v PASTE(vstore, LANES)
#endif

// Converts each lane of `values` to `scalar`, as convert_typeN does.
#if IS_POCL_CPU
#define CONVERT_LANES(scalar, values) __builtin_convertvector(values, PASTE(scalar, LANES))
#else
#define CONVERT_LANES(scalar, values) PASTE(convert_, PASTE(scalar, LANES))(values)
#endif

#define to_real_v(values) CONVERT_LANES(REAL, values)
#define to_mask_v(values) CONVERT_LANES(MASK, values)
#define as_real_v PASTE(as_, PASTE(REAL, LANES))
#define as_mask_v PASTE(as_, PASTE(MASK, LANES))
#define to_int_v(values) CONVERT_LANES(int, values)
#define to_long_v(values) CONVERT_LANES(long, values)

#define ITEM_ROWS (LANES * TILE_VECTORS)
#define PANEL_ROWS (ITEM_ROWS * GROUP_SIZE)

#define FOR_EACH_VECTOR(v)                                                                         \
  UNROLL                                                                                           \
  for (int v = 0; v < TILE_VECTORS; v++)

constant int lane_indices[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#define LANE_INDICES PASTE(vload, LANES)(0, lane_indices)

// These compile to one instruction; fmin and fmax must also handle NaN.
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define ADD(a, b) ((a) + (b))

// Defines name2 to name16, which reduce the lanes of a vector pairwise with `combine`.
#define DEFINE_LANE_REDUCTION(name, type, combine)                                                 \
  INLINE type name##2(PASTE(type, 2) v) {                                                          \
    return combine(v.lo, v.hi);                                                                    \
  }                                                                                                \
  INLINE type name##4(PASTE(type, 4) v) {                                                          \
    return name##2(combine(v.lo, v.hi));                                                           \
  }                                                                                                \
  INLINE type name##8(PASTE(type, 8) v) {                                                          \
    return name##4(combine(v.lo, v.hi));                                                           \
  }                                                                                                \
  INLINE type name##16(PASTE(type, 16) v) {                                                        \
    return name##8(combine(v.lo, v.hi));                                                           \
  }

DEFINE_LANE_REDUCTION(sum_of, long, ADD)
DEFINE_LANE_REDUCTION(min_of, REAL, MIN)
DEFINE_LANE_REDUCTION(max_of, REAL, MAX)
DEFINE_LANE_REDUCTION(real_sum_of, REAL, ADD)
DEFINE_LANE_REDUCTION(min_mask_of, MASK, MIN)
#define reduce_sum PASTE(real_sum_of, LANES)
#define reduce_min_mask PASTE(min_mask_of, LANES)
#define reduce_max PASTE(max_of, LANES)
#define reduce_sum_long PASTE(sum_of, LANES)
#define reduce_min PASTE(min_of, LANES)

// Loads the first `count` of `values` and fills the other lanes with 0. `count` may be negative or
// exceed LANES.
INLINE real_v load_padded(global const real *values, int count) {
  if (count >= LANES) return load_v(0, values);
#if defined(__AVX512F__) && LANES == 16 && REAL_BITS == 32
  ushort load_mask = (1 << max(count, 0)) - 1;
  return __builtin_ia32_loadups512_mask((const float *)(ulong)values, (real_v)0, load_mask);
#elif defined(__AVX2__) && LANES == 8 && REAL_BITS == 32
  return __builtin_ia32_maskloadps256((const float8 *)(ulong)values, LANE_INDICES < count);
#else
  real lanes[LANES];
  UNROLL
  for (int lane = 0; lane < LANES; lane++) lanes[lane] = lane < count ? values[lane] : 0;
  return load_v(0, lanes);
#endif
}

// permute_lanes returns, in lane i, lane indices[i] modulo 2 * LANES of the concatenation of `low`
// and `high`.
#if defined(__AVX512F__) && LANES == 16 && REAL_BITS == 32
#define HAS_LANE_PERMUTE 1
INLINE real_v permute_lanes(real_v low, real_v high, int_v indices) {
  return __builtin_ia32_vpermi2varps512(low, indices, high);
}
#elif defined(__AVX2__) && LANES == 8 && REAL_BITS == 32
#define HAS_LANE_PERMUTE 1
INLINE real_v permute_lanes(real_v low, real_v high, int_v indices) {
  return (indices & LANES) == 0 ? __builtin_ia32_permvarsf256(low, indices)
                                : __builtin_ia32_permvarsf256(high, indices);
}
#endif

#define find_lowest_bit(bits) ((int)popcount(((bits) & -(bits)) - 1))

#define FOR_EACH_SET_BIT(mask, bit)                                                                \
  for (uint remaining_bits = (mask), bit; bit = find_lowest_bit(remaining_bits), remaining_bits;   \
       remaining_bits &= remaining_bits - 1)

// Prefetches one cache line. `address` need not be valid.
INLINE void prefetch_line(global const void *address) {
#if IS_CPU_VARIANT && defined(__x86_64__)
  __builtin_prefetch((const void *)(ulong)address);
#endif
}

INLINE void prefetch_values(global const real *values, int count) {
  prefetch_line(values);
  _Pragma("nounroll") for (int offset = 64 / sizeof(real); offset < count;
                           offset += 64 / sizeof(real)) prefetch_line(values + offset);
  prefetch_line(values + count - 1);
}

// Returns an integer whose bit i is set if lane i of `mask` is true.
INLINE uint mask_to_bits(mask_v mask) {
#if defined(__AVX512DQ__) && LANES == 16 && REAL_BITS == 32
  return __builtin_ia32_cvtd2mask512(mask);
#elif defined(__AVX__) && LANES == 8 && REAL_BITS == 32
  return __builtin_ia32_movmskps256(as_float8(mask));
#else
  return reduce_sum_long(to_long_v(to_int_v(mask) & ((int_v)1 << LANE_INDICES)));
#endif
}
