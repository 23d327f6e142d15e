/* The fast path for short decimal numbers, with no branch on the sign or the digit count. */
#ifndef CENTRIK_IO_CSV_SHORT_NUMBER_H
#define CENTRIK_IO_CSV_SHORT_NUMBER_H

#include "io/file/number.h"

#include <math.h>

#define SHORT_NUMBER_BYTES 16

#if defined(__SSE2__) && defined(__x86_64__)
#include <emmintrin.h>

static inline __m128i load_lanes(const void *position) {
  return _mm_loadu_si128((const __m128i *)position);
}

static inline __m128i mask_last_lanes(int count) {
  static const int64_t mask_source[4] = {0, 0, -1, -1};
  return load_lanes((const char *)mask_source + count);
}

static inline unsigned match_lanes(__m128i lanes, char c) {
  return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(lanes, _mm_set1_epi8(c)));
}

/* Converts the `count` digits that end at `end` to an integer, skipping a decimal separator
 * before the last fraction_count of them. fraction_count is 16 if there is no separator. */
static inline int64_t convert_digits(const char *end, int count, int fraction_count) {
  __m128i fraction_mask = mask_last_lanes(fraction_count);
  __m128i text = _mm_or_si128(_mm_and_si128(fraction_mask, load_lanes(end - 16)),
                              _mm_andnot_si128(fraction_mask, load_lanes(end - 17)));
  __m128i ones = _mm_and_si128(_mm_and_si128(text, _mm_set1_epi8(15)), mask_last_lanes(count));
  __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(ones, _mm_set1_epi16(10 << 8 | 1)), 8);
  __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
  __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
  int64_t both = _mm_cvtsi128_si64(eights);
  return (both & 0xFFFFFFFF) * 100000000 + (both >> 32);
}

/* As scan_number, for numbers of fewer than 16 characters; returns NULL for longer ones. Stops
 * before an exponent. SHORT_NUMBER_BYTES bytes must be readable both before and from `position`. */
static inline const char *scan_short_number(const char *position, char decimal_separator,
                                            double *value) {
  __m128i text = load_lanes(position);
  unsigned digits = (unsigned)_mm_movemask_epi8(_mm_and_si128(
      _mm_cmpgt_epi8(text, _mm_set1_epi8('0' - 1)), _mm_cmplt_epi8(text, _mm_set1_epi8('9' + 1))));
  unsigned minus = match_lanes(text, '-') & 1;
  unsigned separators = match_lanes(text, decimal_separator);
  unsigned first_separator = separators & -separators;
  int length = __builtin_ctz(~(digits | minus | first_separator));
  int separator_index = __builtin_ctz(first_separator | 1U << length);
  int has_separator = separator_index < length;
  int count = length - (int)minus - has_separator;
  int fraction_count = length - separator_index - has_separator;
  if (count == 0 || length == 16) return NULL;
  /* Both operands are exact, so only the division rounds. */
  double significand =
      (double)convert_digits(position + length, count, fraction_count + 16 * !has_separator);
  *value = significand / powers_of_ten[fraction_count] * (1 - 2 * (int)minus);
  return position + length;
}
#else
static inline const char *scan_short_number(const char *position, char decimal_separator,
                                            double *value) {
  const char *end = scan_number(position, position + SHORT_NUMBER_BYTES, decimal_separator, value);
  return end && end < position + SHORT_NUMBER_BYTES && isfinite(*value) ? end : NULL;
}
#endif

#endif
