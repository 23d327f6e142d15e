/* Decodes UTF-8. */
#ifndef CENTRIK_IO_FILE_UTF8_H
#define CENTRIK_IO_FILE_UTF8_H

#include <stdbool.h>
#include <stdint.h>

/* Decodes the character at text < end, and returns its length in bytes. Returns 0 for what RFC 3629
 * forbids: truncated and overlong forms, surrogates, and code points above U+10FFFF. */
static inline int decode_utf8(const char *text, const char *end, uint32_t *code_point) {
  static const uint32_t min_code_points[] = {0, 0x80, 0x800, 0x10000};
  uint32_t value = (unsigned char)*text;
  *code_point = value;
  if (value < 0x80) return 1;
  int tail_length = (value >= 0xC0) + (value >= 0xE0) + (value >= 0xF0);
  if (tail_length == 0 || value >= 0xF8 || end - text <= tail_length) return 0;
  value &= 0x3FU >> tail_length;
  for (int i = 1; i <= tail_length; i++) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    value = value << 6 | (text[i] & 0x3F);
  }
  *code_point = value;
  bool is_surrogate = value >= 0xD800 && value <= 0xDFFF;
  bool is_valid = value >= min_code_points[tail_length] && value <= 0x10FFFF && !is_surrogate;
  return is_valid ? 1 + tail_length : 0;
}

#endif
