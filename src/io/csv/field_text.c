/* Converts a field to a UTF-8 string. */
#include "io/csv/field.h"

#include "io/file/number.h"
#include "io/file/utf8.h"

#include <iconv.h>
#include <pthread.h>
#include <string.h>

/* The UTF-8 for each Windows-1252 byte from 0x80; empty if the byte is undefined. The encoding is
 * stateless, so one converter fills this table and all parser threads read it. */
static char windows_1252[128][4];
static bool has_windows_1252;

static void load_windows_1252(void) {
  iconv_t converter = iconv_open("UTF-8", "WINDOWS-1252");
  has_windows_1252 = (intptr_t)converter != -1;
  if (!has_windows_1252) return;
  for (int i = 0; i < 128; i++) {
    char byte = (char)(0x80 + i), *input = &byte, *output = windows_1252[i];
    size_t input_size = 1, capacity = sizeof windows_1252[i] - 1;
    iconv(converter, &input, &input_size, &output, &capacity);
  }
  iconv_close(converter);
}

static centrik_status append_windows_1252(byte_buffer *buffer, const char *text, size_t length) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_windows_1252);
  if (!has_windows_1252)
    return FAIL(buffer->error_state, CENTRIK_ERROR_IO,
                "this system cannot convert Windows-1252 text");
  for (const char *end = text + length; text < end; text++) {
    const char *utf8 = *text & 0x80 ? windows_1252[*text & 0x7F] : NULL;
    TRY(byte_buffer_append(buffer, utf8 ? utf8 : text, utf8 ? strlen(utf8) : 1));
  }
  return CENTRIK_OK;
}

static bool is_utf8(const char *text, size_t length) {
  unsigned bits = 0;
  for (size_t i = 0; i < length; i++) bits |= (unsigned char)text[i];
  if (bits < 0x80) return true;
  for (const char *end = text + length; text < end;) {
    uint32_t code_point = 0;
    int character_length = decode_utf8(text, end, &code_point);
    if (character_length == 0) return false;
    text += character_length;
  }
  return true;
}

centrik_status field_append_text(byte_buffer *buffer, const field *field) {
  size_t start = buffer->size;
  size_t length = field_get_length(field);
  TRY(is_utf8(field->begin, length) ? byte_buffer_append(buffer, field->begin, length)
                                    : append_windows_1252(buffer, field->begin, length));
  size_t output_size = start;
  for (size_t i = start; i < buffer->size; i++) {
    char byte = buffer->bytes[i];
    if (byte != '\0') buffer->bytes[output_size++] = byte;
    i += field->is_quoted && byte == '"';
  }
  buffer->size = output_size;
  return byte_buffer_append(buffer, "", 1);
}

centrik_status field_append_name(byte_buffer *buffer, const field *field, char decimal_separator) {
  double value = 0;
  const char *separator = memchr(field->begin, decimal_separator, field_get_length(field));
  if (!separator || scan_number(field->begin, field->end, decimal_separator, &value) != field->end)
    return field_append_text(buffer, field);
  if (is_small_integer(value)) return append_number_name(buffer, value, CENTRIK_FLOAT64);
  size_t separator_offset = buffer->size + (size_t)(separator - field->begin);
  TRY(field_append_text(buffer, field));
  buffer->bytes[separator_offset] = '.';
  return CENTRIK_OK;
}

bool is_formula_prefix(char first) {
  return first != '\0' && strchr("=+-@", first);
}
