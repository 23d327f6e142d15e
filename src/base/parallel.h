/* Host threads, from one pool for the whole process. */
#ifndef CENTRIK_BASE_PARALLEL_H
#define CENTRIK_BASE_PARALLEL_H

#include <stdint.h>

#define PARALLEL_MAX_THREADS 64

/* Returns the number of cores that the calling thread may run on, up to PARALLEL_MAX_THREADS. */
int get_core_count(void);

/* Calls work(user, thread_index) for each index below thread_count, concurrently, and waits for all
 * of them. thread_count <= PARALLEL_MAX_THREADS. The caller runs index 0, and afterwards each index
 * for which no thread could be created. Calls may be concurrent or nested, and may follow a fork.
 */
void parallel_run(int thread_count, void (*work)(void *user, int thread_index), void *user);

/* Like parallel_run, but calls work(user, index) for each index below `count`, in one contiguous
 * range on each thread. */
void parallel_for(int thread_count, int64_t count, void (*work)(void *user, int64_t index),
                  void *user);

#endif
