// Correctly rounded square roots and quotients. In single precision the built-in ones may have an
// error of 3 ulp.
//
//   ROUNDS_CORRECTLY  1 if the device's built-in ones are correctly rounded
#include "common/lanes.cl"

INLINE real_v compute_abs(real_v x) {
  return as_real_v(as_mask_v(x) & ~((mask_t)1 << (REAL_BITS - 1)));
}

#if ROUNDS_CORRECTLY || REAL_BITS == 64
INLINE real_v compute_rounded_sqrt(real_v x) {
  return sqrt(x);
}

INLINE real_v divide_by_count(real_v numerator, real_v denominator) {
  return numerator / denominator;
}
#else
// One Newton iteration is accurate to 1 ulp. Tuckerman's test then corrects it: r is the rounded
// root of x if and only if r * previous(r) < x <= r * next(r). Small values are scaled up, because
// their remainders would underflow.
INLINE real_v compute_rounded_sqrt(real_v x) {
  mask_v is_small = x < 0x1p-60f;
  real_v scaled = is_small ? x * 0x1p80f : x;
  real_v inverse = rsqrt(scaled), root = scaled * inverse;
  root = fma(fma(-root, root, scaled), inverse * 0.5f, root);
  real_v previous = as_real_v(as_mask_v(root) - 1), next = as_real_v(as_mask_v(root) + 1);
  root = fma(root, previous, -scaled) >= 0 ? previous : fma(root, next, -scaled) < 0 ? next : root;
  return x > 0 && x < INFINITY ? (is_small ? root * 0x1p-40f : root) : x;
}

// Divides 0 or a value from 2^-60 by an integer below 2^15. No such quotient is so close to a
// rounding tie that one correction is insufficient.
INLINE real_v divide_by_count(real_v numerator, real_v denominator) {
  real_v inverse = 1 / denominator, ratio = numerator * inverse;
  return compute_abs(fma(fma(-ratio, denominator, numerator), inverse, ratio)); // Rusticl gives -0
}
#endif
