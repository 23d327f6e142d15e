#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set_message(error_state *error_state, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(error_state->message, sizeof error_state->message, format, arguments);
  va_end(arguments);
}
