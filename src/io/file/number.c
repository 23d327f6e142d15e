#include "io/file/number.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_UINT64_DIGITS 19 /* always fit 64 bits */
#define MAX_POWER_OF_FIVE 27

static const uint64_t powers_of_five[MAX_POWER_OF_FIVE + 1] = {1U,
                                                               5U,
                                                               25U,
                                                               125U,
                                                               625U,
                                                               3125U,
                                                               15625U,
                                                               78125U,
                                                               390625U,
                                                               1953125U,
                                                               9765625U,
                                                               48828125U,
                                                               244140625U,
                                                               1220703125U,
                                                               6103515625U,
                                                               30517578125U,
                                                               152587890625U,
                                                               762939453125U,
                                                               3814697265625U,
                                                               19073486328125U,
                                                               95367431640625U,
                                                               476837158203125U,
                                                               2384185791015625U,
                                                               11920928955078125U,
                                                               59604644775390625U,
                                                               298023223876953125U,
                                                               1490116119384765625U,
                                                               7450580596923828125U};

const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c) {
  return (unsigned)(c - '0') < 10;
}

static locale_t c_locale;

static void create_c_locale(void) {
  c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Calls strtod in the C locale, whatever locale the process has set. */
static double parse_in_c_locale(const char *text) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_c_locale);
  return c_locale ? strtod_l(text, NULL, c_locale) : strtod(text, NULL);
}

/* Parses the number in [begin, end), which has more than MAX_UINT64_DIGITS digits. Returns false if
 * memory for a NUL-terminated copy cannot be allocated. */
static bool parse_long_number(const char *begin, const char *end, char decimal_separator,
                              double *value) {
  char stack_text[128];
  size_t length = (size_t)(end - begin);
  char *text = length < sizeof stack_text ? stack_text : malloc(length + 1);
  if (!text) return false;
  for (size_t i = 0; i < length; i++)
    text[i] = (char)(begin[i] == decimal_separator ? '.' : begin[i]);
  text[length] = '\0';
  *value = parse_in_c_locale(text);
  if (text != stack_text) free(text);
  return true;
}

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 uint128;

/* Returns digits / 10^fraction_digits, correctly rounded: the quotient has 62 or 63 bits and its
 * last bit is sticky, so it rounds like the exact one. */
static double divide_exactly(uint64_t digits, int fraction_digits) {
  int digits_shift = __builtin_clzll(digits);
  int divisor_shift = __builtin_clzll(powers_of_five[fraction_digits]);
  uint64_t divisor = powers_of_five[fraction_digits] << divisor_shift;
  uint128 dividend = (uint128)(digits << digits_shift) << 62;
  uint64_t quotient = (uint64_t)(dividend / divisor);
  quotient |= quotient * divisor != (uint64_t)dividend;
  uint64_t scale_bits = (uint64_t)(1023 - 62 - digits_shift + divisor_shift - fraction_digits)
                        << 52;
  double scale = 0;
  memcpy(&scale, &scale_bits, sizeof scale);
  return (double)(int64_t)quotient * scale;
}
#endif

/* Returns digits * 10^exponent, correctly rounded. */
static inline double convert_decimal(uint64_t digits, int64_t exponent) {
  if (digits <= (uint64_t)1 << 53 && exponent >= -22 && exponent <= 22) {
    double exact = (double)(int64_t)digits; /* the power is exact too, so only one step rounds */
    return exponent < 0 ? exact / powers_of_ten[-exponent] : exact * powers_of_ten[exponent];
  }
  if (digits == 0) return 0;
#ifdef __SIZEOF_INT128__
  if (exponent <= 0 && exponent >= -MAX_POWER_OF_FIVE)
    return divide_exactly(digits, (int)-exponent);
#endif
  char text[2 * NUMBER_TEXT_SIZE];
  (void)snprintf(text, sizeof text, "%llue%lld", (unsigned long long)digits, (long long)exponent);
  return parse_in_c_locale(text);
}

static inline const char *scan_digits(const char *position, const char *end, uint64_t *digits) {
  for (; position < end && is_digit(*position); position++)
    *digits = *digits * 10 + (uint64_t)(*position - '0');
  return position;
}

/* As scan_digits, but converts up to eight digits per 64-bit word, with no branch on their
 * count. */
static inline const char *scan_digits_swar(const char *position, const char *end,
                                           uint64_t *digits) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  while (end - position > 8) {
    uint64_t word = 0;
    memcpy(&word, position, sizeof word);
    word ^= 0x3030303030303030U;
    uint64_t non_digits = (word | (word + 0x0606060606060606U)) & 0xF0F0F0F0F0F0F0F0U;
    int count = (__builtin_ctzll(non_digits >> 1 | (uint64_t)1 << 63) + 1) / 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFU;
    word = (word * 10000 + (word >> 32)) & 0xFFFFFFFFU;
    *digits = *digits * (powers_of_five[count] << count) + word;
    position += count;
    if (!is_digit(*position)) return position;
  }
#endif
  return scan_digits(position, end, digits);
}

static inline const char *scan_exponent(const char *start, const char *end, int64_t *exponent) {
  if (end - start < 2 || (*start | 0x20) != 'e') return start;
  const char *position = start + 1 + (start[1] == '-' || start[1] == '+');
  if (position == end || !is_digit(*position)) return start;
  int64_t magnitude = 0;
  for (; position < end && is_digit(*position); position++) {
    if (magnitude < INT32_MAX) magnitude = magnitude * 10 + (*position - '0');
  }
  *exponent += start[1] == '-' ? -magnitude : magnitude;
  return position;
}

static int64_t count_leading_zeros(const char *position, const char *end) {
  int64_t zeros = 0;
  for (; position < end && (*position == '0' || !is_digit(*position)); position++)
    zeros += *position == '0';
  return zeros;
}

