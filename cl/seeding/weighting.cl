// Weighted values with the same bits on devices that flush subnormals and on those that do not.
#include "common/lanes.cl"

#if REAL_BITS == 64
#define MIN_NORMAL DBL_MIN
#else
#define MIN_NORMAL FLT_MIN
#endif

// Returns values * weights, or 0 where that is at most MIN_NORMAL. MIN_NORMAL itself is excluded
// because a device may flush a product that would round up to it. Both must be non-negative.
INLINE real_v apply_weights(real_v values, real_v weights) {
  real_v products = values * weights;
  return products > MIN_NORMAL ? products : (real_v)0;
}
