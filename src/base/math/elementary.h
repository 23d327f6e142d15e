/* Elementary functions with the same bits on every host, accurate to a few ulp. The last bits of
 * libm's depend on its version and on the instructions that it selects at run time. */
#ifndef CENTRIK_BASE_MATH_ELEMENTARY_H
#define CENTRIK_BASE_MATH_ELEMENTARY_H

#include <math.h>

/* Returns the natural logarithm of a positive, finite `value`, by the series of 2 atanh. */
static inline double compute_log(double value) {
  int exponent = 0;
  double fraction = frexp(value, &exponent);
  if (fraction < M_SQRT1_2) {
    fraction *= 2;
    exponent--;
  }
  double ratio = (fraction - 1) / (fraction + 1);
  double series = 0;
  for (int power = 21; power >= 1; power -= 2) series = series * (ratio * ratio) + 1.0 / power;
  return exponent * M_LN2 + 2 * ratio * series;
}

/* Returns e^value for |value| < 700, with a relative error below (|value| + 2) * 2^-52. */
static inline double compute_exp(double value) {
  double exponent = round(value / M_LN2);
  double rest = value - exponent * M_LN2;
  double series = 1;
  for (int power = 14; power >= 1; power--) series = 1 + series * rest / power;
  return ldexp(series, (int)exponent);
}

#endif
