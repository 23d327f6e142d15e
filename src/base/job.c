#include "base/job.h"

#include "base/clock.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SECONDS_BETWEEN_REPORTS 0.05

void job_warn(job *job, const char *format, ...) {
  if (job->warning_count == MAX_WARNINGS) return;
  char *warning = job->warnings[job->warning_count];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(warning, WARNING_SIZE, format, arguments);
  va_end(arguments);
  for (int i = 0; i < job->warning_count; i++) {
    if (strcmp(job->warnings[i], warning) == 0) return;
  }
  job->warning_count++;
}

void job_set_progress_span(job *job, progress_span parent, double from, double to) {
  job->span = (progress_span){parent.start + parent.width * from, parent.width * (to - from)};
}

centrik_status job_report(job *job, const char *stage, double fraction, double objective) {
  double overall_fraction = fmin(job->span.start + job->span.width * fraction, 1);
  job->progress.stage = stage;
  job->progress.fraction = fmax(overall_fraction, job->progress.fraction);
  job->progress.objective = objective;
  return job_poll(job);
}

static centrik_status run_callback(job *job, const centrik_progress *progress) {
  if (!job->callback(job->user, progress)) return CENTRIK_OK;
  return FAIL(job->arena.error_state, CENTRIK_CANCELLED, "cancelled");
}

centrik_status job_poll(job *job) {
  if (!job->callback || get_monotonic_seconds() < job->next_report_time) return CENTRIK_OK;
  centrik_status status = run_callback(job, &job->progress);
  job->next_report_time = get_monotonic_seconds() + SECONDS_BETWEEN_REPORTS;
  return status;
}

centrik_status job_report_compiling(job *job) {
  centrik_progress progress = job->progress;
  progress.stage = CENTRIK_STAGE_COMPILING;
  return job->callback ? run_callback(job, &progress) : CENTRIK_OK;
}
