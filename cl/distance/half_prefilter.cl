// The half-precision prefilter: the dot-product prefilter on a GPU's tensor cores. GPU variant with
// four lanes, and single precision, only.
//
// Rows x and centers c are relative to a common origin, scaled by a power of two, and rounded to
// halves (src/ops/common/half_operands.h). A score is |c|^2 - 2 x.c: a squared distance less |x|^2.
//
// A warp of 32 work-items scores a tile of WARP_ROWS rows and HALF_TILE_POINTS centers. Points are
// stored as [strip][segment][point][column], in strips of 8 points and segments of 32 columns. For
// each strip of rows and each strip of centers, work-item 4 p + q of the warp
//
//   reads   row p and center p, columns 8 q to 8 q + 7 of the segment
//   scores  row p against centers 2 q and 2 q + 1
//
// TENSOR_CORES  1 for NVIDIA's mma instruction; 0 for the reference form, which any device can run
#include "distance/half_layout.h"
#include "distance/tile.cl"

#define ROW_STRIPS 4 // of a tile; with 8, its scores would spill
#define CENTER_STRIPS 8
#define WARP_ROWS (ROW_STRIPS * HALF_STRIP_POINTS)
#define WARP_INDEX (LOCAL_ID / 32)
#define STRIP_POINT (LOCAL_ID % 32 / 4) // p above
#define QUARTER (LOCAL_ID % 4)          // q above

// The reference form keeps its loops rolled, so that it compiles quickly.
#if TENSOR_CORES
#define FOR_EACH_STRIP(strip, count)                                                               \
  UNROLL                                                                                           \
  for (int strip = 0; strip < (count); strip++)
#else
#define FOR_EACH_STRIP(strip, count) for (int strip = 0; strip < (count); strip++)
#endif

// Distributes the tiles of a panel among the warps; `first` is the index of a tile's first row.
#define FOR_EACH_WARP_TILE(rows, first)                                                            \
  for (int first = WARP_INDEX * WARP_ROWS; first < (rows).count;                                   \
       first += GROUP_SIZE / 32 * WARP_ROWS)

// The kernel parameters that HALF_ARGUMENTS fills. half_limits has two entries, of which
// half_limits_index is the current one.
#define HALF_PARAMETERS                                                                            \
  global const uint4 *half_rows, global const float2 *half_row_norms,                              \
      global const uint4 *half_centers, global const float *half_center_norms,                     \
      global const float2 *half_limits, int half_limits_index, real half_scale

typedef struct {
  global const uint4 *rows;
  global const float2 *row_norms;   // |x|^2, and a bound on the rounding error |x - round(x)|
  global const uint4 *centers;      // -2c
  global const float *center_norms; // |c|^2; infinite from k to the end of its tile
  int segment_count;
  real max_center_norm;
  real relative_error; // |c - round(c)| <= relative_error * |c| + flush_error
  real flush_error;
  real unit;      // of a score, in transformed units
  real underflow; // exceeds what underflow takes off a canonical distance, in scores
  real slack;     // exceeds the relative error of a norm and of a canonical distance
} half_prefilter_t;

INLINE int get_segment_count(int column_count) {
  return (column_count + HALF_SEGMENT_COLUMNS - 1) / HALF_SEGMENT_COLUMNS;
}

// Returns the offset, in uint4 of 8 halves, of a point's column.
INLINE long get_half_offset(uint point, uint column, int segment_count) {
  long segment = (long)(point / HALF_STRIP_POINTS) * segment_count + column / HALF_SEGMENT_COLUMNS;
  return ((segment * HALF_STRIP_POINTS + point % HALF_STRIP_POINTS) * HALF_SEGMENT_COLUMNS +
          column % HALF_SEGMENT_COLUMNS) /
         8;
}

// Bounds how far flushing subnormal halves moves a center.
INLINE real get_flush_error(int column_count) {
  return sqrt((real)column_count) * 0x1p-15f;
}

INLINE half_prefilter_t open_half_prefilter(work_group_t *work_group, HALF_PARAMETERS) {
  int column_count = work_group->launch.column_count;
  float2 limits = half_limits[half_limits_index];
  return (half_prefilter_t){
      half_rows,
      half_row_norms,
      half_centers,
      half_center_norms,
      get_segment_count(column_count),
      limits.x,
      limits.y,
      get_flush_error(column_count),
      as_float(0x7F000000 - as_int(half_scale * half_scale)), // 1 / scale^2, exactly
      fmax(0x1p-100f * half_scale * half_scale, 0x1p-100f),
      (column_count + 16) * 2 * ROUNDOFF};
}

typedef float2 half_scores_t[ROW_STRIPS][CENTER_STRIPS];

// Returns `sum` plus the dot product of one segment of `row` and of `center`.
INLINE float add_half_products(float sum, global const uint4 *row, global const uint4 *center) {
  for (int j = 0; j < HALF_SEGMENT_COLUMNS; j += 4) {
    sum += dot(vload_half4(0, (global const half *)row + j),
               vload_half4(0, (global const half *)center + j));
  }
  return sum;
}

