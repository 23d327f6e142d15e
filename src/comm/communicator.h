/* Collectives among ranks that each hold some of the rows and run the same algorithm in
 * lockstep.
 *
 * Every rank must make the same calls in the same order. A NULL communicator is a single process.
 * When one rank fails, the others fail at their next collective with its status and message; the
 * message names that rank unless it is rank 0. */
#ifndef CENTRIK_COMM_COMMUNICATOR_H
#define CENTRIK_COMM_COMMUNICATOR_H

#include "base/arena.h"

typedef struct communicator {
  centrik_team transport;
  error_state *error_state; /* receives the message of a failed collective */
  centrik_traffic traffic;
  centrik_status failure; /* the status that the ranks agreed on, until comm_agree_on_status */
  error_state cause;      /* the message of `failure` */
} communicator;

/* Waits for all ranks, and so detects a failure of any. */
centrik_status comm_barrier(communicator *communicator);

/* Replaces each value with its sum over all ranks, modulo 2^64. */
centrik_status comm_allreduce_sum(communicator *communicator, int64_t *values, int64_t count);

/* Each of the `size` bytes must be nonzero on at most one rank, and gets that value on all. */
centrik_status comm_merge_bytes(communicator *communicator, void *values, size_t size);

/* Completes total_size bytes on all ranks, of which each has filled its own disjoint range
 * [local_offset, local_offset + local_size). */
centrik_status comm_allgather_in_place(communicator *communicator, void *values, size_t total_size,
                                       size_t local_offset, size_t local_size);

/* Copies `size` bytes from rank 0 to all ranks. */
centrik_status comm_broadcast(communicator *communicator, void *values, size_t size);

/* Sets *gathered to the `size` bytes of every rank, in rank order, owned by `arena`. */
centrik_status comm_allgather(communicator *communicator, arena *arena, const void *local_bytes,
                              size_t size, void **gathered);

/* Ends a call. Returns the status of the lowest rank that failed, or CENTRIK_OK, on every rank, and
 * makes the communicator usable again. */
centrik_status comm_agree_on_status(communicator *communicator, centrik_status status);

#endif
