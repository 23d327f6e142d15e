/* Constants and types that the host and the kernels share. Compiled as both C and OpenCL C. */
#ifndef CENTRIK_CL_CONTRACT_H
#define CENTRIK_CL_CONTRACT_H

#ifdef __OPENCL_VERSION__
typedef long int64;
typedef ulong uint64;
#else
#include <stdint.h>
typedef int64_t int64;
typedef uint64_t uint64;
#endif

enum {
  MAX_CHUNK_ROWS = 4096,     /* rows that a work-group claims at once */
  WORK_GROUP_LIST_COUNT = 5, /* row lists in each work-group's scratch memory */
  LIMB_BITS = 28, /* payload of one 64-bit limb of an exact sum; the rest holds carries */
  MAX_LIMBS = 12,
  KMEANS_CELL_ROWS = 256,
  MAX_LANES = 16,
  SUBPROBLEM_SLAB_ROWS = 4 * MAX_LANES, /* subproblem rows in one column-major slab */
  MAX_STEP_CANDIDATES = 24              /* candidates that one seeding step compares */
};

/* The operator that computes a reduced distance (cl/distance/metrics.cl). These are macros because
 * kernels select with #if. */
#define OPERATOR_SQUARED_L2 0 /* the sum of squared differences */
#define OPERATOR_L1 1         /* the sum of absolute differences */
#define OPERATOR_LINF 2       /* the maximum absolute difference */
#define OPERATOR_HAMMING 3    /* the number of columns that differ */
#define OPERATOR_JACCARD 4    /* columns true in exactly one point / columns true in either */
#define OPERATOR_LOOKUP 5     /* an entry of a precomputed cost matrix */
#define OPERATOR_GOWER 6      /* the mean of min(|a - b|, 1) over the columns where neither is 0 */

/* The mapping from a reduced distance to a distance. */
#define DISTANCE_IDENTITY 0
#define DISTANCE_ROOT 1
#define DISTANCE_ARC 2 /* the reduced distance is a squared chord of the unit sphere */

/* The Taylor coefficients of asin(x) / x in x^2, times 2^52, and the number of terms that each
 * precision needs at x = 1/2. */
#define ARCSINE_TERMS                                                                              \
  4503599627370496, 750599937895083, 337769972052787, 201053554793326, 136828113678791,            \
      100755247345292, 78149903389617, 62892065108787, 52024686211313, 43962381038215,             \
      37786713225704, 32932688799477, 29035653958205, 25850831515496, 23208443565021,              \
      20987420471164, 19099347606807, 17478310541019, 16074272081643, 14848635951262,              \
      13771204440164, 12818047986664, 11969985215829, 11211480139711
enum { ARCSINE_TERMS_SINGLE = 10, ARCSINE_TERMS_DOUBLE = 24 };

enum {
  QUANTIZED_RADIUS = 32700,  /* of the ball containing the points; allows for rounding */
  QUANTIZED_HEADER_WORDS = 2 /* 32-bit words before a quantized center's columns */
};

/* Parameters of cl/distance/quantized_prefilter.cl. Lengths are in quantization steps. */
typedef struct quantized_scale {
  float step;            /* the quantization step of the rows, in transformed units */
  float score_unit;      /* squared distance per unit of an integer score */
  float row_error;       /* maximum distance between a row and its quantized value */
  float center_error;    /* the same for a center */
  float max_center_norm; /* maximum distance from the origin to a center */
} quantized_scale_t;

/* One launch over rows [begin, end) of one block. */
typedef struct launch {
  int64 first_row;     /* index of the block's first row in the data set */
  int64 offset;        /* elements before the block's first row in its buffer */
  int64 stride;        /* elements from one row to the next */
  int64 scratch_bytes; /* for each work-group */
  int block_row_count;
  int column_count;
  int begin;
  int end;
  int chunk_rows;
  unsigned first_chunk_index; /* value of chunk_counter when the launch starts */
} launch_t;

/* Returns 64 random bits (SplitMix64). They depend only on `key` and `counter`, not on the device
 * or the order of calls. */
static inline uint64 generate_random_bits(uint64 key, uint64 counter) {
  uint64 bits = key + (counter + 1) * 0x9E3779B97F4A7C15UL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBUL;
  return bits ^ (bits >> 31);
}

#endif
