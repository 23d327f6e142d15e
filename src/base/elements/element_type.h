/* The element types of a centrik_matrix, and conversions between them and floats or doubles. */
#ifndef CENTRIK_BASE_ELEMENTS_ELEMENT_TYPE_H
#define CENTRIK_BASE_ELEMENTS_ELEMENT_TYPE_H

#include "centrik.h"

/* Returns whether `type` is narrower than a float, which represents each of its values exactly. */
static inline bool is_compact_type(centrik_type type) {
  return type != CENTRIK_FLOAT32 && type != CENTRIK_FLOAT64;
}

/* Returns the narrowest of float32 and float64 that represents every value of `type`. */
static inline centrik_type get_type_precision(centrik_type type) {
  return is_compact_type(type) ? CENTRIK_FLOAT32 : type;
}

static inline size_t get_type_size(centrik_type type) {
  if (!is_compact_type(type)) return type == CENTRIK_FLOAT64 ? sizeof(double) : sizeof(float);
  return type == CENTRIK_UINT8 || type == CENTRIK_INT8 ? sizeof(uint8_t) : sizeof(uint16_t);
}

/* Converts `count` values of `type`, which is not CENTRIK_FLOAT64, to floats. */
void widen_to_floats(centrik_type type, const void *from, int64_t count, float *to);

/* Converts `count` values of `type` to doubles. */
void widen_values(centrik_type type, const void *from, int64_t count, double *to);

/* Converts `count` values of from_type at the start of `values` to to_type in the same array.
 * to_type is float32 or float64, and at least as wide as from_type. */
void widen_in_place(centrik_type from_type, centrik_type to_type, void *values, int64_t count);

/* Converts `count` doubles to `type`. A compact type must represent each of them exactly. */
void narrow_values(centrik_type type, const double *from, int64_t count, void *to);

#endif
