/* The measurements of centrik bench. */
#ifndef CENTRIK_CLI_REPORT_TIMINGS_H
#define CENTRIK_CLI_REPORT_TIMINGS_H

#include "centrik.h"

enum { MAX_TIMINGS = 1024 };

/* Every device has the same jobs, in the same order. */
typedef struct timings {
  centrik_timing entries[MAX_TIMINGS];
  int job_count, device_count;
} timings;

static inline const centrik_timing *get_timing(const timings *timings, int device, int job) {
  return &timings->entries[device * timings->job_count + job];
}

#endif
