/* The progress bar, the note that a job will be long, and stopping on an interrupt. */
#ifndef CENTRIK_CLI_REPORT_PROGRESS_H
#define CENTRIK_CLI_REPORT_PROGRESS_H

#include "cli/session.h"

typedef struct progress {
  const session *session;
  bool can_draw, is_bar_shown, has_noted_long_job;
  char stage[32];
  double start_time, last_time, last_fraction, last_draw_time;
  bool is_compiling;                    /* since the last update */
  double timed_seconds, timed_fraction; /* the progress so far, excluding compilation */
} progress;

void progress_start(progress *progress, const session *session);

/* The library's callback; its user pointer is a `progress`. */
centrik_progress_fn progress_update;

/* Erases the bar from the terminal. */
void progress_clear(progress *progress);

#endif