const char *scan_number(const char *position, const char *end, char decimal_separator,
                        double *value) {
  static const double signs[] = {1, -1}; /* a branch on the sign would be mispredicted */
  if (position == end) return NULL;
  bool negative = *position == '-';
  const char *first = position + (negative | (*position == '+'));
  uint64_t digits = 0;
  const char *last = scan_digits(first, end, &digits);
  int64_t count = last - first;
  int64_t exponent = 0;
  if (last < end && *last == decimal_separator) {
    const char *fraction = last + 1;
    last = scan_digits_swar(fraction, end, &digits);
    exponent = fraction - last;
    count -= exponent;
  }
  if (count == 0) return NULL;
  const char *number_end = scan_exponent(last, end, &exponent);
  if (count > MAX_UINT64_DIGITS && count - count_leading_zeros(first, last) > MAX_UINT64_DIGITS)
    return parse_long_number(position, number_end, decimal_separator, value) ? number_end : NULL;
  *value = signs[negative] * convert_decimal(digits, exponent);
  return number_end;
}

bool parse_integer(const char *text, int64_t *value) {
  const char *first = text + (*text == '-');
  const char *end = first + strlen(first);
  uint64_t digits = 0;
  if (first == end || end - first > 18 || scan_digits(first, end, &digits) != end) return false;
  *value = *text == '-' ? -(int64_t)digits : (int64_t)digits;
  return true;
}

int format_integer(char *text, int64_t value) {
  char reversed[NUMBER_TEXT_SIZE];
  int count = 0;
  uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
  do {
    reversed[count++] = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest);
  if (value < 0) reversed[count++] = '-';
  for (int i = 0; i < count; i++) text[i] = reversed[count - 1 - i];
  text[count] = '\0';
  return count;
}

typedef struct decimal {
  uint64_t digits;
  int exponent;
} decimal;

/* Rounds `magnitude` to about `count` digits; the caller verifies the round trip. */
static decimal round_approximately(double magnitude, int decimal_exponent, int count) {
  int fraction_digits = count - 1 - decimal_exponent;
  long double power =
      (long double)powers_of_five[abs(fraction_digits)] * (1 << abs(fraction_digits));
  long double scaled = fraction_digits < 0 ? magnitude / power : magnitude * power;
  return (decimal){(uint64_t)llrintl(scaled), -fraction_digits};
}

static decimal round_exactly(double magnitude, int count) {
  char text[2 * NUMBER_TEXT_SIZE];
  (void)snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
  decimal rounded = {0, 0};
  const char *position = text;
  for (; *position != 'e'; position++) {
    if (is_digit(*position)) rounded.digits = rounded.digits * 10 + (uint64_t)(*position - '0');
  }
  rounded.exponent = (int)strtol(position + 1, NULL, 10) - (count - 1);
  return rounded;
}

/* Tries increasing digit counts until the decimal parses back to `magnitude`. A shorter form
 * appears at the first count, padded with zeros. */
static decimal find_shortest_decimal(double magnitude, centrik_type type) {
  bool is_float32 = type == CENTRIK_FLOAT32;
  int decimal_exponent = (int)floor(log10(magnitude));
  bool has_tabulated_power =
      decimal_exponent >= 16 - MAX_POWER_OF_FIVE && decimal_exponent <= MAX_POWER_OF_FIVE;
  for (int count = is_float32 ? 6 : 15; count <= 17; count++) {
    decimal candidate = has_tabulated_power
                            ? round_approximately(magnitude, decimal_exponent, count)
                            : round_exactly(magnitude, count);
    double parsed = convert_decimal(candidate.digits, candidate.exponent);
    if (is_float32 ? (float)parsed == (float)magnitude : parsed == magnitude) return candidate;
  }
  return round_exactly(magnitude, 17);
}

static int format_magnitude(char *text, double magnitude, centrik_type type) {
  decimal number = magnitude == 0 ? (decimal){0, 0} : find_shortest_decimal(magnitude, type);
  for (; number.digits && number.digits % 10 == 0; number.digits /= 10) number.exponent++;
  char digits[NUMBER_TEXT_SIZE];
  int count = format_integer(digits, (int64_t)number.digits);
  int integer_digits = count + number.exponent; /* digits before the point */
  bool is_scientific = integer_digits > 16 || integer_digits < -3;
  int point = is_scientific ? 1 : integer_digits;
  int stop = count > point || is_scientific ? count : point + 1;
  int length = 0;
  for (int i = point > 0 ? 0 : point - 1; i < stop; i++) {
    if (i == point) text[length++] = '.';
    text[length++] = (char)(i >= 0 && i < count ? digits[i] : '0');
  }
  text[length] = '\0';
  if (!is_scientific) return length;
  text[length++] = 'e';
  return length + format_integer(text + length, integer_digits - 1);
}

int format_real(char *text, double value, centrik_type type) {
  if (type == CENTRIK_FLOAT32) value = (float)value;
  if (!isfinite(value)) return snprintf(text, NUMBER_TEXT_SIZE, "%f", isnan(value) ? NAN : value);
  bool negative = signbit(value);
  text[0] = '-';
  return negative + format_magnitude(text + negative, fabs(value), type);
}

bool is_small_integer(double value) {
  return fabs(value) < 1e18 && value == floor(value);
}

centrik_status append_number_name(byte_buffer *buffer, double value, centrik_type type) {
  char text[NUMBER_TEXT_SIZE];
  int length = is_small_integer(value) ? format_integer(text, (int64_t)value)
                                       : format_real(text, value, type);
  return byte_buffer_append_string(buffer, text, (size_t)length);
}
