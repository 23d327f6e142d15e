// Rounds rows to the grid of distance/quantized_prefilter.cl.
#include "distance/quantized_prefilter.cl"

// Adding this to a float leaves its nearest integer in the low bits.
#define ROUNDING_BIAS 0x1.8p23f

// Writes the squared norms and the column pairs of LANES rows, TILE_VECTORS vectors apart. A row
// outside the ball gets a norm of -1 and columns of 0.
INLINE void quantize_vector(const lane_rows_t *lanes, int column_count, global const real *origin,
                            real scale, global int_v *destination) {
  real_v unrounded_norms[2] = {0, 0};
  int_v norms[2] = {0, 0};
  int pair_count = (column_count + 1) / 2;
  for (int column = 0; column < column_count; column += LANES) {
    real_v slab[LANES];
    load_slab(lanes, column, column_count, slab);
    UNROLL
    for (int j = 0; j < LANES; j += 2) {
      int pair = (column + j) / 2;
      if (pair >= pair_count) break;
      real_v low = (slab[j] - origin[column + j]) * scale;
      real_v high = (slab[j + 1] - origin[column + j + 1]) * scale;
      int_v column_pair =
          (as_mask_v(low + ROUNDING_BIAS) & 0xFFFF) | as_mask_v(high + ROUNDING_BIAS) << 16;
      unrounded_norms[j / 2 % 2] += fma(low, low, high * high);
      norms[j / 2 % 2] = add_pair_products(norms[j / 2 % 2], column_pair, column_pair);
      destination[(pair + 1) * TILE_VECTORS] = column_pair;
    }
  }
  real max_norm =
      (real)QUANTIZED_RADIUS * QUANTIZED_RADIUS * (1 - 2 * (column_count + 24) * ROUNDOFF);
  int_v is_inside = unrounded_norms[0] + unrounded_norms[1] < max_norm;
  destination[0] = is_inside ? norms[0] + norms[1] : (int_v)-1;
  if (!mask_to_bits(~is_inside)) return;
  for (int pair = 0; pair < pair_count; pair++) destination[(pair + 1) * TILE_VECTORS] &= is_inside;
}
