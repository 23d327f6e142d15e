/* The element type in which a row store holds its values. It is independent of the precision, a
 * centrik_type, in which distances are computed. */
#ifndef CENTRIK_DATA_INPUT_STORAGE_TYPE_H
#define CENTRIK_DATA_INPUT_STORAGE_TYPE_H

#include "centrik.h"

typedef enum storage_type { STORAGE_FLOAT32, STORAGE_FLOAT64 } storage_type;

static inline storage_type get_storage_type(const centrik_matrix *matrix) {
  return matrix->type == CENTRIK_FLOAT64 ? STORAGE_FLOAT64 : STORAGE_FLOAT32;
}

/* Returns whether `precision` represents every value of `type` exactly. */
static inline bool storage_fits_precision(storage_type type, centrik_type precision) {
  return type != STORAGE_FLOAT64 || precision == CENTRIK_FLOAT64;
}

/* Returns the value of `type` that is nearest to `value`. */
static inline double round_to_storage(storage_type type, double value) {
  return type == STORAGE_FLOAT32 ? (float)value : value;
}

#endif
