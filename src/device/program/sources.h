/* The kernels of cl/kernels, embedded at build time. Each file holds one kernel of its own name. */
#ifndef CENTRIK_DEVICE_PROGRAM_SOURCES_H
#define CENTRIK_DEVICE_PROGRAM_SOURCES_H

#include "kernel_ids.h"

typedef struct kernel_source {
  const char *name;
  const char *digest; /* SHA-1 of `text` */
  const char *text;   /* with its includes inlined */
} kernel_source;

/* Indexed by kernel_id. */
extern const kernel_source kernel_sources[KERNEL_COUNT];

#endif
