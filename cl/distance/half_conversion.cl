// Rounds points to the layout of half_prefilter.cl.
#include "distance/half_prefilter.cl"

// Returns the bits of the nearest float that is a normal half: 0 for a smaller one, and the largest
// half for a larger one.
INLINE uint4 round_to_half(uint4 bits) {
  const uint4 min_normal = 113U << 23, max_finite = 0x477FE000;
  uint4 magnitude = ((bits & 0x7FFFFFFF) + 0x1000) & ~0x1FFFU;
  return (bits & 0x80000000) | (magnitude < min_normal ? (uint4)0 : min(magnitude, max_finite));
}

// Returns four halves. Adds the squares of the values, and of their rounding errors, to *sums.
INLINE uint2 convert_quad(real4 values, float2 *sums) {
  uint4 bits = round_to_half(as_uint4(values));
  real4 errors = values - as_float4(bits);
  *sums += (float2)(dot(values, values), dot(errors, errors));
  uint4 magnitude = bits << 1 >> 14;
  uint4 halves = bits >> 31 << 15 | (magnitude != 0 ? magnitude - (112U << 10) : (uint4)0);
  return halves.even | halves.odd << 16;
}

// Writes (point - origin) * scale for up to PANEL_ROWS consecutive points, with four work-items to
// each. `origin` is padded with zeros to a multiple of 4.
// Collective: every work-item of the group must call it.
INLINE void convert_panel(work_group_t *work_group, points_t points, global const real4 *origin,
                          real scale, global uint4 *destination) {
  int column_count = work_group->launch.column_count;
  int segment_count = get_segment_count(column_count);
  bool is_aligned = has_aligned_quads(points, column_count);
  synchronize_group();
  for (int index = LOCAL_ID / 4; index < points.count; index += GROUP_SIZE / 4) {
    global const real *values = get_point_values(points, index);
    float2 sums = 0;
    for (int first = 8 * QUARTER; first < segment_count * HALF_SEGMENT_COLUMNS;
         first += HALF_SEGMENT_COLUMNS) {
      uint2 halves[2];
      UNROLL
      for (int i = 0; i < 2; i++) {
        int column = first + 4 * i;
        real4 relative = 0;
        if (column < column_count)
          relative =
              load_quad(values + column, column_count - column, is_aligned) - origin[column / 4];
        halves[i] = convert_quad(relative * scale, &sums);
      }
      destination[get_half_offset(points.first + index, first, segment_count)] =
          (uint4)(halves[0], halves[1]);
    }
    STAGED_PANEL(work_group, QUARTER, index) = (float4)(sums, 0, 0);
  }
  synchronize_group();
}

// Returns the squared norm of the point at `index` of the last convert_panel, and a bound on the
// norm of its rounding error.
INLINE float2 get_converted_norms(work_group_t *work_group, int index) {
  float2 sums = 0;
  for (int quarter = 0; quarter < 4; quarter++) sums += STAGED_PANEL(work_group, quarter, index).lo;
  // Subtracting the origin rounded too, and the squares of tiny values underflow.
  real error = sqrt(sums.y) * (1 + (work_group->launch.column_count + 16) * 2 * ROUNDOFF) +
               sqrt(sums.x) * 2 * ROUNDOFF + 0x1p-40f;
  return (float2)(sums.x, error);
}
