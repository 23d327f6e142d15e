/* Contexts of one thread each on the CPU device of a parent context, so that problems too small to
 * occupy that device run side by side. They stay open as long as the parent's devices do. */
#ifndef CENTRIK_API_BATCH_WORKER_CONTEXTS_H
#define CENTRIK_API_BATCH_WORKER_CONTEXTS_H

#include "api/context.h"
#include "base/parallel.h"

typedef struct worker_contexts {
  const device *device; /* the parent's */
  int count;
  centrik_context *contexts[PARALLEL_MAX_THREADS];
} worker_contexts;

/* Returns how many workers the devices of the parent's latest call allow; 1 means none. */
int count_workers(const centrik_context *parent);

/* Returns the memory limit of each worker, in bytes. */
int64_t get_worker_memory_limit(const centrik_context *parent);

/* Sets parent->worker_contexts to count_workers contexts, which open their devices on first use. */
centrik_status open_worker_contexts(centrik_context *parent);

#endif
