// Exact sums. A number is split into limbs of LIMB_BITS bits at fixed binary positions, and each
// limb is summed as an integer. Nothing is rounded, so terms can be added in any order and
// subtracted again.
#include "common/lanes.cl"

#define LIMB_RADIX ((real)(1 << LIMB_BITS))

typedef struct {
  real_v residual; // the part not yet extracted
  real unit;       // of the next limb
  real inverse_unit;
} limbs_t;

// Starts splitting `values`, whose magnitudes must be below LIMB_RADIX * top_unit. `top_unit` is a
// power of two; its inverse is passed because division is not exact on every device.
INLINE limbs_t split_into_limbs(real_v values, real top_unit, real inverse_top_unit) {
  limbs_t limbs = {values, top_unit, inverse_top_unit};
  return limbs;
}

INLINE bool has_more_limbs(const limbs_t *limbs) {
  return mask_to_bits(limbs->residual != 0) != 0;
}

// Removes the most significant remaining limb from `limbs` and returns it.
INLINE long_v extract_next_limb(limbs_t *limbs) {
  int_v limb = to_int_v(limbs->residual * limbs->inverse_unit);
  limbs->residual = fma(to_real_v(limb), (real_v)(-limbs->unit), limbs->residual);
  limbs->unit *= (real)1 / LIMB_RADIX;
  limbs->inverse_unit *= LIMB_RADIX;
  return to_long_v(limb);
}

// The kernel parameters that LIMB_ARGUMENTS fills.
#define LIMB_PARAMETERS real top_unit, real inverse_top_unit, int limb_count
