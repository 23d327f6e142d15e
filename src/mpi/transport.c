#include "mpi/transport.h"

#include "base/numbers.h"

#include <sched.h>

enum { MAX_VALUES_PER_CALL = 1 << 22 };

/* MPI_Wait would spin on a core that a queued kernel may need. */
static void yield_until_done(MPI_Request request) {
  int is_done = 0;
  while (MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done)
    sched_yield();
}

/* Implements centrik_team.add. `user` is the communicator's integer handle. */
static int allreduce_sum(void *user, uint64_t *values, int64_t count) {
  MPI_Comm communicator = MPI_Comm_f2c((MPI_Fint)(intptr_t)user);
  for (int64_t offset = 0; offset < count; offset += MAX_VALUES_PER_CALL) {
    int chunk_count = (int)min_int64(count - offset, MAX_VALUES_PER_CALL);
    MPI_Request request = MPI_REQUEST_NULL;
    int code = MPI_Iallreduce(MPI_IN_PLACE, values + offset, chunk_count, MPI_UINT64_T, MPI_SUM,
                              communicator, &request);
    yield_until_done(request);
    if (MPI_Wait(&request, MPI_STATUS_IGNORE) || code) return 1;
  }
  return 0;
}

centrik_team make_mpi_transport(MPI_Comm communicator) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): see allreduce_sum
  void *handle = (void *)(intptr_t)MPI_Comm_c2f(communicator);
  centrik_team transport = {.add = allreduce_sum, .user = handle};
  if (MPI_Comm_rank(communicator, &transport.rank) || MPI_Comm_size(communicator, &transport.size))
    transport.size = 0;
  return transport;
}
