/* Validates a centrik_frame, for the library and for model files. */
#ifndef CENTRIK_BASE_FRAME_H
#define CENTRIK_BASE_FRAME_H

#include "centrik.h"

#include <math.h>

#define FRAME_REQUIREMENT "each frame.shift must be finite, and each frame.scale finite and not 0"

/* Returns the first column that violates FRAME_REQUIREMENT, or -1. */
static inline int64_t find_invalid_frame_column(const centrik_frame *frame, int64_t column_count) {
  for (int64_t column = 0; column < column_count; column++) {
    double scale = frame->scale[column];
    if (!isfinite(frame->shift[column]) || !isfinite(scale) || scale == 0) return column;
  }
  return -1;
}

#endif
