/* Reporting an error with a message, and propagating one. */
#ifndef CENTRIK_BASE_ERROR_H
#define CENTRIK_BASE_ERROR_H

#include "centrik.h"

#if defined(__GNUC__)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

typedef struct error_state {
  char message[2048];
} error_state;

void error_set_message(error_state *error_state, const char *format, ...) PRINTF_LIKE(2);

/* Sets the message and evaluates to `status`: `return FAIL(state, CENTRIK_ERROR_DATA, "...")`. */
#define FAIL(error_state, status, ...) (error_set_message(error_state, __VA_ARGS__), (status))

#define FAIL_MEMORY(error_state)                                                                   \
  FAIL(error_state, CENTRIK_ERROR_MEMORY, "out of memory on the host")

/* Returns from the caller if `call` fails. The caller must hold no resource outside an arena. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    centrik_status try_status = (call);                                                            \
    if (try_status != CENTRIK_OK) return try_status;                                               \
  } while (0)

#endif
