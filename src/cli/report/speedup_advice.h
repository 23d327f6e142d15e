/* The options that would make a long job faster. */
#ifndef CENTRIK_CLI_REPORT_SPEEDUP_ADVICE_H
#define CENTRIK_CLI_REPORT_SPEEDUP_ADVICE_H

#include "cli/args/arguments.h"

typedef struct speedup_advice {
  char text[160];
} speedup_advice;

/* Lists the changes that the command accepts, that are not in effect yet, and that shorten a job
 * whose centrik_progress.stage is `stage`. */
speedup_advice get_speedup_advice(const arguments *arguments, const char *stage);

#endif
