#include "io/format/option_ids.h"

#include <string.h>

/* Returns the length of the id in the placeholder at `text`, or 0 if none starts there. */
static size_t measure_id(const char *text) {
  if (strncmp(text, IO_OPTION_PREFIX, strlen(IO_OPTION_PREFIX)) != 0) return 0;
  const char *id = text + strlen(IO_OPTION_PREFIX);
  size_t length = strspn(id, "abcdefghijklmnopqrstuvwxyz_");
  return id[length] == '}' ? length : 0;
}

void spell_option_ids(const char *message, option_spelling spelling, char *output,
                      size_t output_size) {
  const char *last = output + output_size - 1;
  for (; *message && output < last; message++) {
    if (measure_id(message) == 0) {
      *output++ = *message;
      continue;
    }
    output = stpncpy(output, spelling.prefix, strnlen(spelling.prefix, (size_t)(last - output)));
    for (message += strlen(IO_OPTION_PREFIX); *message != '}'; message++) {
      if (output < last) *output++ = (char)(*message == '_' ? spelling.word_separator : *message);
    }
  }
  *output = '\0';
}
