/* Divides the cores and GPUs of one node among its ranks. Nothing here calls MPI. */
#ifndef CENTRIK_MPI_NODE_PARTITION_H
#define CENTRIK_MPI_NODE_PARTITION_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_RANK_GPUS = 64 };

/* What one rank can use. It has no pointers, since ranks exchange it as bytes. */
typedef struct rank_resources {
  cpu_set_t cores;
  uint64_t gpu_ids[MAX_RANK_GPUS]; /* equal for the same physical GPU in any rank */
  int gpu_count;
  int selected_gpu; /* an index into gpu_ids, or -1; set by assign_gpus */
} rank_resources;

/* Returns the calling thread's cores, with no GPUs. */
rank_resources get_local_resources(void);

/* Gives each rank in turn the first of its GPUs that the fewest earlier ranks have. */
void assign_gpus(rank_resources *ranks, int rank_count);

/* Returns the number of ranks that have the same GPU as `rank`, or, if it has none, that have none.
 * The count includes `rank`. */
int count_memory_sharers(const rank_resources *ranks, int rank_count, int rank);

/* Returns the rank's number of threads, when each core is divided among the ranks that may use it.
 */
int compute_thread_count(const rank_resources *ranks, int rank_count, int rank);

/* Returns whether some core of `available` is in no rank's affinity mask. */
bool has_unused_cores(const rank_resources *ranks, int rank_count, const cpu_set_t *available);

/* Returns whether Open MPI bound this process, though its user requested no binding or mapping. */
bool is_bound_by_default(void);

/* By default mpirun binds each of up to two ranks to one core, and otherwise to one socket. If that
 * leaves cores of the launcher unused, the calling thread and ranks[rank] take the launcher's
 * affinity. Call it before OpenCL starts, since a runtime's threads inherit the affinity. */
void widen_default_binding(rank_resources *ranks, int rank_count, int rank);

#endif
