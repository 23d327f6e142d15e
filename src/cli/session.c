#include "cli/session.h"

#include "cli/report/text.h"

#include <stdarg.h>

centrik_status session_import_error(session *session, centrik_status status) {
  if (status == CENTRIK_OK) return status;
  return FAIL(&session->error_state, status, "%s", centrik_context_error(session->context));
}

void session_print_note(const session *session, const char *format, ...) {
  if (session->arguments.quiet) return;
  char line[sizeof session->error_state.message];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line, format, values);
  va_end(values);
  print_io_message("", line);
}
