#include "base/elements/element_type.h"

#include "base/numbers.h"
#include "base/vectorize.h"

#include <math.h>
#include <string.h>

enum {
  CHUNK_VALUES = 256,
  HALF_SIGN = 0x8000,
  HALF_MIN_NORMAL = 0x0400,
  HALF_INFINITY = 0x7C00,
  HALF_TO_FLOAT_SHIFT = 13,             /* the difference between the fraction widths */
  HALF_TO_FLOAT_BIAS = (127 - 15) << 23 /* the difference between the exponent biases */
};

typedef union float_bits {
  float value;
  uint32_t bits;
} float_bits;

/* It selects with masks, because a branch around the multiplication would not vectorize. */
static inline float decode_half(uint16_t bits) {
  int32_t magnitude = bits & ~HALF_SIGN;
  uint32_t normal = ((uint32_t)magnitude << HALF_TO_FLOAT_SHIFT) + HALF_TO_FLOAT_BIAS +
                    (magnitude >= HALF_INFINITY ? HALF_TO_FLOAT_BIAS : 0);
  uint32_t subnormal = (float_bits){(float)magnitude * 0x1p-24F}.bits;
  uint32_t subnormal_mask = magnitude < HALF_MIN_NORMAL ? UINT32_MAX : 0;
  uint32_t sign = (uint32_t)(bits & HALF_SIGN) << 16;
  return (float_bits){.bits = sign | (subnormal & subnormal_mask) | (normal & ~subnormal_mask)}
      .value;
}

static uint16_t encode_half(float value) {
  float_bits magnitude = {fabsf(value)};
  uint32_t bits = (magnitude.bits - HALF_TO_FLOAT_BIAS) >> HALF_TO_FLOAT_SHIFT;
  if (magnitude.value < 0x1p-14F) bits = (uint32_t)(magnitude.value * 0x1p24F);
  if (!isfinite(value)) bits = HALF_INFINITY | (isnan(value) ? HALF_MIN_NORMAL / 2 : 0);
  return (uint16_t)(bits | (signbit(value) ? HALF_SIGN : 0));
}

VECTORIZED static void decode_compact_values(centrik_type type, const void *restrict from,
                                             int64_t count, float *restrict to) {
  const uint16_t *words = from;
  if (type == CENTRIK_FLOAT16) {
    for (int64_t i = 0; i < count; i++) to[i] = decode_half(words[i]);
  } else if (type == CENTRIK_BFLOAT16) {
    for (int64_t i = 0; i < count; i++)
      to[i] = (float_bits){.bits = (uint32_t)words[i] << 16}.value;
  } else if (type == CENTRIK_UINT8) {
    for (int64_t i = 0; i < count; i++) to[i] = ((const uint8_t *)from)[i];
  } else {
    for (int64_t i = 0; i < count; i++) to[i] = ((const int8_t *)from)[i];
  }
}

void widen_to_floats(centrik_type type, const void *from, int64_t count, float *to) {
  if (is_compact_type(type)) {
    decode_compact_values(type, from, count, to);
  } else {
    memcpy(to, from, (size_t)count * sizeof *to);
  }
}

void widen_values(centrik_type type, const void *from, int64_t count, double *to) {
  if (type == CENTRIK_FLOAT64) {
    memcpy(to, from, (size_t)count * sizeof *to);
  } else if (type == CENTRIK_FLOAT32) {
    for (int64_t i = 0; i < count; i++) to[i] = ((const float *)from)[i];
  } else {
    for (int64_t done = 0; done < count; done += CHUNK_VALUES) {
      float floats[CHUNK_VALUES];
      int64_t chunk_count = min_int64(CHUNK_VALUES, count - done);
      decode_compact_values(type, (const char *)from + (size_t)done * get_type_size(type),
                            chunk_count, floats);
      for (int64_t i = 0; i < chunk_count; i++) to[done + i] = floats[i];
    }
  }
}

/* In descending order, so that no value is overwritten before it is read. */
void widen_in_place(centrik_type from_type, centrik_type to_type, void *values, int64_t count) {
  for (int64_t end = count; from_type != to_type && end > 0; end -= CHUNK_VALUES) {
    int64_t start = max_int64(end - CHUNK_VALUES, 0);
    float floats[CHUNK_VALUES];
    widen_to_floats(from_type, (const char *)values + (size_t)start * get_type_size(from_type),
                    end - start, floats);
    if (to_type == CENTRIK_FLOAT64) {
      widen_values(CENTRIK_FLOAT32, floats, end - start, (double *)values + start);
    } else {
      widen_to_floats(CENTRIK_FLOAT32, floats, end - start, (float *)values + start);
    }
  }
}

void narrow_values(centrik_type type, const double *from, int64_t count, void *to) {
  uint16_t *words = to;
  if (type == CENTRIK_FLOAT64) {
    memcpy(to, from, (size_t)count * sizeof *from);
  } else if (type == CENTRIK_FLOAT32) {
    for (int64_t i = 0; i < count; i++) ((float *)to)[i] = (float)from[i];
  } else if (type == CENTRIK_FLOAT16) {
    for (int64_t i = 0; i < count; i++) words[i] = encode_half((float)from[i]);
  } else if (type == CENTRIK_BFLOAT16) {
    for (int64_t i = 0; i < count; i++)
      words[i] = (uint16_t)((float_bits){(float)from[i]}.bits >> 16);
  } else {
    for (int64_t i = 0; i < count; i++) ((uint8_t *)to)[i] = (uint8_t)(int32_t)from[i];
  }
}
