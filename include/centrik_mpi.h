/* centrik over MPI: each rank holds some of the rows, and all cluster them together.
 *
 * Once a context has joined, centrik_kmeans, centrik_kmedoids, centrik_kcenter,
 * centrik_farthest_points and centrik_predict are collective. Every rank passes the same options,
 * and its own rows and weights, which may be none; the type and columns are the same on all. Rows
 * are numbered through the ranks in order, in lists of rows and in results. Every rank gets the
 * complete result, bit for bit that of one process with all the rows.
 *
 * Scoring, the stream algorithm and the metrics of costs are rejected.
 *
 * When a call fails or is cancelled on one rank, it ends on all, with that status and message. */
#ifndef CENTRIK_MPI_H
#define CENTRIK_MPI_H

#include "centrik.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Collective. The communicator must outlive the context's calls, and only the calling thread uses
 * it, so MPI_THREAD_FUNNELED is enough. Ranks on one node get its GPUs round-robin, and divide its
 * threads and memory; these are defaults, which any setting overrides. */
CENTRIK_API centrik_status centrik_mpi_join(centrik_context *context, MPI_Comm ranks);

#ifdef __cplusplus
}
#endif

#endif
