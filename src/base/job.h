/* One call of the library: its scratch memory, its warnings and its progress. */
#ifndef CENTRIK_BASE_JOB_H
#define CENTRIK_BASE_JOB_H

#include "base/arena.h"

enum { MAX_WARNINGS = 8, WARNING_SIZE = 320 };

/* A subinterval of the call's progress, which runs from 0 to 1. */
typedef struct progress_span {
  double start;
  double width;
} progress_span;

typedef struct job {
  arena arena;
  int thread_count; /* for the host's own passes */
  centrik_progress_fn *callback;
  void *user;
  centrik_progress progress;
  progress_span span;      /* what a `fraction` of 0 to 1 in job_report maps to */
  double next_report_time; /* the callback is not called before this monotonic time */
  char warnings[MAX_WARNINGS][WARNING_SIZE];
  int warning_count;
} job;

/* Adds a warning to the result, unless it is a duplicate or there are MAX_WARNINGS already. */
void job_warn(job *job, const char *format, ...) PRINTF_LIKE(2);

/* Maps later reports to the fractions [from, to] of `parent`, an earlier value of job->span. */
void job_set_progress_span(job *job, progress_span parent, double from, double to);

/* job_report records the progress, and then polls. job_poll calls the callback if a report is due,
 * and fails with CENTRIK_CANCELLED if that returns non-zero. */
centrik_status job_report(job *job, const char *stage, double fraction, double objective);
centrik_status job_poll(job *job);

/* Like job_poll, but calls the callback at once, with the stage CENTRIK_STAGE_COMPILING. */
centrik_status job_report_compiling(job *job);

#endif
