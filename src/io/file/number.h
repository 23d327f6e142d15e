/* Exact, locale-independent conversion between numbers and text. */
#ifndef CENTRIK_IO_FILE_NUMBER_H
#define CENTRIK_IO_FILE_NUMBER_H

#include "io/file/byte_buffer.h"

/* The powers of ten that a double represents exactly. */
extern const double powers_of_ten[23];

/* Parses a plain decimal number, such as -1.5e3, in [position, end), correctly rounded. Returns
 * the end of the number, or NULL if none starts at `position`. */
const char *scan_number(const char *position, const char *end, char decimal_separator,
                        double *value);

/* Parses all of `text` as an integer of at most 18 digits, and returns whether that succeeded. */
bool parse_integer(const char *text, int64_t *value);

/* The buffer size for any formatted number, including its NUL. */
#define NUMBER_TEXT_SIZE 32

/* Writes `value` to `text`, and returns the length. */
int format_integer(char *text, int64_t value);

/* Writes the shortest decimal that parses to the same value of `type`, always with a point or an
 * exponent. Returns the length. */
int format_real(char *text, double value, centrik_type type);

/* Returns whether `value` is an integer of magnitude below 1e18. */
bool is_small_integer(double value);

/* Appends `value` as a NUL-terminated id or label: an integer without a point, else format_real. */
centrik_status append_number_name(byte_buffer *buffer, double value, centrik_type type);

#endif
