#include "cli/report/progress.h"

#include "base/clock.h"
#include "cli/interrupt.h"
#include "cli/report/speedup_advice.h"
#include "cli/report/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_WIDTH 20
#define REDRAW_SECONDS 0.2
#define MIN_TIMED_SECONDS 2.0 /* before the remaining time is estimated */
#define LONG_JOB_SECONDS 60.0

void progress_start(progress *progress, const session *session) {
  const char *terminal = getenv("TERM");
  bool can_redraw = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
  double now = get_monotonic_seconds();
  *progress = (struct progress){.session = session,
                                .can_draw = can_redraw && !session->arguments.quiet,
                                .start_time = now,
                                .last_time = now,
                                .last_draw_time = now};
}

void progress_clear(progress *progress) {
  if (!progress->is_bar_shown) return;
  fputs("\r\033[K", stderr);
  fflush(stderr);
  progress->is_bar_shown = false;
}

/* Records an update, and returns the remaining seconds, or NaN until MIN_TIMED_SECONDS have been
 * timed. Compiling is not timed. */
static double estimate_time_left(progress *progress, double now, double fraction) {
  if (!progress->is_compiling) {
    progress->timed_seconds += now - progress->last_time;
    progress->timed_fraction += fraction - progress->last_fraction;
  }
  progress->last_time = now;
  progress->last_fraction = fraction;
  if (progress->timed_seconds < MIN_TIMED_SECONDS || progress->timed_fraction <= 0) return NAN;
  return (1 - fraction) * progress->timed_seconds / progress->timed_fraction;
}

/* Returns the terminal width minus 1, as a wrapped line cannot be redrawn. */
static int get_usable_width(void) {
  struct winsize size = {0};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1 : 79;
}

static void draw_bar(progress *progress, const centrik_progress *state, double time_left) {
  char bar[BAR_WIDTH + 1] = "", objective[48] = "", left[48] = "", line[256];
  for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i + 1 <= state->fraction * BAR_WIDTH ? '#' : '.';
  if (!isnan(state->objective)) {
    snprintf(objective, sizeof objective, ", objective %.6g", state->objective);
  }
  if (!isnan(time_left)) snprintf(left, sizeof left, ", %s left", format_duration(time_left).text);
  snprintf(line, sizeof line, "[%s] %3.0f%% %s%s%s", bar, floor(100 * state->fraction),
           progress->is_compiling ? "compiling kernels (first run only)" : state->stage, objective,
           left);
  fprintf(stderr, "\r%.*s\033[K", get_usable_width(), line);
  fflush(stderr);
  progress->is_bar_shown = true;
}

static void note_long_job(progress *progress, const centrik_progress *state, double seconds) {
  progress->has_noted_long_job = true;
  progress_clear(progress);
  session_print_note(progress->session, "note: this may take %s on %s. To make it shorter, use %s.",
                     format_duration(seconds).text, state->device,
                     get_speedup_advice(&progress->session->arguments, state->stage).text);
}

static void note_stage(progress *progress, const char *stage, double elapsed) {
  if (strncmp(stage, progress->stage, sizeof progress->stage - 1) == 0) return;
  snprintf(progress->stage, sizeof progress->stage, "%s", stage);
  progress_clear(progress);
  session_print_note(progress->session, "%7.3f s  %s", elapsed, stage);
}

int progress_update(void *user, const centrik_progress *state) {
  progress *progress = user;
  double now = get_monotonic_seconds();
  double elapsed = now - progress->start_time;
  double time_left = estimate_time_left(progress, now, state->fraction);
  progress->is_compiling = strcmp(state->stage, CENTRIK_STAGE_COMPILING) == 0;
  if (progress->session->arguments.verbose) note_stage(progress, state->stage, elapsed);
  if (!progress->has_noted_long_job && !progress->is_compiling &&
      elapsed + time_left > LONG_JOB_SECONDS) {
    note_long_job(progress, state, elapsed + time_left);
  }
  if (progress->can_draw &&
      (progress->is_compiling || now - progress->last_draw_time >= REDRAW_SECONDS)) {
    draw_bar(progress, state, time_left);
    progress->last_draw_time = now;
  }
  return is_interrupt_requested();
}