// The reference form: adds one segment of `row` and of a strip of centers to this work-item's
// scores.
INLINE float2 add_segment(float2 scores, global const uint4 *row, global const uint4 *centers) {
  centers += 2 * QUARTER * (HALF_SEGMENT_COLUMNS / 8);
  return (float2)(add_half_products(scores.x, row, centers),
                  add_half_products(scores.y, row, centers + HALF_SEGMENT_COLUMNS / 8));
}

#if TENSOR_CORES
// Adds 16 columns of two strips of rows and one of centers. Every work-item of the warp must call
// it.
INLINE void multiply_add(float2 *upper, float2 *lower, uint2 upper_row, uint2 lower_row,
                         uint2 center) {
  float a = upper->x, b = upper->y, c = lower->x, d = lower->y;
  __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                   "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+f"(a), "+f"(b), "+f"(c), "+f"(d)
                   : "r"(upper_row.x), "r"(lower_row.x), "r"(upper_row.y), "r"(lower_row.y),
                     "r"(center.x), "r"(center.y));
  *upper = (float2)(a, b);
  *lower = (float2)(c, d);
}
#endif

// Sets `offsets` to those, in prefilter->rows, of this work-item's rows of the tile that begins at
// index `first` of `rows`.
INLINE void find_half_rows(const half_prefilter_t *prefilter, points_t rows, int first,
                           uint offsets[ROW_STRIPS]) {
  FOR_EACH_STRIP(r, ROW_STRIPS) {
    int row = get_point_id(rows, first + r * HALF_STRIP_POINTS + STRIP_POINT);
    offsets[r] = get_half_offset(row, 0, prefilter->segment_count);
  }
}

// Scores a tile of rows against the centers from first_center on. Every work-item of the warp must
// call it.
INLINE void score_half_tile(const half_prefilter_t *prefilter, const uint row_offsets[ROW_STRIPS],
                            int first_center, half_scores_t scores) {
  const int segment_size = HALF_STRIP_POINTS * HALF_SEGMENT_COLUMNS / 8;
  int strip_size = prefilter->segment_count * segment_size;
  global const uint4 *centers =
      prefilter->centers + get_half_offset(first_center, 0, prefilter->segment_count);
  FOR_EACH_STRIP(c, CENTER_STRIPS) {
    float2 norms = ((global const float2 *)(prefilter->center_norms + first_center +
                                            c * HALF_STRIP_POINTS))[QUARTER];
    FOR_EACH_STRIP(r, ROW_STRIPS) scores[r][c] = norms;
  }
  _Pragma("nounroll") for (int offset = 0; offset < strip_size; offset += segment_size) {
#if TENSOR_CORES
    uint4 x[ROW_STRIPS];
    FOR_EACH_STRIP(r, ROW_STRIPS) x[r] = prefilter->rows[row_offsets[r] + offset + QUARTER];
    FOR_EACH_STRIP(c, CENTER_STRIPS) {
      uint4 y = centers[c * strip_size + offset + LOCAL_ID % 32];
      FOR_EACH_STRIP(r, ROW_STRIPS / 2) {
        multiply_add(&scores[2 * r][c], &scores[2 * r + 1][c], x[2 * r].lo, x[2 * r + 1].lo, y.lo);
      }
      FOR_EACH_STRIP(r, ROW_STRIPS / 2) {
        multiply_add(&scores[2 * r][c], &scores[2 * r + 1][c], x[2 * r].hi, x[2 * r + 1].hi, y.hi);
      }
    }
#else
    FOR_EACH_STRIP(r, ROW_STRIPS) FOR_EACH_STRIP(c, CENTER_STRIPS) {
      scores[r][c] = add_segment(scores[r][c], prefilter->rows + row_offsets[r] + offset,
                                 centers + c * strip_size + offset);
    }
#endif
  }
}

// Bounds the error of a score, for a center whose norm is at most center_norm. With X and C
// rounded, x.c - X.C = (x - X).C + x.(c - C). Tensor cores add in at least single precision, in any
// order and with any rounding, so each term may be off by two units in the last place of the
// largest sum; half a unit more covers the sum that gave |c|^2.
INLINE real_v bound_score_error(const half_prefilter_t *prefilter, real_v row_norm,
                                real_v row_error, real_v center_norm) {
  real_v center_error = fma(center_norm, prefilter->relative_error, prefilter->flush_error);
  real_v rounded_norm = center_norm + center_error;
  real sum_error = (prefilter->segment_count * HALF_SEGMENT_COLUMNS + 8) * 5 * ROUNDOFF;
  real_v error = 2 * (row_error * rounded_norm + row_norm * center_error) +
                 sum_error * rounded_norm * (rounded_norm + 2 * (row_norm + row_error));
  return error * (1 + 0x1p-9f);
}
