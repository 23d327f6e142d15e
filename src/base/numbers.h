/* Integer arithmetic that C lacks. */
#ifndef CENTRIK_BASE_NUMBERS_H
#define CENTRIK_BASE_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t min_int64(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t max_int64(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static inline int64_t clamp_int64(int64_t value, int64_t low, int64_t high) {
  return max_int64(low, min_int64(value, high));
}

static inline bool is_valid_index(int64_t value, int64_t count) {
  return value >= 0 && value < count;
}

static inline int64_t ceil_divide(int64_t value, int64_t step) {
  return (value + step - 1) / step;
}

static inline int64_t round_up(int64_t value, int64_t step) {
  return ceil_divide(value, step) * step;
}

#endif
